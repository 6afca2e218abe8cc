"""JSON as Lucee writes and reads it. The reader keeps its own stack, so that no depth is too deep."""

from __future__ import annotations

import re
from base64 import b64encode
from functools import partial
from json.encoder import encode_basestring

from cfkernel.library.checks import aliases, check_size, checked, invalid_argument, joined
from cfkernel.library.collections._nesting import Opened, pieces
from cfkernel.library.query._query_json import json_shape, shape_name, with_queries
from cfkernel.library.registry import builtin
from cfkernel.library.text import _charsets
from cfkernel.library.time.date_formats import format_moment
from cfkernel.messages import Words, say
from cfkernel.values import audits
from cfkernel.values.casts import to_boolean, to_string
from cfkernel.values.components import Component
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.dates import DateTime
from cfkernel.values.declared_types import fits
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.functions import Function
from cfkernel.values.opaque import Opaque
from cfkernel.values.queries import Query
from cfkernel.values.text import units

_ESCAPED_TOO = re.compile("[\x7f-\x9f\ud800-\udfff\U00010000-\U0010ffff]")
_BEYOND_ASCII = re.compile("[^\0-\x7f]")


def _numbered(found: re.Match[str]) -> str:
    return "".join(f"\\u{ord(unit):04x}" for unit in units(found[0]))


def _literal(value: Value) -> str:
    if isinstance(value, str):
        return _ESCAPED_TOO.sub(_numbered, encode_basestring(value)).replace("</script>", r"<\/script>")
    if isinstance(value, bytes):
        return f'"{b64encode(value).decode()}"'
    if isinstance(value, DateTime):
        return format_moment(value.moment, '"mmmm, dd yyyy HH:nn:ss Z"')
    if isinstance(value, Function):
        raise Refusal(Words("refusal.json.function", name=value.code.name))
    return "null" if value is None else to_string(value)


def _opened(shape: str, value: Value) -> Opened | None:
    if isinstance(value, Query):
        value = json_shape(value, shape)
    if isinstance(value, Array):
        return Opened("[", [(None, item) for item in value.items], "]")
    if not isinstance(value, Struct):
        return None
    if isinstance(value, Opaque) and not value.passes_for_struct:
        raise value.misused("JSON")
    return Opened("{", value.state() if isinstance(value, Component) else value.items(), "}")


def _within(codec: str, text: str) -> str:
    """Escapes the characters that the character set lacks."""
    escaped = _BEYOND_ASCII.sub(lambda found: found[0] if found[0].encode(codec, "ignore") else _numbered(found), text)
    return checked(escaped)


@builtin(
    "serializeJSON",
    *(f"{kind}.toJSON" for kind in ("struct", "array", "query", "string", "numeric", "boolean", "date")),
    reads=Reads.DEEP,
    lucee=audits.SERIALISES,
    shows=True,
    left_out={"compact": False},
    shown_as=("useSecureJSONPrefixOrCharset",),
    aliases=aliases(
        var="data",
        queryFormat="serializeQueryByColumns",
        charset="useSecureJSONPrefixOrCharset charsetName useSecureJSONPrefix",
    ),
)
def serialize_json(var: Value, query_format: Value = None, charset: Value = None, compact: bool = True) -> str:
    """Writes a value as JSON. With `compact` false, the default where arguments are named, it takes several lines."""
    # In the place of a character set, true asks for a prefix that stops a browser from running the reply.
    prefixed, name = (to_boolean(charset), "") if fits(charset, "boolean") else (False, to_string(charset).strip())
    codec = _charsets.codec(name, _charsets.UNKNOWN_CHARSET) if name else ""
    text = joined(pieces(var, partial(_opened, shape_name(query_format)), _literal, indented=not compact))
    return f"// {text}" if prefixed else _within(codec, text) if codec else text


_BLANK = re.compile(r"\s*")
_BLANK_OR_COMMENT = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_SCALAR = re.compile(
    r"""(?P<number>[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?) | (?P<word>[^\W0-9][\w$]*|\$[\w$]*)
    | (?P<string>"(?:[^"\\]++|\\.)*+" | '(?:[^'\\]++|\\.)*+')""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"""((?:\\u[0-9a-fA-F]{4})+)|\\([bfnrt"'/\\])""")
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_WORDS = {"true": True, "false": False, "null": None}
_UNNAMED = 'invalid argument for JSON struct, only named arguments are allowed like {name:"value",name2:"value2"}'


def _unescaped(found: re.Match[str]) -> str:
    if found[1]:
        return bytes.fromhex(found[1].replace("\\u", "")).decode("utf-16-be", "replace")
    return _CONTROLS.get(found[2], found[2])


class _Reader:
    """Lucee also takes single quotes, trailing commas and `=`; and unless `strict`, bare keys and comments."""

    def __init__(self, text: str, strict: bool) -> None:
        self.text = text
        self.strict = strict
        self.at = 0
        self.has_variable = False
        self.skip(0)

    def skip(self, count: int) -> None:
        blank = (_BLANK if self.strict else _BLANK_OR_COMMENT).match(self.text, self.at + count)
        self.at = blank.end() if blank else self.at

    def take(self, mark: str) -> bool:
        found = self.text.startswith(mark, self.at)
        if found:
            self.skip(1)
        return found

    def fault(self, message: str) -> CfmlError:
        start = self.text.rfind("\n", 0, self.at) + 1
        line, column = self.text.count("\n", 0, start) + 1, self.at - start + 1
        source = self.text[start:].partition("\n")[0]
        place = f"at line [{line}] / column [{column}] / position [{self.at + 1}] in the JSON "
        excerpt = f"\n{line}: {source}\n{'^':>{len(str(line)) + 2 + column}}" if len(source) <= 1000 else ""
        return CfmlError(f"{message} {place}{excerpt}")

    def scalar(self, as_key: bool = False) -> Value:
        found = _SCALAR.match(self.text, self.at)
        if not found:
            if self.text.startswith(("'", '"'), self.at):
                raise CfmlError(f"Invalid String Literal Syntax Closing [{self.text[self.at]}] not found")
            raise self.fault("Syntax Error, Invalid Construct")
        token = found[0]
        self.skip(len(token))
        if found["string"]:
            return _ESCAPE.sub(_unescaped, token[1:-1])
        if found["number"]:
            if token.endswith("."):
                raise self.fault("Number can't end with [.]")
            return float(token)
        if as_key and not self.strict:
            return token
        self.has_variable |= token.lower() not in _WORDS
        return _WORDS.get(token.lower())

    def entry(self, owner: Array | Struct) -> Value:
        """Reads one entry into `owner`. A struct or array is only opened."""
        key = ""
        if isinstance(owner, Struct):
            key = to_string(self.scalar(as_key=True))
            if not (self.take(":") or self.take("=")):
                raise CfmlError(_UNNAMED)
        value = Struct(ordered=True) if self.take("{") else Array() if self.take("[") else self.scalar()
        if isinstance(owner, Struct):
            owner.set(key, value)
        else:
            check_size(len(owner.items) + 1)
            owner.items.append(value)
        return value

    def document(self) -> Value:
        top = self.entry(Array())
        stack, needs_comma = [top] if isinstance(top, Array | Struct) else [], False
        while stack:
            closer = "]" if isinstance(stack[-1], Array) else "}"
            may_go_on = not needs_comma or self.take(",")
            needs_comma = True
            if self.take(closer):
                stack.pop()
            elif not may_go_on and closer == "]" and self.text.startswith(":", self.at):
                raise CfmlError("invalid syntax, json does not allow ordered structs", "template")
            elif not may_go_on:
                raise self.fault(f"Invalid Syntax Closing [{closer}] not found")
            elif isinstance(value := self.entry(stack[-1]), Array | Struct):
                stack.append(value)
                needs_comma = False
        if self.at < len(self.text):
            raise self.fault("Syntax Error")
        if self.has_variable:
            # verbatim: Lucee's message.
            raise CfmlError("invalid syntax, variables are not supported.", hint=say("hint.json"))
        return top


def _is_strict(format_: str) -> bool:
    name = format_.strip().lower()
    if name not in ("", "json", "json5"):
        raise CfmlError(f"invalid format defintion [{name}], valid format names are [json, json5].", "application")
    return name == "json"


@builtin("deserializeJSON", "string.deserializeJSON", shown_as=("JSONVar",), aliases=aliases(json="JSONVar data"))
def deserialize_json(json: str, strict_mapping: bool = True, format_: str = "json5") -> Value:
    """Reads JSON into structs, arrays and simple values; with `strictMapping` false, into queries too."""
    strict = _is_strict(format_)
    if not json.strip():
        # verbatim: Lucee's message.
        raise invalid_argument("DeserializeJSON", 1, "JSONVar", "input value cannot be empty string.")
    document = _Reader(json, strict).document()
    return document if strict_mapping else with_queries(document)


@builtin("isJSON", reads=Reads.TEXT, reads_in_v2=Reads.TYPE, aliases=aliases(var="value"))
def is_json(var: Value, format_: str = "json5") -> bool:
    """Tells whether deserializeJSON could read a value."""
    _is_strict(format_)
    try:
        deserialize_json(to_string(var), format_=format_)
    except Refusal:
        raise
    except CfmlError:
        return False
    return True
