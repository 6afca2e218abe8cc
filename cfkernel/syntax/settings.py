"""Reads the attributes that are needed before the page runs, such as a function's `output`. They must be literals."""

import re
from collections.abc import Iterable

from cfkernel.messages import Words, say
from cfkernel.syntax.nodes import Argument, Binary, Constant, Expression, Unary
from cfkernel.syntax.source import ParseError

_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
_NUMBER = re.compile(r"[-+]?[0-9]++(?:\.[0-9]++)?")


def truth_of(literal: str) -> bool | None:
    """None if it is neither true nor false."""
    literal = literal.strip()
    return float(literal) != 0 if _NUMBER.fullmatch(literal) else _BOOLEANS.get(literal.lower())


def literal_text(value: Expression | None) -> str | None:
    """None if it is computed. Lucee works out a minus, and a join of literals, as it compiles."""
    parts = []
    while isinstance(value, Binary) and value.operator == "&" and isinstance(value.right, Constant):
        parts.append(literal_text(value.right) or "")
        value = value.left
    match value:
        case Constant(value=bool(flag)):
            parts.append(str(flag).lower())
        case Constant(value=float(number)):
            parts.append(f"{number:.15g}")
        case Unary(operator="-", operand=Constant(value=float(number))):
            parts.append(f"{-number:.15g}")
        case Constant(value=str(text)):
            parts.append(text)
        case _:
            return None
    return "".join(reversed(parts))


class Settings:
    """Names are given in lower case. Of two attributes with one name, the last counts."""

    def __init__(self, attributes: Iterable[Argument]) -> None:
        self._values = {str(each.name).lower(): each.value for each in attributes}

    def get(self, name: str) -> Expression | None:
        return self._values.get(name)

    def text(self, name: str, default: str = "") -> str:
        if (value := self.get(name)) is None:
            return default
        if (text := literal_text(value)) is None:
            raise ParseError(Words("syntax.attribute.computed", name=name), value.at, say("hint.attribute.plain"))
        return text

    def choice(self, name: str, *choices: str) -> str:
        """In lower case. It is empty if the attribute is."""
        if (chosen := self.text(name).strip().lower()) and chosen not in choices:
            raise self._wrong(name, choices)
        return chosen

    def flag(self, name: str, default: bool = False) -> bool:
        if (truth := truth_of(self.text(name, str(default)))) is None:
            raise self._wrong(name, ("true", "false"))
        return truth

    def lenient_flag(self, name: str, default: bool) -> bool:
        """For a property's attributes, where Lucee takes the default in place of anything else."""
        truth = truth_of(literal_text(self.get(name)) or "")
        return default if truth is None else truth

    def _wrong(self, name: str, choices: Iterable[str]) -> ParseError:
        hint = say("hint.attribute.choices", choices=", ".join(choices))
        return ParseError(
            Words("syntax.attribute.value", name=name, value=self.text(name)), self._values[name].at, hint
        )
