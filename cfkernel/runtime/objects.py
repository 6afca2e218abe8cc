"""Making instances of components, calling their methods, and their `static` scopes."""

from __future__ import annotations

from collections.abc import Sequence

from cfkernel.machine.locks import Acquire, acquire, find_lock, release
from cfkernel.machine.threads import REQUEST_TIMEOUT, Thread
from cfkernel.machine.waiting import announce
from cfkernel.messages import Words, say
from cfkernel.runtime.access import bind
from cfkernel.runtime.calls import MOST_DEPTH, Given, invoke, spread
from cfkernel.runtime.inheritance import check_instantiable, interfaces_of, lineage_of, look_for
from cfkernel.runtime.looks import look_at_items
from cfkernel.runtime.reporting import note_read
from cfkernel.values.components import Component, ComponentScope, Definition
from cfkernel.values.containers import Arguments, Struct
from cfkernel.values.effects import Effect, Reads
from cfkernel.values.errors import CfmlError, Refusal, did_you_mean
from cfkernel.values.functions import Frame, Function, Steps
from cfkernel.values.key_order import LINKED, STATIC

# Far fewer than calls, since constructors run in one chain of generators.
MOST_NESTED_CONSTRUCTORS = 40
# The end of a key beside the `static` scopes, for a set-up that is done once and that all others wait for.
READY = " READY"
_LOOKUP = Effect("call", Reads.KEY)


def named_in(thread: Thread, frame: Frame, name: str, imports: Sequence[str] = ()) -> Definition | None:
    inside = current_component(frame)
    return look_for(thread, name, inside.name if inside else "", imports)


def current_component(frame: Frame) -> Component | None:
    return frame.variables.component if isinstance(frame.variables, ComponentScope) else None


def _run_in(thread: Thread, frame: Frame, definition: Definition, *, static: bool) -> Steps:
    body = definition.set_up_statics if static else definition.construct
    assert body is not None
    weight = MOST_DEPTH // MOST_NESTED_CONSTRUCTORS
    if thread.depth + weight > MOST_DEPTH:
        raise CfmlError(Words("failure.endless.component", name=definition.name), "java.lang.StackOverflowError")
    context, site, thread.context = thread.context, thread.site, frame.variables
    thread.depth += weight
    if definition.silent:
        thread.captures.append([])
    try:
        yield from body(thread, frame)
    finally:
        thread.context, thread.site = context, site
        thread.depth -= weight
        if definition.silent:
            thread.captures.pop()


def instantiate(thread: Thread, definition: Definition) -> Steps:
    """Builds it from its furthest ancestor down, and does not call `init`."""
    component = Component(lineage := lineage_of(thread, definition), interfaces_of(thread, lineage))
    check_instantiable(component)
    index = len(component.lineage)
    while index:
        index -= 1
        level = component.lineage[index]
        if level.set_up_statics is not None or any(method.static for method in level.methods.values()):
            yield from _own_statics(thread, level)
        for method in level.methods.values():
            if not method.static and method.modifier != "abstract":
                component.variables.set(method.function.code.name.upper(), method.function)
                if method.is_public:
                    component.set(method.function.code.name.upper(), method.function)
        yield from _run_in(thread, Frame(component.variables), level, static=False)
    return component


def construct(thread: Thread, frame: Frame, definition: Definition, given: Given) -> Steps:
    """`new Name(...)`: whatever `init` returns, or else the instance."""
    component = yield from instantiate(thread, definition)
    init = component.get("init")
    result = None
    if isinstance(init, Function):
        result = yield from invoke(thread, init, given, component.variables)
    elif definition.accessors:
        yield from _set_properties(thread, component, given)
    return component if result is None else result


def _set_properties(thread: Thread, component: Component, given: Given) -> Steps:
    """With accessors and no `init`, named arguments or one struct go to the setters."""
    values = given if isinstance(given, Struct) else given[0] if len(given) == 1 else None
    yield from look_at_items(thread, thread.site, values)
    pending = (
        spread(thread, Struct(values.items(), LINKED), "argumentCollection").items()
        if isinstance(values, Struct)
        else []
    )
    while pending:
        name, value = pending.pop(0)
        setter = component.get(f"set{name}")
        if isinstance(setter, Function) and value is not None:
            yield from invoke(thread, setter, (value,), component.variables)


def _may_look_inside(caller: Component | None, component: Component, name: str) -> bool:
    """A private method is only for the same instance, and a `package` one for components of the same folder."""
    if caller is None or caller is component:
        return caller is component
    method = next(filter(None, (each.methods.get(name.upper()) for each in component.lineage)), None)
    folders = {each.name.lower().rpartition(".")[0] for each in (caller, component)}
    return method is not None and method.access == "package" and len(folders) == 1


def call_method(thread: Thread, frame: Frame, component: Component, name: str, given: Given, safe: bool) -> Steps:
    """Finding the method is no step of its own."""
    method = component.get(name)
    is_declared = isinstance(method, Function) and method.code.kind == "function"
    note_read(thread, component, name.upper(), None if is_declared else _LOOKUP)
    if method is None and _may_look_inside(current_component(frame), component, name):
        note_read(thread, component.variables, name.upper())
        method = component.variables.get(name)
    if not isinstance(method, Function):
        method = _inherited(component.lineage, name, static=True)
    if method is None and isinstance(fallback := component.get("onMissingMethod"), Function):
        passed = given if isinstance(given, Struct) else Arguments((str(n), each) for n, each in enumerate(given, 1))
        method, given = fallback, (name, passed)
    if method is None:
        if safe:
            return None
        hint = did_you_mean(name, (each.code.name for each in component.data.values() if isinstance(each, Function)))
        hint = say("hint.component.private", name=name) if isinstance(component.variables.get(name), Function) else hint
        raise CfmlError(f"Component [{component.name}] has no function with name [{name}]", hint=hint)
    return (yield from invoke(thread, method, given, component.variables, name))


def _inherited(lineage: Sequence[Definition], name: str, *, static: bool) -> Function | None:
    for each in lineage:
        if (method := each.methods.get(name.upper())) and method.static == static:
            return method.function
    return None


def super_method(thread: Thread, definition: Definition, name: str) -> Function:
    bases = lineage_of(thread, definition)[1:]
    method = _inherited(bases, name, static=False)
    if method is None:
        owner = bases[0].name if bases else "Component"
        raise CfmlError(f"Component [{owner}] has no function with name [{name}]")
    return method


def _own_statics(thread: Thread, definition: Definition) -> Steps:
    """Its `static` block runs once, and whoever else needs the scope meanwhile waits for it."""
    statics, ready = thread.machine.statics, definition.key + READY
    note_read(thread, statics, definition.key)
    note_read(thread, statics, ready)
    if not statics.has(definition.key):
        functions = (method.function for method in definition.methods.values() if method.static)
        scope = Struct(((function.code.name, function) for function in functions), STATIC)
        bind(thread, statics, definition.key, scope)
    scope = statics.get(definition.key)
    if definition.set_up_statics is None or statics.has(ready):
        return scope
    lock = find_lock(thread.machine, ("static", definition.key), say("lock-name.static", name=definition.name))
    if thread in lock.holds:
        return scope
    yield from announce(thread, Acquire(thread.site, lock, REQUEST_TIMEOUT, True))
    acquired = yield from acquire(thread, lock, True, REQUEST_TIMEOUT)
    if not acquired:
        raise Refusal(Words("refusal.static-block", name=definition.name), "limit")
    note_read(thread, statics, ready)
    failure = None
    if not statics.has(ready):
        try:
            frame = Frame(Struct(), scope, Arguments(), keeps_writes=True)
            yield from _run_in(thread, frame, definition, static=True)
            bind(thread, statics, ready, True)
        except CfmlError as error:
            failure = error
    yield from release(thread, lock)
    if failure is not None:
        raise failure
    return scope


def static_scope(thread: Thread, definition: Definition, key: str = "") -> Steps:
    """The `static` scope, of this component or an ancestor, that has `key`; or else its own."""
    lineage = lineage_of(thread, definition)
    index = 0
    while key and len(lineage) > 1 and index < len(lineage):
        scope = yield from _own_statics(thread, lineage[index])
        note_read(thread, scope, key)
        if scope.has(key):
            return scope
        index += 1
    return (yield from _own_statics(thread, definition))


def call_static(thread: Thread, scope: Struct, name: str, given: Given) -> Steps:
    """A static function has no instance, and so a `variables` of its own."""
    note_read(thread, scope, name.upper())
    function = scope.get(name)
    if not isinstance(function, Function):
        raise CfmlError(f"The static member [{name.upper()}] does not exist in the Component")
    return (
        yield from invoke(
            thread, function, given, Struct((key, each) for key, each in scope.items() if isinstance(each, Function))
        )
    )
