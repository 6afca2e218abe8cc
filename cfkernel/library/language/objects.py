"""Built-ins that make, call and ask about objects."""

from __future__ import annotations

from collections.abc import Sequence

from cfkernel.library import java
from cfkernel.library.checks import aliases
from cfkernel.library.dispatch import call_member, unsupported
from cfkernel.library.java.carriers import Proxy
from cfkernel.library.lucee_names import LUCEE_ATTRIBUTES
from cfkernel.library.registry import builtin, document_tag, tag
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.calls import Given, spread
from cfkernel.runtime.inheritance import full_names, not_found
from cfkernel.runtime.looks import look_at_items, text_of
from cfkernel.runtime.objects import call_static, construct, instantiate, named_in, static_scope
from cfkernel.runtime.paths import write_path
from cfkernel.values.casts import to_string
from cfkernel.values.components import Component, ComponentScope, Definition
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Frame, Steps
from cfkernel.values.opaque import Opaque

_JAVA_PACKAGES = ("java.", "javax.")
_LUCEES_OWN = ("administrator", "feed", "ftp", "http", "ldap", "mail", "query", "storedproc")

document_tag(
    "component",
    "Defines a component, in a `.cfc` file or a %%cfc cell.",
    "extends implements modifier accessors persistent output hint",
)
document_tag("interface", "Lists the functions that a component must have to implement it.", "extends hint")
document_tag("property", "Declares a value in a component's `variables`.", "name type default getter setter")
document_tag("static", "Runs once, to set up the `static` scope that all instances of a component share.")
document_tag(
    "invoke",
    "Calls a method by its name. Its other attributes are the arguments.",
    "component method returnVariable argumentCollection",
)


@builtin(
    "createObject",
    reads=Reads.TYPE,
    aliases=aliases(
        type="componentType",
        className="component class",
        context="bundleName name webservice assembly wsPortName thirdArg javaSettings",
        delimiterOrVersion="delimiter version bundleVersion",
    ),
    only_borrows_frame=True,
)
def create_object(
    thread: Thread,
    frame: Frame,
    type: str,
    class_name: str | None = None,
    context: Value = None,
    delimiter_or_version: Value = None,
) -> Steps:
    """Makes a component, without calling its `init`, or gives one of the simulated Java classes."""
    kind, name = ("component", type) if class_name is None else (type.strip().lower(), class_name)
    if kind == "java":
        if context is not None or delimiter_or_version is not None:
            raise unsupported(Words("feature.java.paths"))
        return java.java_class(thread, name)
    if kind not in ("component", "cfc"):
        raise unsupported(f'createObject("{kind}")')
    definition = named_in(thread, frame, name)
    if definition is None:
        raise not_found(thread, name)
    return (yield from instantiate(thread, definition))


@builtin(
    "createDynamicProxy",
    reads=Reads.TYPE,
    aliases=aliases(cfc="cfcName component componentName", interfaces="interface"),
    only_borrows_frame=True,
)
def create_dynamic_proxy(thread: Thread, frame: Frame, cfc: Value, interfaces: Value = "") -> Steps:
    """Lets Java call a component through these interfaces, such as `java.util.concurrent.Callable`."""
    yield from look_at_items(thread, thread.site, interfaces)
    pending, names = list(interfaces.items) if isinstance(interfaces, Array) else [interfaces], []
    while pending:
        text = yield from text_of(thread, thread.site, pending.pop(0))
        names += to_string(text).replace(",", " ").split()
    if not isinstance(cfc, Component):
        cfc = yield from text_of(thread, thread.site, cfc)
        cfc = yield from create_object(thread, frame, to_string(cfc))
    return Proxy(cfc, names)


@tag("object", {"type": ("component", "java")}, aliases={"class": "component"})
def object_tag(
    thread: Thread, frame: Frame, name: str, component: str, type: str = "component", action: str = "create"
) -> Steps:
    """Puts what `createObject` gives in the variable `name`."""
    made = yield from create_object(thread, frame, type, component)
    yield from write_path(thread, frame, name, made)


@tag("import")
def import_tag(path: str = "", taglib: str = "", prefix: str = "") -> None:
    """Lets `new` and `::` in this cell or file find a component or Java class, or with `.*` a folder's, by name."""
    if taglib or prefix:
        raise unsupported(Words("feature.with", name="cfimport", attribute="taglib"))


def _class_named(thread: Thread, frame: Frame, name: str, imports: Sequence[str]) -> Value:
    """A component's definition, or else a Java class. A prefix such as `java:` allows only one of them."""
    prefix, _, name = name.rpartition(":")
    is_java = prefix.lower() in ("java", "class") or name.startswith(_JAVA_PACKAGES)
    if not is_java and (definition := named_in(thread, frame, name, imports)):
        return definition
    names = [] if prefix and not is_java else list(full_names(name, imports))
    known = [each for each in (*names, f"java.lang.{name}") if names and each in java.CLASSES]
    if found := known or [each for each in names if is_java or each.startswith(_JAVA_PACKAGES)]:
        return java.java_class(thread, found[0])
    if name.lower().removeprefix("org.lucee.cfml.") in _LUCEES_OWN:
        raise unsupported(Words("feature.component", name=name))
    raise not_found(thread, name, by_new=True)


def new_object(thread: Thread, frame: Frame, name: str, imports: Sequence[str], given: Given) -> Steps:
    found = _class_named(thread, frame, name, imports)
    if isinstance(found, Definition):
        return (yield from construct(thread, frame, found, given))
    assert thread.site is not None
    return (yield from call_member(thread, frame, thread.site, found, "init", given, False))


def statics_of(thread: Thread, frame: Frame, name: str, imports: Sequence[str], key: str) -> Steps:
    """The `name::` of `name::key`."""
    found = _class_named(thread, frame, name, imports)
    if isinstance(found, Definition):
        found = yield from static_scope(thread, found, key)
    return found


def call_static_member(thread: Thread, frame: Frame, owner: Struct, name: str, given: Given) -> Steps:
    if not isinstance(owner, Opaque):
        return call_static(thread, owner, name, given)
    assert thread.site is not None
    return call_member(thread, frame, thread.site, owner, name, given, False)


@builtin(
    "invoke",
    reads=(Reads.TYPE, Reads.ITEMS),
    aliases=aliases(
        instance="object cfcInstance obj value variable",
        methodName="name method functionName function",
        given="arguments params args argumentCollection",
    ),
    shown_as=("object", "name", "arguments"),
    runs_code=True,
    only_borrows_frame=True,
)
def invoke_method(thread: Thread, frame: Frame, instance: Value, method_name: str, given: Value = None) -> Steps:
    """Calls a method by its name, with a struct or an array of arguments. With "" it calls a function of the page."""
    if isinstance(instance, str) and instance:
        instance = yield from create_object(thread, frame, instance)
    elif isinstance(instance, str):
        instance = frame.variables
    if isinstance(instance, ComponentScope):
        instance = instance.component
    yield from look_at_items(thread, thread.site, given)
    passed = (
        Struct(given.items(), given.table, ordered=given.ordered)
        if isinstance(given, Struct)
        else tuple(given.items if isinstance(given, Array) else ())
    )
    assert thread.site is not None
    return (yield from call_member(thread, frame, thread.site, instance, method_name, passed, False))


def invoke_tag(thread: Thread, frame: Frame, attributes: Struct) -> Steps:
    """`attributes` has the `cfinvokeargument`s too."""
    if spread(thread, attributes, "attributeCollection").has("webservice"):
        raise unsupported(Words("feature.with", name="cfinvoke", attribute="webservice"))
    instance, method, variable = map(attributes.delete, ("component", "method", "returnVariable"))
    for name in LUCEE_ATTRIBUTES["invoke"]:
        # The rest are for web services, and so are no arguments.
        attributes.delete(name)
    if method is None:
        raise CfmlError("Attribute [method] for tag [invoke] is required.", "application")
    method = yield from text_of(thread, thread.site, method)
    result = yield from invoke_method(thread, frame, "" if instance is None else instance, method, attributes)
    if variable:
        variable = yield from text_of(thread, thread.site, variable)
        yield from write_path(thread, frame, variable, result)


@tag("invokeargument", reads=Reads.TEXT)
def invoke_argument(thread: Thread, name: str, value: Value, omit: bool = False) -> None:
    """Gives an argument to the `cfinvoke` that it stands in."""
    call = next((each for each in reversed(thread.open_tags) if type(each) is Struct), None)
    if call is None:
        raise CfmlError("Wrong Context, tag InvokeArgument must be inside an Invoke tag", "application")
    call.set(name, value)


@builtin("getFunctionCalledName")
def get_function_called_name(thread: Thread, frame: Frame) -> str:
    """The name that the running function was called by, which need not be the one that it was declared with."""
    return frame.called
