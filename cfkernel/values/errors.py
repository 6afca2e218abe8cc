"""What CFML code can throw, and what ends it without being caught."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Self

from cfkernel.messages import Words, english, say
from cfkernel.syntax.source import ParseError, Position
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.fields import FIXED

JAVA_EXCEPTION = "java.lang.Exception"
JAVA_RUNTIME_EXCEPTION = "java.lang.RuntimeException"
ARITHMETIC = "java.lang.ArithmeticException"
INTERRUPTED = "java.lang.InterruptedException"
ILLEGAL_ARGUMENT = "java.lang.IllegalArgumentException"
NO_SUCH_ELEMENT = "java.util.NoSuchElementException"
NO_SUCH_METHOD = "java.lang.NoSuchMethodException"
NULL_POINTER = "java.lang.NullPointerException"
NUMBER_FORMAT = "java.lang.NumberFormatException"
OUT_OF_BOUNDS = "java.lang.IndexOutOfBoundsException"
OUT_OF_ARRAY_BOUNDS = "java.lang.ArrayIndexOutOfBoundsException"
OUT_OF_STRING_BOUNDS = "java.lang.StringIndexOutOfBoundsException"
# How the names of the other exceptions start that are no RuntimeException.
_CHECKED = (
    *("java.io.", "java.net.", "java.lang.nosuchmethod"),
    *("java.util.concurrent.timeout", "java.util.concurrent.brokenbarrier"),
)


class Unwind(Exception):  # noqa: N818
    """Leaves CFML code early. `finally` bodies run on the way, and locks are released."""


class Abort(Unwind):
    """`abort`: ends the page or thread without an error."""


class Exit(Abort):
    """`exit`: ends an included template, or else as `abort`."""


class ForcedStop(Unwind):
    """`terminate` on Java 17, which `catch` cannot stop."""


class CfmlError(Unwind):
    """An error with Lucee's type and message. `hint` is our own advice, which CFML code never sees.

    A message of our own is `Words`: people see it in their language, and CFML always reads it in English.
    """

    catchable = True
    # The fields that only people read. All the others are state.
    FOR_PEOPLE = ("hint", "shown_message", "thread")

    def __init__(
        self, message: str | Words, type: str = "expression", *, detail: str = "", hint: str | Words = ""
    ) -> None:
        self.message, self.shown_message = english(message), str(message)
        super().__init__(self.message)
        self.type = type
        self.detail = detail
        self.hint = str(hint)
        self.position: Position | None = None
        self.thread: str | None = None
        self.fields: dict[str, Value] = {}
        self._caught: Caught | None = None

    @classmethod
    def worded(cls, key: str, type: str, /, *, hint: str = "", **args: object) -> Self:
        return cls(Words(key, **args), type, hint=hint)

    def matches(self, wanted: str) -> bool:
        """Whether `catch (wanted e)` takes it, other than as `any`."""
        wanted, own = wanted.lower(), self.type.lower()
        if not own.startswith("java."):
            return own == wanted or own.startswith(wanted + ".")
        checked = self.type in (INTERRUPTED, JAVA_EXCEPTION) or own.startswith(_CHECKED)
        parents = [JAVA_EXCEPTION, "java.lang.Throwable"] + ([] if checked else [JAVA_RUNTIME_EXCEPTION])
        return wanted == own or wanted in map(str.lower, parents)

    def as_struct(self) -> Caught:
        if self._caught is None:
            self._caught = Caught(self)
        return self._caught

    def twin(self, caught: Caught) -> CfmlError:
        """The same error for a copy of the notebook's state, in which `caught` is its struct."""
        twin = type(self).__new__(type(self))
        twin.__dict__.update(self.__dict__, _caught=caught)
        return twin


class Refusal(CfmlError):  # noqa: N818
    """Something that Lucee would do and we cannot. It stops the whole run: caught, it would teach a false result."""

    catchable = False

    def __init__(self, message: str | Words, type: str = "unsupported", *, hint: str | Words = "") -> None:
        super().__init__(message, type, hint=hint)


class RequestTimeout(CfmlError):  # noqa: N818
    """The request timeout has run out. Lucee lets no `catch` take this."""

    catchable = False

    def __init__(self, microseconds: int, hint: str) -> None:
        # verbatim: Lucee's message.
        message = f"The request has run into a timeout (timeout: {microseconds // 10**6} seconds) and has been stopped."
        super().__init__(message, hint=hint)


class Caught(Struct):
    """An error as CFML code sees it, in `cfcatch` or in a thread's `error`."""

    __slots__ = {"error": FIXED}

    def __init__(self, error: CfmlError) -> None:
        at = error.position
        places = [Struct([("template", at.source.name), ("line", float(at.code_line)), ("column", 0.0)])] if at else []
        fields = {
            "Message": error.message,
            "Detail": error.detail,
            "type": error.type,
            "ErrorCode": "0",
            "ExtendedInfo": "",
            "Extended_Info": "",
            "additional": Struct(),
            "TagContext": Array(list(places)),
            "StackTrace": f"{error.type}: {error.message}",
        }
        super().__init__((fields | error.fields).items())
        self.error = error

    def missing(self, key: str) -> str:
        return f"key [{key}] doesn't exist in the catch block"


def template_error(fault: ParseError) -> CfmlError:
    error = CfmlError(fault.words, "template", hint=fault.hint)
    error.position = fault.position
    return error


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A hint that names the nearest of `known`, or nothing when none is near."""
    by_lower = {candidate.lower(): candidate for candidate in known}
    by_lower.pop(name.lower(), None)
    near = difflib.get_close_matches(name.lower(), by_lower, n=1, cutoff=0.7)
    return say("hint.meant", name=by_lower[near[0]]) if near else ""
