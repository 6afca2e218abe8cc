"""The grammar's LALR tables. Building them takes longer than the rest of a short run, so they are kept in tables.json.

After a change to grammar.lark, run `python -m cfkernel.syntax.make_tables`. The format is our own, and not lark's,
so that it holds for every version of lark:

- `rules`: each has its `origin`, its `expansion` and what shapes its node: `dropped` tokens, an `alias`, whether an
  only child stands for it (`inline`), and the `gaps` of absent `[optional]` parts.
- `states`: each maps an action to the symbols that cause it. `s7` shifts to state 7, and `r7` reduces by rule 7.
- `starts` and `ends`: the first and last state for each start symbol. `punctuation`: the name of each such token.
"""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from lark import Tree
from lark.grammar import NonTerminal, Rule, RuleOptions, Terminal
from lark.parse_tree_builder import ParseTreeBuilder
from lark.parsers.lalr_analysis import IntParseTable, Reduce, Shift

FILE = Path(__file__).with_name("tables.json")


class Tables(NamedTuple):
    actions: IntParseTable
    node_builders: dict[Any, Callable[..., Any]]
    punctuation: dict[str, str]


@cache
def load() -> Tables:
    stored = json.loads(FILE.read_bytes())
    rules = [_rule(**each) for each in stored["rules"]]
    states = {number: _state(each, rules) for number, each in enumerate(stored["states"])}
    builder: Any = ParseTreeBuilder(rules, Tree, maybe_placeholders=True)  # type: ignore[no-untyped-call]
    actions = IntParseTable(states, stored["starts"], stored["ends"])  # type: ignore[no-untyped-call]
    return Tables(actions, builder.create_callback(), stored["punctuation"])


def _rule(origin: str, expansion: str, dropped: list[int], alias: str | None, inline: bool, gaps: list[bool]) -> Rule:
    symbols = [
        NonTerminal(name) if name.islower() else Terminal(name, filter_out=index in dropped)
        for index, name in enumerate(expansion.split())
    ]
    options = RuleOptions(expand1=inline, empty_indices=tuple(gaps))
    return Rule(NonTerminal(origin), symbols, alias=alias, options=options)


def _state(stored: dict[str, str], rules: list[Rule]) -> dict[str, Any]:
    state: dict[str, Any] = {}
    for action, symbols in stored.items():
        number = int(action[1:])
        state |= dict.fromkeys(symbols.split(), (Shift, number) if action[0] == "s" else (Reduce, rules[number]))
    return state
