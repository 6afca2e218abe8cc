"""Calls of built-ins, member functions and tags: finding them, binding their arguments, and making each a step."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

from cfkernel.library.arguments import containers_of, looks_of, step_in_v2, with_texts_held
from cfkernel.library.collections._varieties import StructAsArray
from cfkernel.library.concurrency.futures import Future, call_future
from cfkernel.library.java import call_java
from cfkernel.library.java.map_structs import apply_to_map, map_among
from cfkernel.library.java.maps import ConcurrentHashMap
from cfkernel.library.java.methods import JavaType
from cfkernel.library.lucee_names import LUCEE_ATTRIBUTES, LUCEE_FUNCTIONS
from cfkernel.library.registry import FUNCTIONS, MEMBERS, OF_EVERY_TYPE, Builtin
from cfkernel.machine.events import Key, Site
from cfkernel.machine.monitors import wait_until_free
from cfkernel.machine.schedule import CONTAINER_STEPS, OLDEST_VERSION
from cfkernel.machine.steps import Inspect, Mutate
from cfkernel.machine.synchronisers import SETTINGS
from cfkernel.machine.threads import Thread
from cfkernel.machine.waiting import announce
from cfkernel.messages import Words, say
from cfkernel.runtime.access import inspect, mutate, read_member
from cfkernel.runtime.calls import Given, invoke, spread
from cfkernel.runtime.looks import look
from cfkernel.runtime.objects import call_method
from cfkernel.runtime.reach import Look, first_shared, shared_in, with_reads
from cfkernel.runtime.reporting import note_read, report_change, report_read
from cfkernel.runtime.resizing import after_unlocked_change, before_unlocked_change
from cfkernel.runtime.walks import held_arrays, walk
from cfkernel.values.casts import is_simple, parse_number, to_function, to_string, type_name
from cfkernel.values.components import Component
from cfkernel.values.containers import Array, Attributes, Struct, Value, share
from cfkernel.values.dates import DateTime, parse_date
from cfkernel.values.effects import Changes, Reads
from cfkernel.values.errors import NO_SUCH_METHOD, CfmlError, Refusal, did_you_mean
from cfkernel.values.functions import Frame, Function, Steps
from cfkernel.values.guards import UNLOCKED
from cfkernel.values.locales import LocaleCode
from cfkernel.values.opaque import Opaque
from cfkernel.values.queries import Query
from cfkernel.values.zones import ZoneId

# Java's methods that are refused by name, unless the registry has them.
_JAVA_METHODS = {
    "any": "clone equals getclass hashcode notify notifyall tostring wait",
    "string": "chars codepointbefore codepointcount codepoints format formatted getchars indent join lines "
    "regionmatches stripindent valueof",
    "numeric": "bytevalue compareto doublevalue floatvalue isinfinite isnan longvalue shortvalue",
    "date": "after before compareto gettimezoneoffset setdate sethours setminutes setseconds settime "
    "togmtstring toinstant tolocalestring",
    "array": "addfirst addlast foreach getfirst getlast iterator listiterator parallelstream removefirst "
    "removeif removelast replaceall reversed stream",
    "struct": "compute computeifabsent computeifpresent entryset foreach merge replace replaceall",
    "query": "absolute beforefirst findcolumn first getcolumn getobject getstring isfirst islast last next previous "
    "removerows setcolumnnames",
    "boolean": "booleanvalue compareto",
}


def unsupported(what: str | Words) -> Refusal:
    return Refusal(Words("refusal.lucee-has", what=what), hint=say("hint.use-lucee"))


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
    for name, value in builtin.left_out.items():
        if builtin.places[name.lower()] not in filled:
            given[builtin.places[name.lower()]] = value
    return given


def run_plain(thread: Thread, frame: Frame, builtin: Builtin, given: Sequence[Value]) -> Value:
    """Calls a built-in, without taking a step for it."""
    arguments = builtin.cast(given)
    if builtin.mutates and arguments[0] is not given[0]:
        raise unsupported(Words("feature.call-on", name=builtin.name, type=type_name(given[0])))
    if builtin.mutates and arguments[0].shared:
        for value in arguments[1:]:
            if not isinstance(value, Function) or not builtin.takes_steps:
                share(value)
    if builtin.needs_effect:
        arguments.insert(0, builtin.effect)
    if builtin.needs_frame:
        arguments.insert(0, frame)
    if builtin.needs_thread:
        arguments.insert(0, thread)
    result = builtin.implementation(*arguments)
    return float(result) if type(result) is int else result


def apply(thread: Thread, frame: Frame, builtin: Builtin, given: Given) -> Steps:
    machine = thread.machine
    if isinstance(given, Struct):
        given = bind(builtin, spread(thread, given, "argumentCollection"))
    if ConcurrentHashMap in map(type, given) and (place := map_among(builtin, given)) is not None:
        in_steps, at_once = partial(apply, thread, frame, builtin), partial(run_plain, thread, frame, builtin)
        return (yield from apply_to_map(thread, builtin, list(given), place, in_steps, at_once))
    if builtin.mutates and isinstance(given[0], Struct) and builtin.parameters[0].type == "array":
        return (yield from _change_as_array(thread, frame, builtin, given))
    if machine.tracking and (looks := looks_of(builtin, given)):
        if not builtin.takes_steps:
            return (yield from _apply_in_a_step(thread, frame, builtin, given, looks))
        yield from look(thread, thread.site, looks, OLDEST_VERSION if builtin.reads_in_v2 else CONTAINER_STEPS)
        given = with_texts_held(builtin, given)
    if not builtin.takes_steps:
        return run_plain(thread, frame, builtin, given)
    steps = run_plain(thread, frame, builtin, given)
    result = yield from steps
    return float(result) if type(result) is int else result


def _apply_in_a_step(
    thread: Thread, frame: Frame, builtin: Builtin, given: Sequence[Value], looks: list[Look]
) -> Steps:
    site, first = thread.site, given[0]
    changed = first if builtin.mutates and isinstance(first, Array | Struct) else None
    key: Key = None
    if builtin.effect.reads is Reads.KEY and isinstance(first, Struct) and not isinstance(first, Opaque):
        key = None if isinstance(given[1], Opaque) else first.slot(to_string(given[1]))
    target = step_in_v2(builtin, given)
    since = CONTAINER_STEPS if target is None else OLDEST_VERSION
    target = target or first_shared(looks)
    if target is not None:
        yield from announce(
            thread, (Mutate if target is changed else Inspect)(site, target, key, builtin.effect), since
        )
        touched = list(shared_in(looks))
        if thread.machine.resources and (held := held_arrays(touched)):
            yield from wait_until_free(thread, held)
            touched = list(shared_in(looks))
        for container, effect in touched:
            if container is not changed:
                report_read(thread, "inspect", site, container, key if container is first else None, effect)
        if touched and builtin.effect.walks:
            # The walk reports what it goes through, which with `DEEP` is everything.
            rest = () if builtin.effect.reads is Reads.DEEP else looks
            action = partial(with_reads, thread, rest, partial(run_plain, thread, frame, builtin, given))
            return (yield from walk(thread, containers_of(builtin, given), action))
    before = None
    if changed is not None and changed.shared and changed.guard in UNLOCKED:
        before = yield from before_unlocked_change(thread, Mutate(site, changed, key, builtin.effect))
    try:
        result = run_plain(thread, frame, builtin, given)
    except CfmlError:
        if changed is not None and changed.shared:
            report_read(thread, "inspect", site, changed, key, builtin.effect)
        raise
    if changed is not None:
        report_change(thread, "mutate", site, changed, key, builtin.effect)
        if before is not None:
            yield from after_unlocked_change(thread, site, changed, before)
    return result


def _change_as_array(thread: Thread, frame: Frame, builtin: Builtin, given: Sequence[Value]) -> Steps:
    """`arrayAppend(arguments, 1)` and the like, which read the struct in one step and change it in another."""
    struct = given[0]
    if isinstance(struct, Opaque) and not isinstance(struct, Query):
        raise unsupported(Words("feature.call-on", name=builtin.name, type=type_name(struct)))
    yield from inspect(thread, struct, builtin.effect.reading(Reads.ITEMS))
    array = StructAsArray(struct)
    result = yield from apply(thread, frame, builtin, [array, *given[1:]])
    yield from mutate(thread, struct, builtin.effect.changing(Changes.ALL), partial(array.write_to, struct))
    return result


def apply_variadic(thread: Thread, frame: Frame, builtin: Builtin, given: Given) -> Steps:
    return apply(thread, frame, builtin, [given if isinstance(given, Struct) else Array(list(given))])


def ask_if_empty(thread: Thread, frame: Frame, value: Value) -> Steps:
    return apply(thread, frame, FUNCTIONS["isempty"], (value,))


def lacking_attribute(builtin: Builtin, names: Iterable[str]) -> Words | None:
    """Words for the first of these that Lucee's tag has, and ours does not."""
    lucees = () if builtin.variadic else LUCEE_ATTRIBUTES.get(builtin.name, ())
    lacking = (name for name in names if name.lower() not in builtin.places and name.lower() in lucees)
    return next(
        (
            Words("feature.with", name=f"cf{builtin.name}", attribute=(name.lower() if name.isupper() else name))
            for name in lacking
        ),
        None,
    )


def open_tag(thread: Thread, frame: Frame, builtin: Builtin, attributes: Struct) -> Steps:
    """Lucee passes over the keys of an `attributeCollection` that the tag does not have."""
    names = spread(thread, attributes, "attributeCollection").keys()
    if builtin.variadic:
        return apply_variadic(thread, frame, builtin, attributes)
    if lacking := lacking_attribute(builtin, names):
        raise unsupported(lacking)
    for name in [name for name in names if name.lower() not in builtin.places]:
        attributes.delete(name)
    return apply(thread, frame, builtin, bind(builtin, attributes, "tag"))


def member_kinds(value: Value) -> tuple[str, ...]:
    if isinstance(value, Query):
        return ("query",)
    if isinstance(value, Attributes):
        return ("array",)
    if isinstance(value, Struct):
        return ("struct",)
    if isinstance(value, Array):
        return ("array",)
    if isinstance(value, ZoneId | LocaleCode):
        return ("timezone" if isinstance(value, ZoneId) else "locale", "string")
    if isinstance(value, str):
        return ("string",)
    if isinstance(value, DateTime):
        return ("date",)
    if isinstance(value, bool):
        return ("boolean",)
    return ("numeric", "string") if is_simple(value) else ()


def _kind_spelled(text: str) -> str | None:
    """A string also has the members of the number or date that it spells."""
    if parse_number(text) is not None:
        return "numeric"
    return "date" if len(text) > 2 and parse_date(text) is not None else None


def find_member(owner: Value, name: str) -> Builtin | None:
    """Java's methods belong to the value's own kind, and are not borrowed."""
    lower, kinds = name.lower(), member_kinds(owner)
    for kind in kinds:
        if (found := MEMBERS.get((kind, lower))) and (kind == kinds[0] or not found.is_java_method):
            return found
    if lower in OF_EVERY_TYPE and kinds:
        return MEMBERS.get(("string", lower))
    spelled = _kind_spelled(owner) if isinstance(owner, str) else None
    found = MEMBERS.get((spelled, lower)) if spelled else None
    return None if found is None or found.is_java_method else found


def _no_such_member(owner: Value, name: str) -> CfmlError:
    if isinstance(owner, bytes | Function):
        # verbatim: Lucee's message.
        return CfmlError(f"No matching method for {type_name(owner)}.{name}() found.", NO_SUCH_METHOD)
    kinds, lower = member_kinds(owner), name.lower()
    as_function = {kind + lower for kind in kinds} | ({lower} if is_simple(owner) else set())
    java = f"{_JAVA_METHODS['any']} {_JAVA_METHODS.get(kinds[0], '') if kinds else ''}".split()
    if lower in java or any(each not in FUNCTIONS for each in as_function & LUCEE_FUNCTIONS):
        return unsupported(Words("feature.member", name=name))
    known = [each.partition(".")[2] for (kind, _), found in MEMBERS.items() if kind in kinds for each in found.members]
    if isinstance(owner, Attributes):
        instead = f"{name}()" if owner.has(name) else f"struct{name[:1].upper()}{name[1:]}(attributes, ...)"
        hint = say("hint.thread.attributes", instead=instead)
        return CfmlError(f"The function [{name}] does not exist in the Array.", hint=hint)
    message = f"The function [{name}] does not exist in the {type_name(owner)}."
    return CfmlError(message, hint=did_you_mean(name, known))


def _call_opaque(thread: Thread, site: Site, owner: Value, name: str, given: Given) -> Steps:
    if isinstance(given, Struct) and isinstance(owner, Future):
        thread.site = site
        note_read(thread, owner, SETTINGS)
        return call_future(thread, owner, name, given)
    if isinstance(given, Struct):
        raise CfmlError(f"No matching Method/Function [{name}] for call with named arguments found ")
    thread.site = site
    for value in (owner, *given):
        if isinstance(value, Opaque):
            note_read(thread, value, SETTINGS)
    if isinstance(owner, Future):
        return call_future(thread, owner, name, given)
    return call_java(thread, owner, name, given)


def _is_built_in(owner: Opaque, name: str) -> bool:
    """Whether a built-in serves this method: `getClass`, or a struct's member on a map."""
    if not isinstance(owner, JavaType) or name.lower() in owner.methods:
        return False
    return name.lower() == "getclass" or (owner.passes_for_struct and find_member(owner, name) is not None)


def _bind_member(builtin: Builtin, owner: Value, name: str, named: Struct) -> list[Value]:
    """Unlike a function, a member passes over a name that it does not know."""
    if isinstance(owner, float | int):
        raise CfmlError(f"No matching Method/Function [{name}] for call with named arguments found")
    is_borrowed = name.lower() in OF_EVERY_TYPE or (member_kinds(owner)[0], name.lower()) not in MEMBERS
    if is_borrowed or builtin.is_java_method:
        raise CfmlError(f"No matching function member [{name}] for call with named arguments found")
    most = len(builtin.parameters) - 1
    if named.size() > most:
        raise CfmlError(
            f"There are to many arguments ({named.size()}) passed into the member function [{name}], "
            f"the maximum number of arguments is [{most}]"
        )
    given = []
    for index, parameter in enumerate(builtin.parameters):
        values = (named.get(each) for each in (parameter.name, *parameter.aliases) if named.has(each))
        given.append(owner if index == builtin.receiver else next(values, None))
        if given[-1] is None and parameter.required:
            raise CfmlError(f"missing required argument [{parameter.name}] for member function call [{name}]")
        if given[-1] is None and parameter.type in ("query", "function") and isinstance(owner, Query):
            raise CfmlError(f"Can't cast Null value to value of type [{parameter.type}]")
    for each, value in builtin.left_out.items():
        index = builtin.places[each.lower()]
        if given[index] is None:
            given[index] = 0.0 if builtin.parameters[index].type == "numeric" else value
    return given


def _place_receiver(builtin: Builtin, owner: Value, name: str, given: Sequence[Value]) -> list[Value]:
    if len(given) >= len(builtin.parameters):
        raise CfmlError(f"too many arguments for function [{builtin.name.lower()}] call")
    if len(given) < builtin.fewest_as_member:
        hint = say("hint.member.sort", name=name) if builtin.member_needs else ""
        raise CfmlError(f"too few arguments for function [{builtin.name.lower()}] call", hint=hint)
    return [*given[: builtin.receiver], owner, *given[builtin.receiver :]]


def call_member(thread: Thread, frame: Frame, site: Site, owner: Value, name: str, given: Given, safe: bool) -> Steps:
    """`owner.name(...)`. With `safe`, a function that is missing gives null."""
    if isinstance(owner, Component):
        return (yield from call_method(thread, frame, owner, name, given, safe))
    if isinstance(owner, Opaque) and not isinstance(owner, Query) and not _is_built_in(owner, name):
        return (yield from _call_opaque(thread, site, owner, name, given))
    builtin = find_member(owner, name)
    if isinstance(owner, JavaType) and (name.lower() in owner.methods or (builtin is None and not safe)):
        return (yield from _call_opaque(thread, site, owner, name, given))
    holds_functions = isinstance(owner, Struct) and not isinstance(owner, Attributes | Opaque)
    if holds_functions:
        note_read(thread, owner, name.upper())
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
        given = _bind_member(builtin, owner, name, spread(thread, given, "argumentCollection"))
    else:
        given = _place_receiver(builtin, owner, name, given)
    for index in builtin.function_places:
        if index < len(given) and given[index] is not None:
            to_function(given[index])
    result = yield from apply(thread, frame, builtin, given)
    return owner if builtin.chains else result
