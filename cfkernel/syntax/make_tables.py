"""Writes tables.json from grammar.lark: `python -m cfkernel.syntax.make_tables`."""

import json
from collections import defaultdict
from typing import Any

from lark import Lark
from lark.parsers.lalr_analysis import Shift

from cfkernel.syntax.tables import FILE

STARTS = ["script", "template", "expression"]


def build_grammar(*, debug: bool = False) -> Lark:
    text = FILE.with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(text, parser="lalr", lexer="basic", start=STARTS, debug=debug)


def tables_text() -> str:
    """The same text for the same grammar, with a rule or a state to a line."""
    grammar = build_grammar()
    table: Any = grammar.parse_interactive(start=STARTS[0]).parser_state.parse_conf.parse_table
    rules = {rule: number for number, rule in enumerate(sorted(grammar.rules, key=str))}
    numbers = _state_numbers(table)
    lists = {
        "rules": [_rule(rule) for rule in rules],
        "states": [_state(table.states[state], numbers, rules) for state in numbers],
    }
    mappings = {
        "starts": {start: numbers[table.start_states[start]] for start in STARTS},
        "ends": {start: numbers[table.end_states[start]] for start in STARTS},
        "punctuation": dict(sorted((each.pattern.value, each.name) for each in grammar.terminals)),
    }
    parts = [f'"{key}": {_compact(value)}' for key, value in mappings.items()]
    parts += [f'"{key}": [\n' + ",\n".join(map(_compact, items)) + "\n]" for key, items in lists.items()]
    return "{\n" + ",\n".join(parts) + "\n}\n"


def _state_numbers(table: Any) -> dict[int, int]:
    """Lark's own numbers differ from one process to the next, so these count states in the order they are reached."""
    reached = [table.start_states[start] for start in STARTS]
    for state in reached:
        for _, (action, target) in sorted(table.states[state].items()):
            if action is Shift and target not in reached:
                reached.append(target)
    return {state: number for number, state in enumerate(reached)}


def _rule(rule: Any) -> dict[str, Any]:
    return {
        "origin": rule.origin.name,
        "expansion": " ".join(symbol.name for symbol in rule.expansion),
        "dropped": [index for index, symbol in enumerate(rule.expansion) if symbol.is_term and symbol.filter_out],
        "alias": rule.alias,
        "inline": rule.options.expand1,
        "gaps": list(rule.options.empty_indices),
    }


def _state(entries: dict[str, Any], numbers: dict[int, int], rules: dict[Any, int]) -> dict[str, str]:
    symbols = defaultdict(list)
    for symbol, (action, target) in sorted(entries.items()):
        symbols[f"s{numbers[target]}" if action is Shift else f"r{rules[target]}"].append(symbol)
    return {action: " ".join(names) for action, names in symbols.items()}


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


if __name__ == "__main__":
    FILE.write_text(tables_text(), encoding="utf-8", newline="\n")
