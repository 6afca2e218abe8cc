"""Text to syntax tree."""

from cfkernel.syntax.parser import Style, clean, parse, parse_expression
from cfkernel.syntax.source import ParseError, Position, Source

__all__ = ["ParseError", "Position", "Source", "Style", "clean", "parse", "parse_expression"]
