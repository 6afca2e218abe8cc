"""Plausible values for arguments, as CFML source, from pools/*.toml.

A table's name is a pattern for functions, and each key a pattern for Lucee's names of their arguments. Values are
parted by a `|` with white space on both sides. Where several tables fit, the one that fits fewest functions wins.
The key `CALLS` holds whole argument lists, for arguments that only make sense together.
"""

import json
import re
import tomllib
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
SIGNATURES = json.loads((HERE.parent / "library" / "lucee_signatures.json").read_text(encoding="utf-8"))


def _read(path):
    tables = tomllib.loads(path.read_text(encoding="utf-8"))
    return {
        name: {key: re.split(r"\s+\|\s+", values.strip()) for key, values in table.items()}
        for name, table in tables.items()
    }


# Under `usual` and `edge`, values for each of Lucee's types.
TYPES = _read(HERE / "types.toml")


@cache
def _tables():
    found = [
        ({name for name in SIGNATURES if re.fullmatch(pattern, name, re.IGNORECASE)}, table)
        for path in sorted((HERE / "pools").glob("*.toml"))
        for pattern, table in _read(path).items()
    ]
    return sorted(found, key=lambda each: len(each[0]))


@cache
def pool(function, argument):
    """The values for an argument, or None where no table has any."""
    for functions, table in _tables():
        if function in functions:
            for pattern, values in table.items():
                if re.fullmatch(pattern, argument, re.IGNORECASE):
                    return values
    return None


def of_type(kind, type_name):
    return TYPES[kind].get(type_name, TYPES[kind]["any"])
