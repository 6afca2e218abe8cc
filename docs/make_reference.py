"""Writes reference.md from the registry of built-ins:  uv run python docs/make_reference.py"""

from collections import defaultdict
from pathlib import Path

import cfkernel.compiler  # noqa: F401 (it registers evaluate and its kin)
from cfkernel.library.registry import FUNCTIONS, MEMBERS, TAGS

TITLES = {
    "array_changes": "Arrays",
    "date_formats": "Dates",
    "dump": "Output",
    "flow": "Errors",
    "iteration": "Callbacks",
    "java_methods": "Java methods",
    "java_strings": "Java methods",
    "javascript": "Encoding",
    "json": "JSON",
    "number_formats": "Maths",
    "phonetics": "Strings",
    "programs": "Variables",
    "quoted_lists": "Lists",
    "regexes": "Regular expressions",
    "replacing": "Strings",
    "string_cases": "Strings",
    "string_iteration": "Callbacks",
    "string_layout": "Strings",
}
HEAD = """# Tags and functions

All that cfkernel has. Lucee's other tags and functions are refused by name. An argument in brackets is optional.
`docs/make_reference.py` writes this page from the same registry that feeds completion and Shift-Tab.
"""


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def reference() -> str:
    lines = [HEAD, "## Tags\n", "| Tag | Attributes | Does |", "|---|---|---|"]
    lines += [f"| `cf{name}` | {', '.join(tag.attributes)} | {cell(tag.help)} |" for name, tag in sorted(TAGS.items())]
    topics = defaultdict(list)
    for entry in dict.fromkeys([*FUNCTIONS.values(), *MEMBERS.values()]):
        topics[TITLES.get(entry.topic, entry.topic.replace("_", " ").capitalize())].append(entry)
    for title, entries in sorted(topics.items()):
        lines += [f"\n## {title}\n", "| Function | As a member | Does |", "|---|---|---|"]
        for entry in sorted(entries, key=lambda each: (each.name.lower(), each.members)):
            function = f"`{entry.signature}`" if FUNCTIONS.get(entry.name.lower()) is entry else ""
            lines.append(f"| {function} | {', '.join(entry.members)} | {cell(entry.help)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), encoding="utf-8", newline="\n")
