"""Reading a magic's line. It is here, below the kernel, since marking reads notebooks without one."""

import argparse
import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

from cfkernel.library.http.mocks import Mock
from cfkernel.messages import say
from cfkernel.messages.parsers import Later, Parser
from cfkernel.syntax.characters import CURLY_QUOTES, INVISIBLE, describe, is_dash
from cfkernel.syntax.source import CellBody, heading_of
from cfkernel.values.errors import did_you_mean
from cfkernel.values.usage import UsageError

CHECK = "%cfcheck"
_MAGIC_LINE = re.compile(rf"[\s{INVISIBLE}]*(%%?\w*)([^\r\n]*)(?:\r\n?|\n|\Z)")
# A check's rules go on for as long as a quotation is open, or the next line starts with an option.
_CHECK_LINES = re.compile(rf"""[\s{INVISIBLE}]*({CHECK})\b((?:"[^"]*"|'[^']*'|\n\s*(?=--)|.)*)(?:\n|\Z)""", re.I)
_QUOTED_OR_ODD = re.compile(r"""("[^"]*"|'[^']*')|[^\x00-\x7f]""")


class MagicCall(NamedTuple):
    """`name` is in lower case, with its percent signs. `line` is the rest of that line, and `body` of the cell."""

    name: str
    line: str
    body: str


def leading_magic(cell: str) -> MagicCall | None:
    found = _CHECK_LINES.match(cell) or _MAGIC_LINE.match(cell)
    if found is None:
        return None
    return MagicCall(found[1].lower(), found[2].strip(), CellBody(cell[found.end() :], heading_of(cell) + found[0]))


def magics_in(cell: str) -> Iterator[MagicCall]:
    """Line magics may stand above a cell's CFML or its cell magic."""
    while magic := leading_magic(cell):
        yield magic
        cell = "" if magic.name.startswith("%%") else magic.body


def answer_in(cell: str) -> tuple[str, str] | None:
    """The id of the exercise that a cell answers, and the answer. A wrong option on its line does not matter."""
    for magic in magics_in(cell):
        if magic.name == "%%cfexercise" and magic.line:
            return magic.line.split()[0].strip("\"'").lower(), magic.body
    return None


class MagicParser(Parser):
    """Without `escapes` a backslash is an ordinary character, as it is in CFML."""

    def __init__(self, name: str, description: str, *, escapes: bool = True) -> None:
        self.options: list[str] = []
        self._escapes = escapes
        super().__init__(name, description=description, add_help=False)

    def add_argument(self, *names: str, **settings: Any) -> argparse.Action:
        self.options += [name for name in names if name.startswith("-")]
        return super().add_argument(*names, **settings)

    def refuse(self, complaint: str) -> NoReturn:
        raise UsageError(f"{self.prog}: {complaint}\n{self.format_usage().rstrip()}")

    def read(self, line: str) -> argparse.Namespace:
        lexer = shlex.shlex(_QUOTED_OR_ODD.sub(self._plain, line), posix=True)
        lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", "\\" * self._escapes
        try:
            words = list(lexer)
        except ValueError:
            self.refuse(say("usage.open-quote.escape" if self._escapes else "usage.open-quote"))
        if "--help" in words or "-h" in words:
            raise UsageError(self.format_help().rstrip())
        args, left_over = self.parse_known_args(words)
        if left_over:
            self.refuse(self._complaint(left_over[0].partition("=")[0]))
        return args

    def _plain(self, found: re.Match[str]) -> str:
        """Outside quotes, pasted blanks are mended. A pasted quote or dash would be taken for part of a value."""
        text, before, after = found[0], found.string[found.start() - 1 : found.start()], found.end()
        if found[1]:
            return text
        starts_word = not before.strip() or before == "="
        starts_option = is_dash(text) and re.match(r"-?[a-z]", found.string[after : after + 2])
        if starts_word and (text in CURLY_QUOTES or starts_option):
            self.refuse(" ".join(map(str, describe(text, say("syntax.character.in-magic")) or ())))
        # A joiner after another such character is part of an emoji or a script.
        return " " if text.isspace() else "" if before.isascii() and re.match(f"[{INVISIBLE}]", text) else text

    def _complaint(self, word: str) -> str:
        if word.startswith(("-", "\N{EN DASH}", "\N{EM DASH}")):
            return say("usage.no-option", option=word, hint=did_you_mean(word, self.options)).rstrip()
        advice = say("usage.next-line") if self._escapes else say("usage.straight-quotes")
        return say("usage.unexpected", word=word, advice=advice)


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(say("usage.count", text=text))
    return int(text)


CFMOCK = MagicParser("%%cfmock", Later("help.cfmock"))
CFMOCK.add_argument("url", metavar="URL")
CFMOCK.add_argument("--method", metavar="M", help=Later("help.cfmock.method"))
CFMOCK.add_argument("--status", type=int, default=200, metavar="N", help=Later("help.cfmock.status"))
CFMOCK.add_argument("--latency", type=int, default=100, metavar="MS", help=Later("help.cfmock.latency"))
CFMOCK.add_argument("--fail-first", type=int, default=0, metavar="N", help=Later("help.cfmock.fail-first"))

CFC = MagicParser("%%cfc", Later("help.cfc"))
CFC.add_argument("name", metavar="NAME")

CFSQL = MagicParser("%%cfsql", Later("help.cfsql"))

CFFILE = MagicParser("%%cffile", Later("help.cffile"), escapes=False)
CFFILE.add_argument("path", metavar="PATH", help=Later("help.cffile.path"))


def mock_of(args: argparse.Namespace, text: str) -> Mock:
    return Mock(args.url, text.rstrip("\r\n"), args.method, args.status, args.latency, args.fail_first)
