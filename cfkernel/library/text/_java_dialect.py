"""Rewrites a pattern of `java.util.regex` for the `regex` package. In Java, `\\w` and the POSIX classes are ASCII."""

from __future__ import annotations

import re

_PUNCT = r"!-/:-@\[-`{-~"
_CLASSES = {
    "d": "0-9",
    "h": r"\t\p{Zs}",
    "s": r"\t-\r\x20",
    "v": r"\n-\r\x85\u2028\u2029",
    "w": "0-9A-Za-z_",
    "Alnum": "0-9A-Za-z",
    "Alpha": "A-Za-z",
    "Blank": r"\t\x20",
    "Cntrl": r"\x00-\x1f\x7f",
    "Digit": "0-9",
    "Graph": "!-~",
    "Lower": "a-z",
    "Print": r"\x20-~",
    "Punct": _PUNCT,
    "Space": r"\t-\r\x20",
    "Upper": "A-Z",
    "XDigit": "0-9A-Fa-f",
    "javaLowerCase": r"\p{Lowercase}",
    "javaUpperCase": r"\p{Uppercase}",
}
_LINE_ENDS = r"\n\r\x85\u2028\u2029"
_END = rf"(?=(?:\r\n|[{_LINE_ENDS}])?\Z)"
_ESCAPES = {r"\e": r"\x1b", r"\z": r"\Z", r"\Z": _END}
_TOKEN = re.compile(
    r"""\\Q(?P<quoted>.*?)(?:\\E|\Z) | \\[pP]\{(?P<property>[\w=]+)\} | \\x\{(?P<code>[0-9A-Fa-f]{1,6})\}
    | \\k<(?P<name>\w+)> | \\0(?P<octal>[0-3]?[0-7]{1,2}) | \\c(?P<control>[@-_]) | \\.
    | \(\?(?P<flags>[a-zA-Z-]+)[:)] | \[\^?\]? | \{[0-9]+(?:,[0-9]*)?\} | .""",
    re.VERBOSE | re.DOTALL,
)


def _plain(text: str) -> str:
    return "".join(f"\\U{ord(character):08x}" for character in text)


def _escape(token: re.Match[str]) -> str:
    text = token[0]
    if members := _CLASSES.get(token["property"] or text[1:].lower()):
        return f"[{'^' if text[1].isupper() else ''}{members}]"
    if token["quoted"] is not None:
        return _plain(token["quoted"])
    if token["code"] or token["octal"]:
        return _plain(chr(int(token["code"], 16) if token["code"] else int(token["octal"], 8)))
    if token["control"]:
        return _plain(chr(ord(token["control"]) ^ 64))
    return rf"\g<{token['name']}>" if token["name"] else _ESCAPES.get(text, text)


def from_java(pattern: str) -> str:
    pieces, flags, depth = ["(?-f)"], set[str](), 0
    for token in _TOKEN.finditer(pattern):
        text = token[0]
        if text.startswith("\\"):
            text = _escape(token)
        elif text.startswith("["):
            text, depth = text.replace("]", r"\]"), depth + 1
        elif depth:
            depth -= text == "]"
            # The package would read "[:", "||", "~~" and "--" as a POSIX class and as operators.
            text = _plain(text) if text in ":|~^" or text == pieces[-1] == "-" else text
        elif token["flags"]:
            on, _, off = token["flags"].partition("-")
            flags = (flags | set(on)) - set(off)
            text = re.sub("[duU]", "", text).replace("(?)", "")
        elif text == "{":
            raise ValueError("Illegal repetition")
        elif text == "." and "s" not in flags:
            text = f"[^{_LINE_ENDS}]"
        elif text == "$":
            text = rf"(?=[{_LINE_ENDS}]|\Z)(?!(?<=\r)\n)" if "m" in flags else _END
        elif text == "^" and "m" in flags:
            text = r"(?:^(?!\Z))"
        pieces.append(text)
    return "".join(pieces)
