"""How a simulated Java class declares its methods, and how a call finds one of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, TypeAlias, TypeVar

from cfkernel.messages import say
from cfkernel.values.casts import is_number, is_simple, parse_boolean_word, parse_number, to_boolean, to_int, type_name
from cfkernel.values.containers import Array, Value
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.opaque import Opaque

Given: TypeAlias = Sequence[Value]
Implementation = TypeVar("Implementation", bound=Callable[..., Any])

CONCURRENT = "java.util.concurrent"
NO_SUCH_METHOD = "java.lang.NoSuchMethodException"
_UNFIT = object()


class Method(NamedTuple):
    """`overloads` are all that Java has, each as the names of its parameters' types."""

    name: str
    overloads: tuple[str, ...]
    implementation: Callable[..., Any]


class JavaObject(Opaque):
    """A method gives an `Operation`, which is one step; or a generator, which takes its own; or its result.

    `constructors` are the overloads of `__init__`. `holds` is the type that an overload calls `own`.
    """

    __slots__ = ()

    package: ClassVar[str] = CONCURRENT
    constructors: ClassVar[tuple[str, ...]] = ()
    holds: ClassVar[str] = "any"
    methods: ClassVar[dict[str, Method]] = {}

    def __init_subclass__(cls) -> None:
        declared = (method for each in vars(cls).values() for method in getattr(each, "java_methods", ()))
        cls.methods = cls.methods | {method.name.lower(): method for method in declared}

    @classmethod
    def java_name(cls) -> str:
        return f"{cls.package}.{cls.title}"

    def lacks(self, name: str, given: Given) -> CfmlError:
        """The error for a method that is not declared here."""
        known = ", ".join(sorted(method.name for method in self.methods.values()))
        hint = f"{say('hint.java.methods', methods=known)} {say('hint.use-lucee')}"
        return Refusal(f"The method {name}() of {self.java_name()} is not supported.", hint=hint)


def method(names: str, *overloads: str) -> Callable[[Implementation], Implementation]:
    """Declares one method under each of `names`. It is called with the thread, and then its arguments."""

    def declare(implementation: Implementation) -> Implementation:
        methods = [Method(name, overloads or ("",), implementation) for name in names.split()]
        implementation.java_methods = methods  # type: ignore[attr-defined]
        return implementation

    return declare


def java_error(name: str, message: str | None = None) -> CfmlError:
    """An exception with no message of its own shows its class."""
    return CfmlError(name if message is None else message, name)


def illegal_argument(message: str | None = None) -> CfmlError:
    return java_error("java.lang.IllegalArgumentException", message)


def not_null(value: Value) -> Value:
    if value is None:
        raise java_error("java.lang.NullPointerException", "")
    return value


def equals(first: Value, second: Value) -> bool:
    """Java's equality, in which case matters and 1 is not "1"."""
    if is_number(first) and is_number(second):
        return bool(first == second)
    return first is second or (is_simple(first) and type(first) is type(second) and first == second)


def _cast(kind: str, value: Value) -> Value:
    if kind == "any":
        return value
    if kind == "array":
        return value if isinstance(value, Array) else _UNFIT
    if kind == "unit":
        return value if isinstance(value, JavaObject) and value.title == "TimeUnit" and value.data else _UNFIT
    if kind == "text":
        return value if isinstance(value, str) else _UNFIT
    if kind == "boolean" and isinstance(value, str) and parse_boolean_word(value) is not None:
        return to_boolean(value)
    number = parse_number(value) if isinstance(value, str) else value
    if not isinstance(number, float | int):
        return _UNFIT
    if kind == "long":
        return int(max(-(2**63), min(2**63 - 1, number))) if number == number else 0
    return bool(number) if kind == "boolean" else to_int(number)


def fit(owner: type[JavaObject], overloads: tuple[str, ...], given: Given) -> list[Value] | None:
    """The arguments, cast for the first overload that takes them."""
    for overload in overloads:
        kinds = overload.replace("own", owner.holds).split()
        if len(kinds) == len(given):
            cast = list(map(_cast, kinds, given))
            if not any(each is _UNFIT for each in cast):
                return cast
    return None


def no_match(what: str, name: str, given: Given) -> CfmlError:
    types = ", ".join("numeric" if is_number(each) else type_name(each).lower() for each in given)
    return CfmlError(f"No matching {what} for {name}({types}) found.", NO_SUCH_METHOD)
