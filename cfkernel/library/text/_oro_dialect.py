"""Rewrites a pattern of Apache ORO, the Perl 5 engine behind `reFind` and its kin, for the `regex` package.

ORO has no look-behind, named groups, possessive repeats or `\\p`. It takes an unknown escape or a stray brace as plain
text, and its classes are those of Java's `Character`.
"""

from __future__ import annotations

import re

from cfkernel.values.errors import CfmlError
from cfkernel.values.text import SPACES

_ALNUM = r"\p{L}\p{Nd}"
_PUNCT = r"\p{Pd}\p{Ps}\p{Pe}\p{Pc}\p{Po}\p{Sm}\p{Sc}\p{Sk}"
_CLASSES = {
    "alnum": _ALNUM,
    "alpha": r"\p{L}",
    "ascii": r"\x00-\x7f",
    "blank": r"\p{Z}",
    "cntrl": r"\p{Cc}",
    "digit": r"\d",
    "graph": _ALNUM + _PUNCT,
    "lower": r"\p{Lowercase}",
    "print": _ALNUM + _PUNCT + r"\p{Z}",
    "punct": _PUNCT,
    "space": SPACES,
    "upper": r"\p{Uppercase}",
    "word": _ALNUM + "_",
    "xdigit": "0-9A-Fa-f",
}
_SHORT_CLASSES = {"d": "digit", "s": "space", "w": "word"}
_CONTROLS = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_ANCHORS = {r"\A": r"\A", r"\b": r"\b", r"\B": r"\B", r"\G": r"\A", r"\Z": r"(?=\n?\Z)"}

_ESCAPE = r"\\(?:x[0-9A-Fa-f]{0,2}|c.|[0-7]{1,3}|.)"
_NAMED_CLASS = rf"\[:\^?(?:{'|'.join(_CLASSES)}):\]"
_CLASS = rf"{_NAMED_CLASS}|\\[dswDSW]"
_MEMBER = re.compile(rf"({_CLASS})|({_ESCAPE}|.)(?:-(?:({_CLASS})|({_ESCAPE}|.)))?", re.DOTALL)
_TOKEN = re.compile(
    rf"""\[(?P<set>\^?+\]?+(?:{_NAMED_CLASS}|\\.|[^\]\\])*+)(?P<closed>\]?)
    | (?P<repeat>[*+?]|\{{(?P<least>[0-9]+)(?:,(?P<most>[0-9]*))?\}})\??
    | (?P<comment>\(\?\#[^)]*\)?) | \(\?(?P<flags>[iogmsx-]*)\) | (?P<open>\((?:\?[iogmsx-]*.?)?)
    | \\(?P<reference>[1-9][0-9]{{0,8}}) | {_ESCAPE} | .""",
    re.VERBOSE | re.DOTALL,
)


def malformed(message: str) -> CfmlError:
    return CfmlError(message, "org.apache.oro.text.regex.MalformedPatternException")


def _character(written: str) -> str:
    kind, rest = written[1:2], written[2:]
    if kind == "x":
        return chr(int(rest or "0", 16))
    if kind == "c" and rest:
        return chr(ord(rest.upper()[0]) ^ 64)
    if kind and kind in "01234567":
        return chr(int(kind + rest, 8))
    return _CONTROLS.get(kind, kind or written)


def _plain(character: str) -> str:
    return character if character.isalnum() else f"\\u{ord(character):04x}"


def _class(written: str, ignore_case: bool) -> str:
    """`\\d`, `\\D`, `[:digit:]` or `[:^digit:]`, as a set."""
    name = _SHORT_CLASSES.get(written[1].lower()) or written.strip("[:^]")
    members = _CLASSES["lower"] + _CLASSES["upper"] if ignore_case and name in ("lower", "upper") else _CLASSES[name]
    return f"[{'^' if written[1].isupper() or '^' in written else ''}{members}]"


def _set(inside: str, ignore_case: bool) -> str:
    members = []
    for named, first, named_last, last in _MEMBER.findall(inside.removeprefix("^")):
        if named:
            members.append(_class(named, ignore_case))
        elif named_last or (last and _character(first) > _character(last)):
            raise malformed("Invalid [] range in expression.")
        else:
            members.append("-".join(_plain(_character(end)) for end in (first, last) if end))
    return f"[{'^' if inside.startswith('^') else ''}{''.join(members)}]"


def _atom(text: str, flags: set[str]) -> str:
    if text == "\\":
        # verbatim: Lucee's message.
        raise malformed("Trailing \\ in expression.")
    if text == ".":
        return "(?s:.)" if "s" in flags else "."
    if text == "^":
        return r"(?:\A|(?<=\n)(?!\Z))" if "m" in flags else r"\A"
    if text == "$":
        return r"(?=\n|\Z)" if "m" in flags else _ANCHORS[r"\Z"]
    if text[1:].lower() in _SHORT_CLASSES:
        return _class(text, ignore_case=False)
    return _ANCHORS.get(text) or _plain(_character(text))


def _repeat(token: re.Match[str], last: str) -> str:
    if last != "atom":
        if token["least"] and last == "nothing":
            return "".join(map(_plain, token[0]))
        raise malformed(
            "Nested repetitions *?+ in expression" if last == "repeat" else "?+* follows nothing in expression"
        )
    if token["most"] and 0 < float(token["most"]) < float(token["least"]):
        raise malformed(f"Invalid interval {token['repeat']}")
    return token[0]


def from_oro(pattern: str, ignore_case: bool, multiline: bool) -> str:
    """The last `(?i)` or `(?-i)` holds for the whole pattern, and any other flag from where it stands."""
    for part in _TOKEN.finditer(pattern):
        on, _, off = (part["flags"] or "").partition("-")
        ignore_case = (ignore_case or "i" in on) and "i" not in off
    flags, pieces = {"m" if multiline else "s"}, ["(?i-f)" if ignore_case else ""]
    at, groups, depth, last = 0, 0, 0, "nothing"
    while token := _TOKEN.match(pattern, at):
        text, at = token[0], token.end()
        if token["flags"] is not None:
            if pattern[at : at + 1] in ("", "|", ")"):
                # verbatim: Lucee's message.
                raise malformed("Unknown compilation error." if pattern[at:] else "Unmatched parentheses.")
            on, _, off = token["flags"].partition("-")
            flags, last = (flags | set(on)) - set(off), "nothing"
        elif "x" in flags and text == "#":
            at = pattern.find("\n", at) + 1 or len(pattern)
        elif token["comment"] or ("x" in flags and text in SPACES):
            continue
        elif token["closed"] == "":
            raise malformed("Unmatched [] in expression.")
        elif token["repeat"]:
            pieces.append(_repeat(token, last))
            last = "repeat"
        elif token["open"] or text == "|":
            if text not in ("(", "(?:", "(?=", "(?!", "|"):
                raise malformed(f"Sequence (?{text[-1]}...) not recognized")
            groups, depth, last = groups + (text == "("), depth + (text != "|"), "nothing"
            pieces.append(text)
        elif text == ")":
            depth, last = depth - 1, "atom"
            pieces.append(text)
            if depth < 0:
                break
        elif token["reference"] and int(token["reference"]) <= max(groups, 9):
            if int(token["reference"]) > groups:
                raise malformed(f"Invalid backreference: {text}")
            pieces.append(rf"\g<{token['reference']}>")
            last = "atom"
        else:
            if token["reference"] and (octal := re.match(_ESCAPE, text)):
                text, at = octal[0], token.start() + octal.end()
            pieces.append(_atom(text, flags) if token["set"] is None else _set(token["set"], ignore_case))
            last = "atom"
    if depth:
        # verbatim: Lucee's message.
        raise malformed("Unmatched parentheses.")
    return "".join(pieces)
