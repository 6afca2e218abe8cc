"""Questions about a value's type."""

from __future__ import annotations

import math

from cfkernel.library.checks import aliases, invalid_argument
from cfkernel.library.dispatch import apply, ask_if_empty
from cfkernel.library.java.contents import awaits_init
from cfkernel.library.registry import FUNCTIONS, builtin
from cfkernel.library.text.strings import java_class, length_of
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.paths import is_path, read_path
from cfkernel.values import audits, casts
from cfkernel.values.containers import Arguments, Array, Struct, Value
from cfkernel.values.dates import DateTime, TimeSpan, parse_date
from cfkernel.values.declared_types import fits, xml_root
from cfkernel.values.effects import Reads
from cfkernel.values.errors import Refusal
from cfkernel.values.functions import Frame, Function, Steps
from cfkernel.values.opaque import Opaque

_XML_FEATURES = ("SECURE", "DISALLOWDOCTYPEDECL", "EXTERNALGENERALENTITIES", "ALLOWEXTERNALENTITIES")


@builtin("isSimpleValue", reads=Reads.TYPE)
def is_simple_value(value: Value) -> bool:
    """Tells whether a value is a string, number, boolean or date."""
    return value.passes_for_simple if isinstance(value, Opaque) else casts.is_simple(value)


@builtin("isNumeric", reads=Reads.TYPE, shown_as=("string",), aliases=aliases(value="string"))
def is_numeric(value: Value) -> bool:
    """Tells whether a value is a number, or a string that is written as one."""
    if isinstance(value, str):
        number = casts.parse_number(value)
        return number is not None and math.isfinite(number)
    return casts.is_number(value) and not isinstance(value, TimeSpan)


@builtin("isBoolean", reads=Reads.TYPE)
def is_boolean(value: Value) -> bool:
    """Tells whether a value can stand in a condition: true, false, yes, no or a number."""
    return fits(value, "boolean") and not isinstance(value, TimeSpan)


@builtin("isDate", reads=Reads.TYPE, aliases=aliases(value="string"))
def is_date(value: Value) -> bool:
    """Tells whether a value is a date, or a string that is written as a date or a time."""
    if isinstance(value, str):
        return parse_date(value) is not None
    return isinstance(value, DateTime | TimeSpan)


@builtin("isNumericDate", reads=Reads.TYPE, shown_as=("number",), aliases=aliases(value="number"))
def is_numeric_date(value: Value) -> bool:
    """Tells whether a value is a date, or a number that can count days."""
    return is_date(value) or is_numeric(value)


@builtin("isArray", reads=Reads.TYPE)
def is_array(value: Value, dimension: int = -999) -> bool:
    """Tells whether a value is an array, and if asked, whether `arrayNew` gave it that many dimensions."""
    return isinstance(value, Array | Arguments | bytes) and dimension in (-999, getattr(value, "dimension", 1))


@builtin("isStruct", reads=Reads.TYPE, shown_as=("variable",), aliases=aliases(value="variable"))
def is_struct(value: Value) -> bool:
    """Tells whether a value is a struct or a scope."""
    return value.passes_for_struct if isinstance(value, Opaque) else isinstance(value, Struct)


@builtin("isClosure", reads=Reads.TYPE, shown_as=("object",), aliases=aliases(value="object obj"))
def is_closure(value: Value) -> bool:
    """Tells whether a value is a `function() {}` expression; an arrow function is not one."""
    return isinstance(value, Function) and value.code.kind == "closure"


@builtin("isCustomFunction", reads=Reads.TYPE)
def is_custom_function(name: Value, type_: str = "") -> bool:
    """Tells whether a value is a function; `type` narrows that to "udf", "closure" or "lambda"."""
    kind = "function" if type_.lower() == "udf" else type_.lower()
    if isinstance(name, Function) and type_.lower() not in ("", "udf", "closure", "lambda"):
        reason = f"function type [{type_}] is invalid, only the following values are valid [closure,lambda,udf]"
        raise invalid_argument("IsCustomFunction", 2, "type", reason)
    return isinstance(name, Function) and kind in ("", name.code.kind)


@builtin("isObject", reads=Reads.TYPE)
def is_object(thread: Thread, value: Value) -> bool:
    """Tells whether a value is a component or a Java object."""
    if awaits_init(thread, value):
        # Lucee sees through a class that has no instance yet only when it is a list.
        return not isinstance(value, Array)
    return value.passes_for_object if isinstance(value, Opaque) else fits(value, "component")


@builtin("isQuery", reads=Reads.TYPE)
def is_query(value: Value) -> bool:
    """Tells whether a value is a query."""
    return fits(value, "query")


@builtin("isBinary", reads=Reads.TYPE)
def is_binary(value: Value) -> bool:
    """Tells whether a value is binary data."""
    return isinstance(value, bytes)


@builtin("isEmpty", reads=Reads.SIZE, lucee=audits.ONE_CALL, aliases=aliases(value="object"))
def is_empty(value: Value) -> bool:
    """Tells whether a value is null, or a string, array or struct with nothing in it."""
    if isinstance(value, Function):
        raise invalid_argument("isEmpty", 1, "variable", f"this type  [{java_class(value)}] is not supported")
    return length_of(value) == 0


@builtin("empty", aliases=aliases(variable="variableName object"), asks="empty", takes_variable=True)
def names_empty(thread: Thread, frame: Frame, variable: str) -> Steps:
    """Tells whether a variable is missing or empty. `isEmpty` and `isNull` have replaced it."""
    value = None
    if is_path(variable):
        value = yield from read_path(thread, frame, variable)
    return (yield from ask_if_empty(thread, frame, value))


@builtin("parameterExists", aliases=aliases(parameter="param"), asks="exists", takes_variable=True)
def parameter_exists(thread: Thread, frame: Frame, parameter: str) -> Steps:
    """Tells whether a variable exists. `isDefined` has replaced it."""
    return (yield from apply(thread, frame, FUNCTIONS["isdefined"], [parameter]))


@builtin("isXML", reads=(Reads.TYPE, Reads.ITEMS), reads_in_v2=Reads.TYPE)
def is_xml(value: Value, xml_features: Struct | None = None) -> bool:
    """Tells whether a value is well-formed XML with no DOCTYPE."""
    features = dict(xml_features.data) if xml_features else {}
    if features and isinstance(value, str) and "<!DOCTYPE" in value:
        raise Refusal(Words("refusal.xml"))
    return all(key in _XML_FEATURES or key.startswith("HTTP://") for key in features) and xml_root(value) is not None


@builtin("isWddx", reads=Reads.TYPE)
def is_wddx(value: Value) -> bool:
    """Tells whether a string is XML whose root is a wddxPacket."""
    return isinstance(value, str) and xml_root(value) == "wddxPacket"


@builtin("isXmlDoc", reads=Reads.TYPE, also=["isXmlElem", "isXmlNode", "isXmlRoot", "isXmlAttribute"])
def is_xml_object(value: Value) -> bool:
    """Tells whether a value is that part of a parsed XML document, which no value here is."""
    return False


@builtin("isFileObject", reads=Reads.TYPE)
def is_file_object(value: Value) -> bool:
    """Tells whether a value is one of Java's files, which no value here is: not even what `fileOpen` gives."""
    return False


@builtin("isDebugMode")
def is_debug_mode() -> bool:
    """Tells whether the server adds debugging output to pages, which this one never does."""
    return False


@builtin("nullValue")
def null_value() -> Value:
    """Gives null."""
    return None
