"""Pattern and Matcher."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from cfkernel.library.java.contents import SLOTS, Contents
from cfkernel.library.java.methods import JavaObject, Statics, java_error, method, table
from cfkernel.library.text import java_strings
from cfkernel.library.text._patterns import java_pattern, matches
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.values.containers import Value
from cfkernel.values.effects import Changes
from cfkernel.values.errors import ILLEGAL_ARGUMENT, OUT_OF_BOUNDS, Refusal
from cfkernel.values.opaque import Unguarded
from cfkernel.values.text import fused, units

_FLAGS = {"CASE_INSENSITIVE": (2, "i"), "COMMENTS": (4, "x"), "MULTILINE": (8, "m"), "DOTALL": (32, "s")}


def _with_its_pattern(name: str, function: Callable[..., Value]) -> Value:
    return method(name, "string")(lambda self, thread, new: function(self.data["text"], self.data["regex"], new))


class Matcher(Contents, JavaObject, Unguarded):
    """`spans` are those of the latest match's groups, and `at` is where the next search starts."""

    __slots__ = SLOTS

    package, title = "java.util.regex", "Matcher"

    def on_show(self) -> dict[str, Value]:
        return {"class": self.title, "regex": self.data["regex"], "at": self.data["at"]}

    def _search(self, regex: str, start: int) -> bool:
        text = self.data["text"]
        found = next(matches(java_pattern(regex), text, start), None) if start <= len(text) else None
        self.data["spans"] = () if found is None else tuple(map(found.span, range(len(found.groups()) + 1)))
        if found is not None:
            self.data["at"] = float(found.end() + (not found[0]))
        return found is not None

    def _span(self, group: int | str) -> tuple[int, int]:
        spans: tuple[tuple[int, int], ...] = self.data["spans"]
        if not spans:
            raise java_error("java.lang.IllegalStateException", "No match found")
        number = group if isinstance(group, int) else java_pattern(self.data["regex"]).groupindex.get(group)
        if number is None:
            raise java_error(ILLEGAL_ARGUMENT, f"No group with name <{group}>")
        if not 0 <= number < len(spans):
            raise java_error(OUT_OF_BOUNDS, f"No group {number}")
        return spans[number]

    def _position(self, place: int) -> int:
        return -1 if place < 0 else len(units(self.data["text"][:place]))

    @method("reset", "", "string", changes=Changes.ALL)
    def reset(self, thread: Thread, text: str | None = None) -> Value:
        self.data.update(text=self.data["text"] if text is None else fused(text), at=0.0, spans=())
        return self

    @method("find", "", "int", changes=Changes.ALL)
    def find(self, thread: Thread, start: int | None = None) -> bool:
        if start is not None and not 0 <= start <= len(self.data["text"]):
            raise java_error(OUT_OF_BOUNDS, "Illegal start index")
        return self._search(self.data["regex"], int(self.data["at"]) if start is None else start)

    @method("matches", changes=Changes.ALL)
    def matches_all(self, thread: Thread) -> bool:
        return self._search(rf"\A(?:{self.data['regex']})\z", 0)

    @method("lookingAt", changes=Changes.ALL)
    def looking_at(self, thread: Thread) -> bool:
        return self._search(rf"\A(?:{self.data['regex']})", 0)

    @method("group", "", "int", "text")
    def group(self, thread: Thread, group: int | str = 0) -> Value:
        start, end = self._span(group)
        return None if start < 0 else self.data["text"][start:end]

    begins = method("start", "", "int", "text")(lambda self, thread, group=0: self._position(self._span(group)[0]))
    ends = method("end", "", "int", "text")(lambda self, thread, group=0: self._position(self._span(group)[1]))
    group_count = method("groupCount")(lambda self, thread: java_pattern(self.data["regex"]).groups)
    replace_all = _with_its_pattern("replaceAll", java_strings.replace_all)
    replace_first = _with_its_pattern("replaceFirst", java_strings.replace_first)


class Pattern(Statics):
    __slots__ = ()

    package, title = "java.util.regex", "Pattern"
    constants: ClassVar[dict[str, Value]] = {name: float(bit) for name, (bit, _) in _FLAGS.items()}
    plain = table(
        matches=(lambda regex, text: java_strings.matches_regex(text, regex), "string string"),
        quote=(lambda text: r"\Q" + text.replace(r"\E", r"\E\\E\Q") + r"\E", "string"),
    )

    @method("compile", "string", "string int")
    def compile(self, thread: Thread, regex: str, flags: int = 0) -> Value:
        if flags & ~sum(bit for bit, _ in _FLAGS.values()):
            raise Refusal(Words("refusal.java.pattern-flags", flags=flags), hint=say("hint.use-lucee"))
        letters = "".join(letter for bit, letter in _FLAGS.values() if flags & bit)
        compiled = CompiledPattern()
        compiled.data.update(pattern=regex, regex=f"(?{letters}){regex}" if letters else regex)
        java_pattern(compiled.data["regex"])
        return compiled


class CompiledPattern(Pattern):
    __slots__ = ()

    pattern = method("pattern toString")(lambda self, thread: self.data["pattern"])

    @method("matcher", "string")
    def matcher(self, thread: Thread, text: str) -> Value:
        made = Matcher.made_by(thread)
        made.data["regex"] = self.data["regex"]
        return made.reset(thread, text)

    @method("split", "string", "string int")
    def split(self, thread: Thread, text: str, limit: int = 0) -> Value:
        return java_strings.split(text, self.data["regex"], limit)


OFFERED = (Pattern,)
