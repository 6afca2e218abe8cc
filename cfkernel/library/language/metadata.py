"""What a component, a function or any other value says about itself."""

from __future__ import annotations

from collections.abc import Iterable

from cfkernel.library import java
from cfkernel.library.checks import aliases, invalid_argument
from cfkernel.library.dispatch import unsupported
from cfkernel.library.java.methods import JavaObject, JavaType, method
from cfkernel.library.registry import ABSENT, MEMBERS, builtin
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.inheritance import named_by, not_found
from cfkernel.runtime.objects import named_in
from cfkernel.runtime.paths import is_path, read_path
from cfkernel.syntax import nodes
from cfkernel.syntax.doc_comments import annotations_before
from cfkernel.syntax.nodes import is_tag
from cfkernel.syntax.settings import truth_of
from cfkernel.values.casts import to_string
from cfkernel.values.components import Component, Definition
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.dates import DateTime, TimeSpan
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Code, Frame, Function, Steps
from cfkernel.values.opaque import Opaque
from cfkernel.values.queries import Query
from cfkernel.values.templates import path_of

_KINDS = ("string", "numeric", "boolean", "date", "array", "struct")
_BASE = "org.lucee.cfml.Component"
_BASE_PATH = "/opt/lucee/components/org/lucee/cfml/Component.cfc"
# The Java class of each kind of value, and then the others that it is an instance of.
_CLASSES: dict[type, str] = {
    bool: "java.lang.Boolean",
    str: "java.lang.String java.lang.CharSequence",
    TimeSpan: "lucee.runtime.type.dt.TimeSpanImpl",
    float: "java.lang.Double java.lang.Number",
    bytes: "[B",
    DateTime: "lucee.runtime.type.dt.DateTimeImpl java.util.Date",
    Array: "lucee.runtime.type.ArrayImpl lucee.runtime.type.Array java.util.List java.util.Collection",
    Query: "lucee.runtime.type.QueryImpl lucee.runtime.type.Query",
    Component: "lucee.runtime.ComponentImpl java.util.Map",
    Struct: "lucee.runtime.type.StructImpl lucee.runtime.type.Struct java.util.Map",
}


def _classes_of(value: Value) -> list[str]:
    known = next((names.split() for kind, names in _CLASSES.items() if isinstance(value, kind)), [])
    if isinstance(value, JavaType):
        return [
            *value.class_names(),
            *(name for name in known[1:] if not isinstance(value, Opaque) and "lucee" not in name),
        ]
    if not known or (isinstance(value, Opaque) and not isinstance(value, Query)):
        raise unsupported(Words("feature.java.class-of"))
    return known


def _is_other_class(name: str) -> bool:
    """We know all that extends a simulated class, which cannot be said of an interface."""
    return name in java.CLASSES and not name.endswith(("Exception", "ThreadPoolExecutor", "Vector", "Map", "Set"))


class Class(JavaObject):
    __slots__ = ()

    package, title = "java.lang", "Class"

    def get(self, key: str) -> Value:
        name = self.data["name"]
        return {"name": name, "simplename": name.rpartition(".")[2]}.get(key.lower()) or super().get(key)

    def as_text(self) -> str:
        return f"class {self.data['name']}"

    name = method("getName getTypeName getCanonicalName")(lambda self, thread: self.get("name"))
    simple_name = method("getSimpleName")(lambda self, thread: self.get("simpleName"))
    text = method("toString")(lambda self, thread: self.as_text())


@builtin("getClass", *(f"{kind}.getClass" for kind in _KINDS), function=False, reads=Reads.TEXT)
def get_class(value: Value) -> Value:
    """Gives the Java class that Lucee keeps a value in, to ask for its name."""
    found = Class()
    found.data["name"] = _classes_of(value)[0]
    return found


@builtin("isInstanceOf", reads=Reads.TYPE, aliases=aliases(value="obj object", type="typeName"), shown_as=("obj",))
def is_instance_of(value: Value, type: str) -> bool:
    """Whether a value is an instance of that component, interface or Java class, or of one that extends it."""
    wanted = type.strip()
    if isinstance(value, Component | Function | None):
        return isinstance(value, Component) and value.is_a(wanted)
    if isinstance(value, Opaque) and "." not in wanted:
        return False
    names = [name.lower() for name in (*_classes_of(value), "java.lang.Object")]
    lists_all = isinstance(value, JavaType) and value.lists_all_supertypes
    if isinstance(value, Opaque) and wanted.lower() not in names and not (lists_all or _is_other_class(wanted)):
        raise unsupported(Words("feature.java.instance-of", type=wanted))
    return wanted.lower() in names or (wanted.lower() == "string" and isinstance(value, str))


def _literal(value: nodes.Expression) -> Value:
    return value.value if isinstance(value, nodes.Constant) else "[runtime expression]"


def _written(attributes: Iterable[nodes.Argument]) -> dict[str, Value]:
    return {str(each.name).lower(): _literal(each.value) for each in attributes}


def _is_true(value: Value) -> bool:
    return bool(truth_of(to_string(value)))


def _of_parameter(parameter: nodes.Parameter, annotations: dict[str, Value]) -> Struct:
    facts: dict[str, Value] = {"name": parameter.name, "type": parameter.type, "required": parameter.required}
    if parameter.default is not None:
        facts["default"] = _literal(parameter.default)
    for name in list(annotations):
        owner, _, note = name.partition(".")
        if owner.lower() == parameter.name.lower():
            facts.setdefault(note or "hint", annotations.pop(name))
    return Struct((facts | _written(parameter.notes)).items())


def _of_function(code: Code) -> Struct:
    node = code.syntax
    annotations: dict[str, Value] = dict(annotations_before(node.at))
    parameters = Array([_of_parameter(each, annotations) for each in node.parameters])
    usual = {"access": "public", "returntype": "any", "output": True, "modifier": ""}
    facts = {"description": "", "returnFormat": "wddx"} | annotations | usual | _written(node.attributes)
    facts |= {"name": code.name, "parameters": parameters, "closure": code.kind != "function", "java": False}
    facts |= {"output": _is_true(facts["output"]), "owner": path_of(node.at.source.name)}
    if facts["modifier"] == "static":
        facts["modifier"] = ""
    return Struct(facts.items())


def _of_property(tag: nodes.Tag) -> Struct:
    facts = {"type": "any"} | _written(tag.attributes)
    if "required" in facts:
        facts["required"] = "yes" if _is_true(facts["required"]) else "no"
    return Struct(facts.items())


def _outline(name: str, facts: dict[str, Value]) -> Struct:
    flags = {flag: _is_true(facts.get(flag, False)) for flag in ("accessors", "persistent", "synchronized")}
    empty = {
        "type": "component",
        "properties": Array(),
        "functions": Array(),
        "sub": False,
        "subname": "",
        "inline": False,
    }
    return Struct((empty | facts | flags | {"name": name, "fullname": name}).items())


def _of_definition(thread: Thread, definition: Definition, inside: tuple[Definition, ...] = ()) -> Struct:
    def of_named(name: str) -> Struct:
        return _of_definition(thread, named_by(thread, definition, name), (*inside, definition))

    if definition in inside:
        raise CfmlError(Words("failure.extends-itself", name=definition.name))
    tag = definition.syntax
    annotations = {name: value for name, value in annotations_before(tag.at).items() if name != "accessors"}
    found = _outline(definition.name, annotations | _written(tag.attributes) | {"type": tag.name})
    found.set("path", path_of(tag.at.source.name))
    if found.delete("modifier"):
        found.set(definition.modifier, True)
    properties = (each for each in tag.body or () if is_tag(each, "property"))
    found.set("properties", Array(list(map(_of_property, properties))))
    for each in definition.methods.values():
        found.get("functions").items.append(function := _of_function(each.function.code))
        function.set("static", each.static)
    if definition.implements:
        interfaces = ((name, of_named(name)) for name in definition.implements)
        found.set("extends" if definition.is_interface else "implements", Struct(interfaces))
    if definition.extends:
        found.set("extends", of_named(definition.extends))
    elif not definition.is_interface:
        found.set(
            "extends",
            _outline(_BASE, {"hint": "This is the Base Component", "displayname": "Component", "path": _BASE_PATH}),
        )
    return found


@builtin("getMetadata", *(f"{kind}.getMetadata" for kind in _KINDS), reads=Reads.ITEMS, aliases=aliases(value="object"))
def get_metadata(thread: Thread, frame: Frame, value: Value = ABSENT, source: bool = False) -> Steps:
    """Describes a component, a function, a query, an array or a struct. For another value it gives its Java class."""
    if source:
        # Lucee then lists the scopes that hold a variable of this name.
        name = to_string(value) if value is not ABSENT else ""
        found = None
        if is_path(name):
            found = yield from read_path(thread, frame, name)
        if found is not None:
            raise unsupported(Words("feature.metadata.source"))
        return Struct(ordered=True)
    if value is ABSENT:
        value = yield from read_path(thread, frame, "this")
        if not isinstance(value, Component):
            return Struct()
    if value is None:
        raise invalid_argument("GetMetaData", 1, "object", "value is null")
    if isinstance(value, Query):
        of_a_query = MEMBERS["query", "getmetadata"]
        return (yield from of_a_query.implementation(thread, of_a_query.effect, value))
    if isinstance(value, Component):
        return _of_definition(thread, value.lineage[0])
    if isinstance(value, Function):
        return _of_function(value.code)
    if isinstance(value, JavaType) or not isinstance(value, Array | Struct):
        return get_class(value)
    facts: dict[str, Value] = {"name": _classes_of(value)[0]}
    if isinstance(value, Array):
        item_type = getattr(value, "item_type", "any").lower()
        facts |= {"datatype": item_type, "dimensions": float(value.dimension), "type": "unsynchronized"}
    elif value.ordered:
        facts |= {"ordered": "ordered", "type": "ordered"}
    else:
        facts |= {"ordered": "unordered", "type": "synchronized"}
    return Struct(facts.items())


@builtin("getComponentMetadata", reads=Reads.TEXT, aliases=aliases(path="pathOrCFC"), only_borrows_frame=True)
def get_component_metadata(thread: Thread, frame: Frame, path: Value) -> Struct:
    """Describes a component or an interface, by its name or from an instance."""
    definition = path.lineage[0] if isinstance(path, Component) else named_in(thread, frame, to_string(path))
    if definition is None:
        raise not_found(thread, to_string(path))
    return _of_definition(thread, definition)
