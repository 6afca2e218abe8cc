"""The names that real Lucee has, so that the ones we lack are refused by name rather than called misspelt.

The data is what `getFunctionList()` and `getTagList()` give with Lucee's bundled extensions installed, in lower case,
and `struct`, which those lists hide. `attributes` has each core tag's attributes with their aliases, hidden tags too.
"""

import json
from importlib.resources import files

_NAMES = json.loads(files("cfkernel.library").joinpath("lucee_names.json").read_text(encoding="utf-8"))

LUCEE_FUNCTIONS: frozenset[str] = frozenset(_NAMES["functions"])
# A page may declare a function with one of these names, though a bare call still reaches Lucee's.
WRITTEN_IN_CFML: frozenset[str] = frozenset(_NAMES["written_in_cfml"].split())
LUCEE_TAGS: frozenset[str] = frozenset(_NAMES["tags"]) | _NAMES["attributes"].keys()
# Among a tag's attributes, it says that any other name is allowed too.
ANY_OTHER = "*"
LUCEE_ATTRIBUTES: dict[str, list[str]] = {tag: names.split() for tag, names in _NAMES["attributes"].items()}
