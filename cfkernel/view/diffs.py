"""What an edit changed in a cell or a file."""

import re
from difflib import SequenceMatcher, unified_diff
from itertools import product

from cfkernel.view.summary import Json

# Lines round a change; and how many may lie between two changes of one hunk, as the body of a new lock does.
_CONTEXT, _MOST_BETWEEN = 2, 8
_WORDS = re.compile(r"\w+|\s+|.")
# Two lines that share less are not one line before and after, and marks within them would be noise.
_ALIKE = 0.5
_MOST_PAIRS, _LONGEST_MARKED = 100, 400


def unified(name: str, old: str, new: str) -> str:
    """As `diff -u` writes it."""
    lines = unified_diff(_with_ends(old), _with_ends(new), name, name)
    # verbatim: `patch` reads it.
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _with_ends(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def hunks(old: str, new: str, first_line: int = 1) -> list[list[Json]]:
    """The changed lines, with a few round them. A line that only moved in or out counts as unchanged.

    A row has its number in the `old` text, in the `new` one, or in both. Its text is in `parts`, of which every second
    one is what changed within the line.
    """
    before, after = (text.rstrip().expandtabs(4).split("\n") for text in (old, new))
    matcher = SequenceMatcher(None, [*map(str.strip, before)], [*map(str.strip, after)], autojunk=False)
    found = []
    for group in matcher.get_grouped_opcodes(_MOST_BETWEEN // 2):
        rows: list[Json] = []
        for kind, old_start, old_end, new_start, new_end in group:
            if kind == "equal":
                pairs = zip(range(old_start, old_end), range(new_start, new_end), strict=True)
                rows += [
                    {"old": was + first_line, "new": now + first_line, "parts": [after[now]]} for was, now in pairs
                ]
                continue
            gone, come = _marked(before[old_start:old_end], after[new_start:new_end])
            rows += [{"old": number, "parts": parts} for number, parts in enumerate(gone, old_start + first_line)]
            rows += [{"new": number, "parts": parts} for number, parts in enumerate(come, new_start + first_line)]
        changed = [index for index, row in enumerate(rows) if sign(row) != " "]
        found.append(rows[max(0, changed[0] - _CONTEXT) : changed[-1] + _CONTEXT + 1])
    return found


def sign(row: Json) -> str:
    return "+" if "old" not in row else "-" if "new" not in row else " "


def _marked(old: list[str], new: list[str]) -> tuple[list[list[str]], list[list[str]]]:
    """Pairs the lines that are most alike, and cuts each pair into parts."""
    gone, come = [[line] for line in old], [[line] for line in new]
    if len(old) * len(new) > _MOST_PAIRS or any(len(line) > _LONGEST_MARKED for line in old + new):
        return gone, come
    pairs = product(range(len(old)), range(len(new)))
    matched = [(SequenceMatcher(None, _words(old[was]), _words(new[now]), False), was, now) for was, now in pairs]
    for matcher, was, now in sorted(matched, key=lambda entry: -entry[0].ratio()):
        blocks = matcher.get_matching_blocks()
        shorter = min(len(_words(old[was])), len(_words(new[now])))
        if sum(block.size for block in blocks) > _ALIKE * shorter and len(gone[was]) == len(come[now]) == 1:
            gone[was] = _parts(old[was], [(block.a, block.size) for block in blocks])
            come[now] = _parts(new[now], [(block.b, block.size) for block in blocks])
    return gone, come


def _words(line: str) -> list[str]:
    return _WORDS.findall(line.strip())


def _parts(line: str, kept: list[tuple[int, int]]) -> list[str]:
    words, done = _words(line), 0
    parts = [line[: len(line) - len(line.lstrip())]]
    for start, size in kept:
        parts += ["".join(words[done:start]), "".join(words[start : start + size])]
        done = start + size
    return parts
