"""Error reports for people: what went wrong, where, and what to try. Never a Python traceback."""

import traceback
import unicodedata
from collections.abc import Callable
from pathlib import Path

from cfkernel.messages import say
from cfkernel.syntax.source import Position
from cfkernel.trace.masking import Masker
from cfkernel.values.errors import CfmlError
from cfkernel.values.written_secrets import file_secrets
from cfkernel.view.wording import one_line

# Bold, and no colour: a notebook draws errors on red, where red text cannot be read in a dark theme.
_BOLD, _RESET = "\x1b[1m", "\x1b[0m"
_EXCERPT_WIDTH = 100
_MOST_CHARACTERS = 2_000
_MOST_UNNOTICED = 5


def report(error: CfmlError, *, emphasis: bool = False, mask: Callable[[str], str] = str) -> str:
    """Lucee's type and message, the thread, the source line with a caret, and a likely fix."""
    bold, reset = (_BOLD, _RESET) if emphasis else ("", "")
    key = "error.heading.thread" if error.thread and error.thread != "page" else "error.heading"
    heading = say(key, type=one_line(mask(error.type)), thread=one_line(mask(error.thread or "")))
    lines = [f"{heading}: {bold}{_harmless(mask(error.shown_message))}{reset}"]
    if error.detail:
        lines.append(_harmless(mask(error.detail)))
    if at := error.position:
        text, indent = _excerpt(at, mask)
        lines += [
            "  " + say("error.place", source=one_line(at.source.shown_name), line=at.line, column=at.column),
            f"  {at.line} | {text}",
            f"  {' ' * len(str(at.line))} | {' ' * indent}{bold}^{reset}",
        ]
    if error.hint:
        lines.append(_harmless(mask(error.hint)))
    return "\n".join(lines)


def unnoticed_report(errors: list[CfmlError]) -> str:
    """The errors of threads that died with no code looking, or nothing when there are none."""
    if not errors:
        return ""
    parts = [say("error.unnoticed.one" if len(errors) == 1 else "error.unnoticed", count=len(errors))]
    parts += map(report, errors[:_MOST_UNNOTICED])
    if len(errors) > _MOST_UNNOTICED:
        parts.append(say("error.more", count=len(errors) - _MOST_UNNOTICED))
    return "\n".join(parts)


def bug_report(fault: BaseException) -> str:
    """An exception of our own, with just enough for a maintainer to find it."""
    frames = traceback.extract_tb(fault.__traceback__)
    what = type(fault).__name__
    if frames:
        what = say("error.bug.place", type=what, file=Path(frames[-1].filename).name, line=frames[-1].lineno)
    return f"{say('error.bug')}\n{what}: {one_line(str(fault), 200)}"


def _harmless(text: str) -> str:
    """Keeps line breaks and indentation, and spells out what would steer a terminal."""
    if len(text) > _MOST_CHARACTERS:
        text = text[:_MOST_CHARACTERS] + "..."
    return "\n".join(map(_spelled, text.splitlines()))


def _spelled(line: str) -> str:
    return "".join(one_line(character) or " " for character in line.replace("\t", "    "))


def _excerpt(at: Position, mask: Callable[[str], str]) -> tuple[str, int]:
    """The part of the line round the position, and how many columns of a screen come before the position."""
    typed = at.source.line(at.line)
    column = max(at.column - 1, 0)
    # A file that does not compile has had no run to show its credentials.
    written = Masker(set(file_secrets(typed, is_code=True))).text
    line = mask(written(typed))
    index = column if line == typed else len(mask(written(typed[:column])))
    start = max(index - _EXCERPT_WIDTH // 2, 0) if len(line) > _EXCERPT_WIDTH else 0
    end = start + _EXCERPT_WIDTH
    before = ("..." if start else "") + _spelled(line[start:index])
    after = _spelled(line[index:end]) + ("..." if end < len(line) else "")
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in before)
    combining = sum(bool(unicodedata.combining(character)) for character in before)
    return (before + after).rstrip(), len(before) + wide - combining
