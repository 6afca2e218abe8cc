"""java.util.Optional."""

from __future__ import annotations

from cfkernel.library.java.carriers import call_back
from cfkernel.library.java.methods import JavaObject, Statics, java_error, java_text, method, not_null, unsupported_here
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.values.casts import is_simple
from cfkernel.values.containers import Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import NO_SUCH_ELEMENT
from cfkernel.values.functions import Steps


class Optional(JavaObject):
    __slots__ = ()

    package, title = "java.util", "Optional"
    lists_all_supertypes = True
    present = method("isPresent")(lambda self, thread: self.value is not None)
    absent = method("isEmpty")(lambda self, thread: self.value is None)
    otherwise = method("orElse", "any")(lambda self, thread, other: other if self.value is None else self.value)
    # Java lets an instance call the static methods too.
    of = method("of", "any", reads=Reads.TYPE)(lambda self, thread, value: holding(not_null(value)))
    of_any = method("ofNullable", "any", reads=Reads.TYPE)(lambda self, thread, value: holding(value))
    empty = method("empty")(lambda self, thread: holding(None))

    @property
    def value(self) -> Value:
        return self.data.get("value")

    @method("toString")
    def describe(self, thread: Thread) -> str:
        if not (self.value is None or is_simple(self.value)):
            raise unsupported_here(Words("feature.java.optional-text"))
        return "Optional.empty" if self.value is None else f"Optional[{java_text(self.value)}]"

    @method("get orElseThrow")
    def read(self, thread: Thread) -> Value:
        if self.value is None:
            raise java_error(NO_SUCH_ELEMENT, "No value present")
        return self.value

    @method("ifPresent", "Consumer")
    def if_present(self, thread: Thread, action: Value) -> Steps | None:
        return None if self.value is None else call_back(thread, action, "Consumer", self.value)

    @method("map", "Function")
    def mapped(self, thread: Thread, function: Value) -> Steps:
        result = None
        if self.value is not None:
            result = yield from call_back(thread, function, "Function", self.value)
        return holding(result)


def holding(value: Value) -> Optional:
    made = Optional()
    made.data["value"] = value
    return made


class Optionals(Statics):
    __slots__ = ()

    package, title = "java.util", "Optional"
    of, of_any, empty = Optional.of, Optional.of_any, Optional.empty


OFFERED = (Optionals,)
