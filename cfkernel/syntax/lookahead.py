"""Looks at the text ahead without consuming it."""

import re

NAME_START = "A-Za-z_$€£"
NAME_PART = NAME_START + "0-9"
NAME = re.compile(f"[{NAME_START}][{NAME_PART}]*+")
DOTTED_NAME = re.compile(rf"{NAME.pattern}(?:\.[{NAME_PART}]++)*+(?:\[\])*+")

# A slide's line break ends a comment, and is then refused. Otherwise the comment would swallow the code after it.
_BLANKS = re.compile(r"(?:[ \t\n\r\f]++|//[^\n\v\u2028\u2029]*+|/\*.*?\*/)*+", re.DOTALL)
_COMMENT_MARK = re.compile("<!---|--->")
_PARENTHESIS_MARK = re.compile(r"""[()]|"[^"]*+"|'[^']*+'|//[^\n]*+|/\*.*?(?:\*/|\Z)""", re.DOTALL)
# A ( inside a nested string seems never to close, and each such look would go on to the end of the source.
_FARTHEST_LOOK = 5_000


def after_tag_comment(text: str, start: int) -> int | None:
    """The end of the `<!--- --->` at `start`, which may hold others. None if it has no end."""
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "<!---" else -1
        if depth == 0:
            return mark.end()
    return None


def after_blanks(text: str, start: int) -> int:
    """Skips white space and comments. It stops before a comment that has no end."""
    while True:
        blanks = _BLANKS.match(text, start)
        assert blanks is not None
        start = blanks.end()
        if not text.startswith("<!---", start) or (end := after_tag_comment(text, start)) is None:
            return start
        start = end


def follows_parentheses(text: str, start: int, sign: str) -> bool:
    """Whether `sign` comes after the `)` that matches the `(` at `start`."""
    depth = 0
    for mark in _PARENTHESIS_MARK.finditer(text, start, start + _FARTHEST_LOOK):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth == 0:
            return text.startswith(sign, after_blanks(text, mark.end()))
    return False
