"""How a simulated Java class declares its methods, and how a call finds one of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias, TypeVar

from cfkernel.library.checks import joined
from cfkernel.messages import Words, say
from cfkernel.runtime.reach import Look, has_text
from cfkernel.values.casts import (
    is_number,
    is_simple,
    parse_boolean_word,
    parse_number,
    to_boolean,
    to_int,
    to_string,
    type_name,
)
from cfkernel.values.components import Component
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.effects import Audit, Changes, Effect, Reads
from cfkernel.values.errors import ILLEGAL_ARGUMENT, NO_SUCH_METHOD, NULL_POINTER, CfmlError, Refusal
from cfkernel.values.functions import Function
from cfkernel.values.opaque import Opaque
from cfkernel.values.precision import Precise

Given: TypeAlias = Sequence[Value]
RunsOut: TypeAlias = Literal["never", "quietly", "by error"]
Implementation = TypeVar("Implementation", bound=Callable[..., Any])

CONCURRENT = "java.util.concurrent"
# The interfaces that Lucee takes a component for, with the package and the method of each.
INTERFACES = {
    "Runnable": ("java.lang", "run"),
    "Callable": (CONCURRENT, "call"),
    "Supplier": ("java.util.function", "get"),
    **dict.fromkeys(("Function", "BiFunction"), ("java.util.function", "apply")),
    **dict.fromkeys(("Consumer", "BiConsumer"), ("java.util.function", "accept")),
}
_UNFIT = object()
_DEEPEST_TEXT = 50
_CAST_READS = {"string": Reads.TEXT, "printed": Reads.DEEP} | dict.fromkeys(("items", "pairs", "set"), Reads.ITEMS)
_LARGEST_LONG_LITERAL = 20


class Method(NamedTuple):
    """`overloads` are all that Java has, each as the names of its parameters' types. `effect` is on its owner."""

    effect: Effect
    overloads: tuple[str, ...]
    implementation: Callable[..., Any]
    waits: bool = False
    runs_out: RunsOut = "never"
    static: bool = False

    @property
    def name(self) -> str:
        return self.effect.name


class JavaType:
    """A method gives an `Operation`, which is one step; or a generator, which takes its own; or its result.

    `constructors` are the overloads of `__init__`. `holds` is the type that an overload calls `own`.
    `supertypes` are the classes and interfaces that it is an instance of. An overload names one without its package.
    """

    __slots__ = ()

    title: ClassVar[str]
    package: ClassVar[str] = CONCURRENT
    constructors: ClassVar[tuple[str, ...]] = ()
    holds: ClassVar[str] = "any"
    supertypes: ClassVar[tuple[str, ...]] = ()
    lists_all_supertypes: ClassVar[bool] = False
    methods: ClassVar[dict[str, Method]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        declared = (method for each in vars(cls).values() for method in getattr(each, "java_methods", ()))
        cls.methods = cls.methods | {method.name.lower(): method for method in declared}

    @classmethod
    def java_name(cls) -> str:
        return f"{cls.package}.{cls.title}"

    def class_names(self) -> tuple[str, ...]:
        """Its own comes first."""
        return (self.java_name(), *self.supertypes)

    @property
    def hashes_by_identity(self) -> bool:
        return isinstance(self, Opaque) and not (has_text(self) or self.passes_for_struct or self.as_array())

    def stand_in(self) -> JavaType:
        """The object that answers its calls."""
        return self

    def lacks(self, name: str, given: Given) -> CfmlError:
        """The error for a method that is not declared here."""
        known = ", ".join(sorted(method.name for method in self.methods.values()))
        hint = f"{say('hint.java.methods', methods=known)} {say('hint.use-lucee')}"
        return Refusal(Words("refusal.java.method", name=name, title=self.java_name()), hint=hint)


class JavaObject(JavaType, Opaque):
    __slots__ = ()


class Statics(JavaObject):
    """A class that is used without an instance."""

    __slots__ = ()

    constants: ClassVar[dict[str, Value]] = {}
    fits = ("struct",)

    def get(self, key: str) -> Value:
        if key.upper() not in self.constants:
            raise Refusal(Words("refusal.java.field", name=key, title=self.java_name()), hint=say("hint.use-lucee"))
        return self.constants[key.upper()]


def method(
    names: str,
    *overloads: str,
    reads: Reads = Reads.ITEMS,
    changes: Changes = Changes.NOTHING,
    lucee: tuple[Audit, ...] = (),
    waits: bool = False,
    runs_out: RunsOut = "never",
    static: bool = False,
) -> Callable[[Implementation], Implementation]:
    """Declares one method under each of `names`. It is called with the thread, and then its arguments.

    `waits`: it lets time pass. `runs_out`, in a class for threads: how it ends once there is nothing left to take.
    One that is `static` may get None for its owner. The rest make its `Effect`, which matters for a class with
    `Contents`. With `DEEP` it also reads all that its arguments lead to, in the step in which they are cast.
    """

    def declare(implementation: Implementation) -> Implementation:
        effects = (Effect(name, reads, changes, lucee=lucee) for name in names.split())
        methods = [Method(each, overloads or ("",), implementation, waits, runs_out, static) for each in effects]
        implementation.java_methods = methods  # type: ignore[attr-defined]
        return implementation

    return declare


def table(reads: Reads = Reads.ITEMS, /, **functions: tuple[Any, ...]) -> Callable[[], None]:
    """Declares methods that need only their arguments, each as `name=(function, overload, ...)`."""

    def without_context(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda owner, thread, *arguments: function(*arguments)

    def holder() -> None: ...

    methods = [
        Method(Effect(name, reads), tuple(rest), without_context(first)) for name, (first, *rest) in functions.items()
    ]
    holder.java_methods = methods  # type: ignore[attr-defined]
    return holder


def as_number(whole: int) -> float:
    """A `long` keeps all its digits."""
    return float(whole) if abs(whole) <= 2**53 else Precise(whole)


def as_long(whole: int) -> float:
    """A number that Java is sure to write with no ".0"."""
    return Precise(whole) if is_double(float(whole)) else float(whole)


def is_double(value: Value) -> bool:
    """Lucee keeps a typed 0 to 20 as a `Long`, and nearly any other number as a `Double`. We go by the value alone."""
    return type(value) is float and not (value.is_integer() and 0 <= value <= _LARGEST_LONG_LITERAL)


def java_text(value: Value, inside: tuple[Value, ...] = ()) -> str:
    """What Java's `String.valueOf` gives."""
    if any(value is each for each in inside) or len(inside) > _DEEPEST_TEXT:
        return "(this Collection)"
    if isinstance(value, Array):
        return f"[{joined((java_text(each, (*inside, value)) for each in value.items), ', ')}]"
    if isinstance(value, Struct) and not isinstance(value, Opaque):
        return f"{{{joined((f'{key}={java_text(each, (*inside, value))}' for key, each in value.items()), ', ')}}}"
    if is_double(value):
        return double_text(value)
    return "null" if value is None else to_string(value)


def double_text(number: float) -> str:
    if not math.isfinite(number):
        return repr(number).replace("inf", "Infinity").replace("nan", "NaN")
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(number)
    digits, _, exponent = f"{Decimal(repr(number)).normalize():E}".partition("E")
    return f"{digits}{'' if '.' in digits else '.0'}E{int(exponent)}"


def java_error(name: str, message: str | Words | None = None) -> CfmlError:
    """An exception with no message of its own shows its class."""
    return CfmlError(name if message is None else message, name)


def illegal_argument(message: str | Words | None = None) -> CfmlError:
    return java_error(ILLEGAL_ARGUMENT, message)


def not_null(value: Value) -> Value:
    if value is None:
        raise java_error(NULL_POINTER, "")
    return value


def equals(first: Value, second: Value) -> bool:
    """Java's equality, in which case matters and 1 is not "1"."""
    if is_number(first) and is_number(second):
        return bool(first == second)
    return first is second or (is_simple(first) and type(first) is type(second) and first == second)


def is_a(value: Value, kind: str) -> bool:
    """`kind` is a class or an interface, without its package."""
    return isinstance(value, JavaType) and any(name.endswith(f".{kind}") for name in value.class_names())


def _cast(kind: str, value: Value) -> Value:
    if kind == "any":
        return value
    if kind[0].isupper():
        return value if is_a(value, kind) or (kind in INTERFACES and isinstance(value, Component)) else _UNFIT
    if kind == "printed":
        return java_text(value)
    if kind == "set":
        return sorted(value.data) if isinstance(value, Opaque) and value.as_array() is not None else None
    if kind == "array":
        return value if isinstance(value, Array) else _UNFIT
    if kind == "items":
        items = value.as_array() if isinstance(value, Opaque) else value
        return list(items.items) if isinstance(items, Array) else _UNFIT
    if kind == "pairs":
        return value.items() if isinstance(value, Struct) and not isinstance(value, Opaque) else _UNFIT
    if kind == "string":
        return to_string(value) if is_simple(value) or isinstance(value, Opaque) else _UNFIT
    if kind == "char":
        return value if isinstance(value, str) and len(value) == 1 else _UNFIT
    if kind == "unit":
        return value if isinstance(value, JavaObject) and value.title == "TimeUnit" and value.data else _UNFIT
    if kind == "text":
        return value if isinstance(value, str) else _UNFIT
    if kind == "boolean" and isinstance(value, str) and parse_boolean_word(value) is not None:
        return to_boolean(value)
    number = parse_number(value) if isinstance(value, str) else value
    if not isinstance(number, float | int):
        return _UNFIT
    if kind == "double":
        return float(number)
    if kind == "long":
        number = int(number.digits) if isinstance(number, Precise) else number
        return int(max(-(2**63), min(2**63 - 1, number))) if number == number else 0
    return bool(number) if kind == "boolean" else to_int(number)


_SIMPLE = frozenset((str, float, bool))


def fit(owner: type[JavaType], overloads: tuple[str, ...], given: Given) -> list[Value] | None:
    """The arguments, cast for the first overload that takes them."""
    for overload in overloads:
        kinds = overload.replace("own", owner.holds).split()
        if len(kinds) == len(given):
            cast = list(map(_cast, kinds, given))
            if not (cast and any(each is _UNFIT for each in cast)):
                return cast
    return None


def looks_to_fit(effect: Effect, overloads: tuple[str, ...], given: Given) -> list[Look]:
    """What any overload of that many arguments would read of them."""
    if _SIMPLE.issuperset(map(type, given)):
        return []
    kinds = [each for each in map(str.split, overloads) if len(each) == len(given)]
    least = Reads.DEEP if effect.reads is Reads.DEEP else Reads.TYPE
    return [
        (value, effect.reading(max(least, *(_CAST_READS.get(each[place], Reads.TYPE) for each in kinds))))
        for place, value in enumerate(given)
        if kinds and isinstance(value, Array | Struct)
    ]


def copies_a_collection(overloads: tuple[str, ...], given: Given) -> bool:
    kinds = (each for each in map(str.split, overloads) if len(each) == len(given))
    return any(
        kind in ("items", "pairs") and isinstance(value, Array | Struct)
        for each in kinds
        for kind, value in zip(each, given, strict=True)
    )


def no_match(what: str, name: str, given: Given) -> CfmlError:
    types = ", ".join("numeric" if is_number(each) else type_name(each).lower() for each in given)
    hint = say("hint.java.function") if any(isinstance(each, Function) for each in given) else ""
    # verbatim: Lucee's message.
    return CfmlError(f"No matching {what} for {name}({types}) found.", NO_SUCH_METHOD, hint=hint)


def no_static_match(name: str, given: Given) -> CfmlError:
    """Lucee trips over the method that it did not find."""
    error = no_match("method", name, given)
    return CfmlError(error.message, NULL_POINTER, hint=error.hint)


def unsupported_here(what: Words) -> Refusal:
    return Refusal(Words("refusal.unsupported", what=what), hint=say("hint.use-lucee"))
