"""Built-ins that name a variable with a string."""

from __future__ import annotations

from cfkernel.library.dispatch import apply
from cfkernel.library.registry import FUNCTIONS, builtin, tag
from cfkernel.machine.paths import is_path, read_path, write_path
from cfkernel.machine.threads import Thread
from cfkernel.values.casts import cannot_cast, to_string
from cfkernel.values.containers import Value
from cfkernel.values.declared_types import fits, is_known_type
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Frame, Steps


@builtin("isDefined", aliases={"variable": "string"})
def is_defined(thread: Thread, frame: Frame, string: str) -> Steps:
    """Whether the variable with this name, such as "url.id", exists and is not null."""
    if not is_path(string):
        return False
    value = yield from read_path(thread, frame, string)
    return value is not None


@builtin("isNull", aliases={"object": "value"})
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


@builtin("setVariable")
def set_variable(thread: Thread, frame: Frame, name: str, value: Value) -> Steps:
    """Sets the variable with this name, and returns the value."""
    yield from write_path(thread, frame, name, value)
    return value


@tag("param")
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
    if is_known_type(type):
        valid = fits(value, type)
    else:
        bounds = [pattern] if pattern is not None else [] if min is None and max is None else [min, max]
        valid = yield from apply(thread, frame, FUNCTIONS["isvalid"], [type, value, *bounds])
    if not valid:
        raise cannot_cast(value, type)
    if max_length is not None and len(to_string(value)) > max_length:
        raise CfmlError(f"The maximum allowed length [{max_length}] of the parameter [{name}] has been exceeded")
