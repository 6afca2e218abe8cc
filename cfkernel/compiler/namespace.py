"""All that generated code can name. It has no other way to reach Python."""

from __future__ import annotations

from math import floor
from types import NoneType
from typing import Any

from cfkernel.compiler.traits import traits_of
from cfkernel.library import dispatch
from cfkernel.library.concurrency.futures import listen
from cfkernel.library.concurrency.threads import thread_tag
from cfkernel.library.language.objects import call_static_member, invoke_tag, new_object, statics_of
from cfkernel.library.registry import FUNCTIONS
from cfkernel.machine import spinning
from cfkernel.machine.events import Site
from cfkernel.machine.lifecycle import locate
from cfkernel.machine.sessions import session_of
from cfkernel.machine.steps import Write
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.runtime import access, iteration, looks, names, objects, paths, query_access, query_loops
from cfkernel.runtime.caching import cached
from cfkernel.runtime.calls import Given, buffered, check_argument, check_result, invoke
from cfkernel.runtime.environment import Cgi
from cfkernel.runtime.reach import has_text
from cfkernel.runtime.reporting import await_turn
from cfkernel.runtime.watching import watched
from cfkernel.syntax.source import Position, Slip
from cfkernel.values import casts, operators
from cfkernel.values.components import Component, ComponentScope
from cfkernel.values.containers import ARRAY_LIMIT, Arguments, Array, Attributes, Scope, Struct, Value, share
from cfkernel.values.copying import duplicate
from cfkernel.values.dates import DateTime
from cfkernel.values.effects import Effect, Reads
from cfkernel.values.errors import Caught, CfmlError, Refusal, Unwind, did_you_mean
from cfkernel.values.functions import Code, Frame, Function, LightFrame, Steps, Suspended
from cfkernel.values.key_order import LINKED
from cfkernel.values.queries import Column
from cfkernel.values.text import STRING_LIMIT

SIMPLE = frozenset((str, float, int, bool))
_SHOWN = Effect("result", Reads.DEEP)


def string_too_long() -> Refusal:
    return Refusal(Words("refusal.string.grew", limit=STRING_LIMIT), "limit")


def joined(parts: tuple[str, ...]) -> str:
    if sum(map(len, parts)) > STRING_LIMIT:
        raise string_too_long()
    return "".join(parts)


def peek(owner: Value, index: Value, tracking: bool) -> Value:
    """`owner[index]` in the common cases that need no step, and null in all others."""
    kind = type(owner)
    if kind is Struct or kind is Scope:
        if not (tracking and owner.shared):
            if type(index) is str:
                return owner.data.get(index.upper())
            if type(index) is float:
                return owner.data.get(casts.to_string(index).upper())
    elif type(index) is float:
        if kind is Array and not (tracking and owner.shared) and 1.0 <= index <= len(owner.items):
            return owner.items[floor(index) - 1]
        if kind is str and 1.0 <= index <= len(owner) and index.is_integer() and owner.isascii():
            return owner[floor(index) - 1]
    return None


def poke(owner: Value, index: Value, value: Value) -> bool:
    """Does `owner[index] = value` for an untracked thread in the common cases, and says whether it did."""
    kind = type(owner)
    if kind is Struct or kind is Scope:
        owner.set(index if type(index) is str else casts.to_string(index), value)
    elif kind is Array and type(index) is float and len(owner.items) + 1 == index <= ARRAY_LIMIT:
        owner.items.append(value)
    else:
        return False
    return type(value) in SIMPLE or entrust(owner, value)


def entrust(owner: Struct | Array, value: Value) -> bool:
    """Comes with every write that bypasses the machine. It is true, so that it can end a test."""
    if owner.shared:
        share(value)
    return True


def inner_struct(owner: Struct, key: str) -> Struct:
    """The `a` of the literal `{a.b: 1}`."""
    if not isinstance(owner.get(key), Struct):
        owner.set(key, Struct())
    return casts.to_struct(owner.get(key))


def not_callable(thread: Thread, frame: Frame, name: str, value: Value) -> CfmlError:
    if value is not None:
        return CfmlError(f"No matching function [{name.upper()}] found", hint=say("hint.call.not-function", name=name))
    hint = names.advice(thread, frame, name) or did_you_mean(name, (each.name for each in FUNCTIONS.values()))
    return CfmlError(f"No matching function [{name.upper()}] found", hint=hint)


def call_indexed(thread: Thread, frame: Frame, site: Site, owner: Value, index: Value, given: Given) -> Steps:
    """`owner[index](...)`."""
    thread.site = site
    if has_text(index):
        index = yield from looks.text_of(thread, site, index)
    if isinstance(owner, Component):
        return (yield from objects.call_method(thread, frame, owner, casts.to_string(index), given, False))
    if isinstance(owner, Array):
        notice(thread, site.at, say("notice.lucee.item-call"))
    function = yield from access.read_member(thread, site, owner, index)
    if not isinstance(function, Function):
        raise not_callable(thread, frame, f"{site.owner}[{casts.to_string(index)}]", function)
    return (yield from invoke(thread, function, given, None, casts.to_string(index)))


def snapshot(thread: Thread, site: Site, value: Value) -> Steps:
    """A cell's last expression as it is now, whatever background threads do to it later."""
    yield from looks.look(thread, site, [(value, _SHOWN)])
    return duplicate(value, to_show=True)


def as_sql(value: Value, text: str) -> str:
    """A date's quotes belong to the SQL."""
    return text if isinstance(value, DateTime) else text.replace("'", "''")


def held(thread: Thread, signal: Unwind) -> Unwind:
    """Keeps an error aside while a clean-up runs. A refusal stops the run, and waits for nothing."""
    if isinstance(signal, Refusal):
        raise signal
    return locate(signal, thread) if isinstance(signal, CfmlError) else signal


def catchable(thread: Thread, error: CfmlError) -> CfmlError:
    if not error.catchable:
        raise error
    return locate(error, thread)


def choose_catch(error: CfmlError, types: tuple[str, ...]) -> int:
    """Lucee tries `any` last, wherever it stands."""
    for index, wanted in enumerate(types):
        if error.matches(wanted):
            return index
    for index, wanted in enumerate(types):
        if wanted.lower() == "any":
            return index
    raise error


def enter_catch(thread: Thread, frame: Frame, site: Site, error: CfmlError, key: str) -> Value:
    """Sets the catch's variable and `cfcatch`, and returns the `cfcatch` of any outer catch."""
    scope, caught = frame.local or frame.variables, error.as_struct()
    outer = scope.data.get("CFCATCH")
    access.bind(thread, scope, key, caught)
    access.bind(thread, scope, "CFCATCH", caught)
    thread.machine.emit("catch", thread, site, value=error)
    return outer


def leave_catch(thread: Thread, frame: Frame, key: str, outer: Value) -> None:
    scope = frame.local or frame.variables
    access.bind(thread, scope, key, None)
    access.bind(thread, scope, "CFCATCH", outer if isinstance(outer, Caught) else None)


def is_listed(text: str, values: str, delimiters: str) -> bool:
    """Whether a `cfcase` whose value is computed takes it."""
    return any(text.lower() == each.lower() for each in iteration.split_list(values, delimiters).items)


def hoisted(thread: Thread, variables: Struct, key: str, function: Function) -> None:
    """A page's own function. A request begins in the middle of a search, which must hear of the new key."""
    variables.data[key] = function
    if thread.role == "request" and variables.shared:
        thread.machine.emit("bind", thread, None, variables, key, function)


def declare(thread: Thread, site: Site, variables: Struct, function: Function) -> Steps:
    """An included file's function. Threads that include the same file store the same code, which is no race."""
    yield from await_turn(thread, Write(site, variables, site.key, function))
    access.bind(thread, variables, site.key, function)
    if isinstance(variables, ComponentScope) and traits_of(function.code.syntax).access in ("public", "remote"):
        access.bind(thread, variables.component, site.key, function)


def var_on_page() -> CfmlError:
    return CfmlError("Unsupported Context for Local Scope", hint=say("hint.var"))


def slipped(thread: Thread, slip: Slip) -> None:
    """Its text has its lines."""
    if slip not in thread.job.slips:
        thread.job.slips[slip] = None
        thread.job.notices.append(slip.text_from(thread.job.source))


def notice(thread: Thread, at: Position, text: str) -> None:
    file = at.file_from(thread.job.source)
    thread.job.notify(say("notice.in-file" if file else "notice.at-line", file=file, line=at.line, text=text))


_NAMED = (
    *(access.read_member, access.write_member, access.touch_member),
    *(names.read_name, names.write_name, names.touch_name, names.find_name, names.idle_lookup, names.context_scope),
    *(names.holder_of, iteration.Cursor, iteration.growing_cursor),
    *(looks.text_of, looks.array_of, looks.look_at_items, looks.look_to_check),
    *(paths.read_path, paths.write_path, paths.named_site),
    *(iteration.open_cursor, iteration.advance, iteration.split_list),
    *(names.read_column_name, query_access.column_values, query_loops.open_query_loop, query_loops.next_row, Column),
    *(spinning.work, spinning.next_lap, spinning.end_spin, spinning.track_again),
    *(dispatch.apply, dispatch.run_plain, dispatch.call_member, dispatch.open_tag, dispatch.unsupported),
    *(casts.to_number, casts.to_int, casts.to_string, casts.to_boolean),
    *(operators.compare, operators.identical, operators.contains, operators.xor, operators.eqv, operators.imp),
    *(operators.divide, operators.divide_whole, operators.remainder, operators.power),
    *(objects.static_scope, objects.instantiate, objects.super_method, statics_of, call_static_member),
    *(dispatch.apply_variadic, dispatch.ask_if_empty, new_object, invoke_tag, call_indexed, listen),
    *(invoke, thread_tag, floor, joined, peek, poke, entrust, inner_struct, not_callable, string_too_long),
    *(snapshot, held, catchable, choose_catch, enter_catch, leave_catch, is_listed, var_on_page, notice, slipped),
    as_sql,
    *(type, int, float, str, len, range),
    session_of,
    *(Array, Struct, Cgi, Code, Component, Function, LightFrame, NoneType, CfmlError, Refusal, Unwind),
    *(check_argument, check_result, buffered, cached, watched, hoisted, declare),
)
NAMESPACE: dict[str, Any] = {each.__name__: each for each in _NAMED} | {
    "__builtins__": {},
    "PAST_THE_END": (IndexError, OverflowError),
    "SIMPLE": SIMPLE,
    "LINKED": LINKED,
    "ARRAY_LIMIT": ARRAY_LIMIT,
    "PLAIN": frozenset((Struct, Scope, Arguments, Attributes, Component, ComponentScope)),
    "HOLD_FUNCTIONS": frozenset((Struct, Scope, Component, ComponentScope)),
    "Suspended": Suspended,
    "STRING_LIMIT": STRING_LIMIT,
}
