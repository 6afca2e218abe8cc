"""Built-ins that name a variable with a string."""

from __future__ import annotations

from cfkernel.library.registry import builtin, tag
from cfkernel.machine.threads import Thread
from cfkernel.runtime.access import AS_TEXT
from cfkernel.runtime.looks import look, looks_to_check
from cfkernel.runtime.paths import is_path, read_path, write_path
from cfkernel.values.containers import Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Frame, Steps


@builtin(
    "isDefined",
    aliases={"variable": "value", "string": "value"},
    asks="exists",
    only_borrows_frame=True,
    refuses_named_path=True,
)
def is_defined(thread: Thread, frame: Frame, value: str) -> Steps:
    """Whether the variable with this name, such as "url.id", exists and is not null."""
    if not is_path(value):
        return False
    found = yield from read_path(thread, frame, value)
    return found is not None


@builtin(
    "isNull", reads=Reads.TYPE, aliases={"object": "value"}, shown_as=("object",), asks="null", takes_variable=True
)
def is_null(value: Value) -> bool:
    """Whether a value is null, or a variable does not exist."""
    return value is None


@builtin("getVariable")
def get_variable(thread: Thread, frame: Frame, name: str) -> Steps:
    """The value of the variable with this name."""
    value = yield from read_path(thread, frame, name)
    if value is None:
        raise CfmlError(f"variable [{name}] doesn't exist")
    return value


@builtin("setVariable", reads=Reads.TYPE)
def set_variable(thread: Thread, frame: Frame, name: str, value: Value) -> Steps:
    """Sets the variable with this name, and returns the value."""
    yield from write_path(thread, frame, name, value)
    return value


@tag("param", reads=Reads.TYPE)
def param(
    thread: Thread,
    frame: Frame,
    name: str,
    type: str = "any",
    default: Value = None,
    min: float | None = None,
    max: float | None = None,
    pattern: str | None = None,
    max_length: int | None = None,
) -> Steps:
    """Gives a variable a default if it does not exist, and checks its type. With no default it must exist."""
    value = yield from read_path(thread, frame, name)
    if value is None:
        if default is None:
            raise CfmlError(f"The required parameter [{name}] was not provided.")
        value = default
        yield from write_path(thread, frame, name, value)
    if type.strip().lower() != "any":
        # A topic is loaded only when it is wanted.
        from cfkernel.library.text.validation import checked_parameter

        form = type.strip().lower()
        yield from look(thread, thread.site, [*looks_to_check(value, form), (value, AS_TEXT)])
        checked = checked_parameter(value, type, min, max, pattern, max_length)
        # "range" stores a number, and "regex" a string.
        if checked.__class__ is not value.__class__:
            yield from write_path(thread, frame, name, checked)
