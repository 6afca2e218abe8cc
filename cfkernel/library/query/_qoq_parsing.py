"""The SQL of a query of queries, as sqlglot's tree."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import count
from typing import Any, ClassVar

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.parser import Parser
from sqlglot.tokenizer_core import TokenType
from sqlglot.tokens import Tokenizer

from cfkernel.messages import Words
from cfkernel.values.errors import Refusal

_PIECES = re.compile(r"'[^']*'|/\*.*?\*/|--[^\n]*|\?|\{\s*(?:ts|d|t)\s*'[^']*'\s*\}", re.DOTALL | re.IGNORECASE)
_TOP = re.compile(r"\bselect\s+top\s+(\d+)\s+distinct\b", re.IGNORECASE)
# sqlglot reads these, and neither of Lucee's engines does.
_FOREIGN = re.compile(
    r""""|==|\blimit\s+\d|\bdistinct\s+top\b|\bnulls\s+(first|last)\b|,\s*(from\b|\))""", re.IGNORECASE
)


class _Tokenizer(Tokenizer):
    IDENTIFIERS: ClassVar[list[Any]] = [("[", "]")]
    KEYWORDS: ClassVar[dict[str, TokenType]] = {**Tokenizer.KEYWORDS, "TOP": TokenType.TOP}


class _Parser(Parser):
    """A call keeps the name that was written."""

    FUNCTIONS: ClassVar[dict[str, Any]] = {}
    FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {"CAST": Parser.FUNCTION_PARSERS["CAST"]}

    def _parse_types(self, *args: Any, **options: Any) -> exp.Expr | None:
        word = self._curr.text.lower()
        if (parsed := super()._parse_types(*args, **options)) is not None:
            parsed.meta["written"] = word
        return parsed

    def _warn_unsupported(self) -> None:
        """It would be logged. The statement is refused instead."""


def refusal(what: exp.Expr | str) -> Refusal:
    text = " ".join((what if isinstance(what, str) else what.sql()).split())
    return Refusal(Words("sql.unsupported.of-queries", feature=text[:80]))


@lru_cache(64)
def parse(sql: str) -> exp.Expr:
    """A parameter becomes a call of `parameter__` with its number, and an ODBC date one of `date__`."""
    numbers = count()

    def plain(found: re.Match[str]) -> str:
        if (piece := found[0]) == "?":
            return f" parameter__({next(numbers)}) "
        if piece[0] == "{":
            return "date__('" + piece.replace("'", "''") + "')"
        return piece if piece[0] == "'" else " "

    text = _PIECES.sub(plain, sql)
    if found := _FOREIGN.search(re.sub(r"'[^']*'", "''", text)):
        raise refusal(found[0])
    text = _TOP.sub(r"select distinct top \1", text)
    try:
        (tree,) = filter(None, _Parser().parse(_Tokenizer().tokenize(text), text))
    except (SqlglotError, ValueError, RecursionError):
        raise refusal(sql) from None
    if not isinstance(tree, exp.Select | exp.Union):
        raise refusal(sql)
    return tree


def only(node: exp.Expr, *known: str) -> None:
    if any(value and key not in known for key, value in node.args.items()):
        raise refusal(node)


def path_of(table: exp.Expr) -> str:
    """The variable that holds the query."""
    if not isinstance(table, exp.Table) or not all(isinstance(each, exp.Identifier) for each in table.parts):
        raise refusal(table)
    only(table, "this", "db", "catalog", "alias")
    return ".".join(each.name for each in table.parts)


def table_names(sql: str) -> list[str]:
    return list(dict.fromkeys(path_of(each) for each in parse(sql).find_all(exp.Table)))
