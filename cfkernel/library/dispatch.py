"""Calls of built-ins, member functions and tags: finding them, binding their arguments, and making each a step."""

from __future__ import annotations

from collections.abc import Sequence

from cfkernel.library.futures import Future, call_future
from cfkernel.library.java import call_java
from cfkernel.library.lucee_names import LUCEE_FUNCTIONS
from cfkernel.library.registry import MEMBERS, Builtin
from cfkernel.machine.access import glance, read_member, report_change, report_read
from cfkernel.machine.calls import Given, invoke, spread
from cfkernel.machine.events import Key, Site, Step
from cfkernel.machine.objects import call_method
from cfkernel.machine.synchronisers import SETTINGS
from cfkernel.machine.threads import Thread
from cfkernel.messages import say
from cfkernel.values.casts import is_simple, to_string, type_name
from cfkernel.values.components import Component
from cfkernel.values.containers import Arguments, Array, Attributes, Struct, Value, share
from cfkernel.values.dates import DateTime
from cfkernel.values.errors import CfmlError, Refusal, did_you_mean
from cfkernel.values.functions import Frame, Function, Steps
from cfkernel.values.opaque import Opaque
from cfkernel.values.queries import Query

_JAVA_METHODS = (
    "add addall charat clone codepointat compareto concat containskey entryset equals equalsignorecase get getbytes "
    "getclass hashcode intvalue iterator keyset lastindexof matches notify notifyall put putall remove replaceall "
    "replacefirst size sublist substring toarray tochararray tostring values wait"
)


def unsupported(what: str) -> Refusal:
    return Refusal(f"Lucee has {what}, but cfkernel does not support it.", hint=say("hint.use-lucee"))


def bind(builtin: Builtin, named: Struct, noun: str = "function") -> list[Value]:
    """Puts named arguments, or a tag's attributes, in the order of the parameters."""
    given: list[Value] = [None] * len(builtin.parameters)
    filled = set()
    for name, value in named.items():
        index = builtin.places.get(name.lower())
        if index is None:
            hint = did_you_mean(name, (parameter.name for parameter in builtin.parameters))
            what = "Attribute" if noun == "tag" else "Argument"
            raise CfmlError(f"{what} [{name}] is not allowed for {noun} [{builtin.name}]", "template", hint=hint)
        given[index] = value
        filled.add(index)
    for index, parameter in enumerate(builtin.parameters):
        if index not in filled and parameter.required:
            what = "attribute" if noun == "tag" else "argument"
            raise CfmlError(f"missing required {what} [{parameter.name}] for {noun} [{builtin.name}]", "template")
    return given


def run_plain(thread: Thread, frame: Frame, builtin: Builtin, given: Sequence[Value]) -> Value:
    """Calls a built-in, without taking a step for it."""
    arguments = builtin.cast(given)
    if builtin.mutates and arguments[0] is not given[0]:
        raise unsupported(f"{builtin.name}() on a struct or on `arguments`")
    if builtin.mutates and arguments[0].shared:
        for value in arguments[1:]:
            if not isinstance(value, Function) or not builtin.takes_steps:
                share(value)
    if builtin.needs_frame:
        arguments.insert(0, frame)
    if builtin.needs_thread:
        arguments.insert(0, thread)
    result = builtin.implementation(*arguments)
    return float(result) if type(result) is int else result


def _shared_reads(builtin: Builtin, given: Sequence[Value]) -> list[Array | Struct]:
    """The shared structs and arrays whose contents the call would read."""
    stores = builtin.mutates or builtin.keyed
    reads = [
        value
        for index, (parameter, value) in enumerate(zip(builtin.parameters, given, strict=False))
        if isinstance(value, Array | Struct) and not (stores and index > 0 and parameter.type == "any")
    ]
    if builtin.deep:
        seen = set(reads)
        for container in reads:
            for item in container.reachable():
                if isinstance(item, Array | Struct) and item not in seen:
                    seen.add(item)
                    reads.append(item)
    return [container for container in reads if container.shared]


def apply(thread: Thread, frame: Frame, builtin: Builtin, given: Given) -> Steps:
    machine, site = thread.machine, thread.site
    if isinstance(given, Struct):
        given = bind(builtin, spread(thread, given, "argumentCollection"))
    if builtin.takes_steps:
        steps = run_plain(thread, frame, builtin, given)
        result = yield from steps
        return float(result) if type(result) is int else result
    if not (machine.live and builtin.looks_inside):
        return run_plain(thread, frame, builtin, given)
    key: Key = to_string(given[1]).upper() if builtin.keyed and len(given) > 1 else None
    reads = _shared_reads(builtin, given)
    if reads and len(machine.ready) > machine.uncontested:
        yield Step("mutate" if builtin.mutates and reads[0] is given[0] else "inspect", site, reads[0], key)
        reads = _shared_reads(builtin, given) if builtin.deep else reads
    changes = given[0] if builtin.mutates else None
    for container in reads:
        if container is not changes:
            report_read(thread, "inspect", site, container, key, builtin.name)
    try:
        result = run_plain(thread, frame, builtin, given)
    except CfmlError:
        if isinstance(changes, Array | Struct) and changes.shared:
            report_read(thread, "inspect", site, changes, key, builtin.name)
        raise
    if changes is not None:
        report_change(thread, "mutate", site, changes, key, builtin.name)
    return result


def open_tag(thread: Thread, frame: Frame, builtin: Builtin, attributes: Struct) -> Steps:
    return apply(thread, frame, builtin, bind(builtin, spread(thread, attributes, "attributeCollection"), "tag"))


def member_kinds(value: Value) -> tuple[str, ...]:
    if isinstance(value, Query):
        return ("query",)
    if isinstance(value, Attributes):
        return ("array",)
    if isinstance(value, Struct):
        return ("struct", "array") if isinstance(value, Arguments) else ("struct",)
    if isinstance(value, Array):
        return ("array",)
    if isinstance(value, str):
        return ("string", "date", "numeric")
    if isinstance(value, DateTime):
        return ("date", "string")
    if isinstance(value, bool):
        return ("boolean", "string")
    return ("numeric", "string") if is_simple(value) else ()


def find_member(owner: Value, name: str) -> Builtin | None:
    for kind in member_kinds(owner):
        if found := MEMBERS.get((kind, name.lower())):
            return found
    return None


def _no_such_member(owner: Value, name: str) -> CfmlError:
    kinds, lower = member_kinds(owner), name.lower()
    as_function = {kind + lower for kind in kinds} | ({lower} if is_simple(owner) else set())
    if as_function & LUCEE_FUNCTIONS or lower in _JAVA_METHODS.split():
        return unsupported(f"the member function {name}()")
    known = [each.partition(".")[2] for (kind, _), found in MEMBERS.items() if kind in kinds for each in found.members]
    if isinstance(owner, Attributes):
        instead = f"{name}()" if owner.has(name) else f"struct{name[:1].upper()}{name[1:]}(attributes, ...)"
        hint = say("hint.thread.attributes", instead=instead)
        return CfmlError(f"The function [{name}] does not exist in the Array.", hint=hint)
    message = f"The function [{name}] does not exist in the {type_name(owner)}."
    return CfmlError(message, hint=did_you_mean(name, known))


def _call_opaque(thread: Thread, site: Site, owner: Value, name: str, given: Given) -> Steps:
    if isinstance(given, Struct) and isinstance(owner, Future):
        raise unsupported(f"named arguments for a future's {name}()")
    if isinstance(given, Struct):
        raise CfmlError(f"No matching Method/Function [{name}] for call with named arguments found ")
    thread.site = site
    for value in (owner, *given):
        if isinstance(value, Opaque):
            glance(thread, value, SETTINGS)
    if isinstance(owner, Future):
        return call_future(thread, owner, name, given)
    return call_java(thread, owner, name, given)


def call_member(thread: Thread, frame: Frame, site: Site, owner: Value, name: str, given: Given, safe: bool) -> Steps:
    """`owner.name(...)`. With `safe`, a function that is missing gives null."""
    if isinstance(owner, Component):
        return (yield from call_method(thread, frame, owner, name, given, safe))
    if isinstance(owner, Opaque) and not isinstance(owner, Query):
        return (yield from _call_opaque(thread, site, owner, name, given))
    builtin = find_member(owner, name)
    holds_functions = isinstance(owner, Struct) and not isinstance(owner, Attributes | Query)
    if holds_functions:
        glance(thread, owner, name.upper())
    if holds_functions and (builtin is None or isinstance(owner.data.get(name.upper()), Function)):
        function = yield from read_member(thread, site, owner, name, True)
        if isinstance(function, Function):
            return (yield from invoke(thread, function, given, None, name))
    if builtin is None:
        error = _no_such_member(owner, name)
        if safe and error.catchable:
            return None
        raise error
    if isinstance(given, Struct):
        given.set(builtin.parameters[builtin.receiver].name, owner)
    else:
        given = [*given[: builtin.receiver], owner, *given[builtin.receiver :]]
        if len(given) > len(builtin.parameters):
            raise CfmlError(f"too many arguments for function [{builtin.name.lower()}] call")
        if len(given) < builtin.fewest:
            raise CfmlError(f"too few arguments for function [{builtin.name.lower()}] call")
    result = yield from apply(thread, frame, builtin, given)
    return owner if builtin.chains else result
