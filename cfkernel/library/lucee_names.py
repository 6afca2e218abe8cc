"""The names that real Lucee has, so that the ones we lack are refused by name rather than called misspelt.

The data is what `getFunctionList()` and `getTagList()` give with Lucee's bundled extensions installed, in lower case,
and `struct`, which those lists hide.
"""

import json
from importlib.resources import files

_NAMES = json.loads(files("cfkernel.library").joinpath("lucee_names.json").read_text(encoding="utf-8"))

LUCEE_FUNCTIONS: frozenset[str] = frozenset(_NAMES["functions"])
LUCEE_TAGS: frozenset[str] = frozenset(_NAMES["tags"])
