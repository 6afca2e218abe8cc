"""Built-ins that make and ask about objects."""

from __future__ import annotations

from cfkernel.library import java
from cfkernel.library.dispatch import call_member, unsupported
from cfkernel.library.registry import builtin, document_tag
from cfkernel.machine.access import glance
from cfkernel.machine.calls import Given
from cfkernel.machine.objects import call_method, construct, instantiate, named_in
from cfkernel.machine.threads import Thread
from cfkernel.values.casts import cannot_cast
from cfkernel.values.components import Component
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.functions import Frame, Steps

document_tag("component", "Defines a component, in a `.cfc` file or a %%cfc cell.", "extends accessors output hint")
document_tag("property", "Declares a value in a component's `variables`.", "name type default getter setter")
document_tag("static", "Runs once, to set up the `static` scope that all instances of a component share.")


@builtin("createObject", aliases={"name": "className", "componentName": "className", "class": "className"})
def create_object(thread: Thread, frame: Frame, type: str, class_name: str | None = None) -> Steps:
    """Makes a component, without calling its `init`, or gives one of the simulated Java classes."""
    kind, name = ("component", type) if class_name is None else (type.strip().lower(), class_name)
    if kind == "java":
        return java.java_class(thread, name)
    if kind not in ("component", "cfc"):
        raise unsupported(f'createObject("{kind}")')
    return (yield from instantiate(thread, named_in(thread, frame, name, by_new=False)))


def new_object(thread: Thread, frame: Frame, name: str, given: Given) -> Steps:
    if not name.startswith(("java.", "javax.")):
        return (yield from construct(thread, frame, name, given))
    assert thread.site is not None
    return (yield from call_member(thread, frame, thread.site, java.java_class(thread, name), "init", given, False))


@builtin("invoke", aliases={"object": "instance", "name": "methodName", "arguments": "given"})
def invoke_method(thread: Thread, frame: Frame, instance: Value, method_name: str, given: Value = None) -> Steps:
    """Calls a component's method by its name, with a struct or an array of arguments."""
    if isinstance(instance, str):
        instance = yield from create_object(thread, frame, instance)
    if not isinstance(instance, Component):
        raise cannot_cast(instance, "component")
    glance(thread, given)
    passed = (
        Struct(given.items()) if isinstance(given, Struct) else tuple(given.items if isinstance(given, Array) else ())
    )
    return (yield from call_method(thread, frame, instance, method_name, passed, False))


@builtin("isInstanceOf", aliases={"obj": "value", "object": "value", "typeName": "type"})
def is_instance_of(value: Value, type: str) -> bool:
    """Whether a value is an instance of that component, or of one that extends it."""
    if type.startswith("java."):
        raise unsupported("isInstanceOf() for Java classes")
    return isinstance(value, Component) and value.is_a(type.strip())
