"""The rules of a check. Teachers store these lines, so an option's meaning never changes."""

from __future__ import annotations

import argparse
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from cfkernel.analysis.findings import KINDS
from cfkernel.messages import say
from cfkernel.messages.parsers import Later
from cfkernel.server.addresses import FORM
from cfkernel.session.magic_lines import CHECK, MagicParser, count

DEFAULT_STATES = 50_000
_MOST_BESIDE_SHOWN = 200
# 5 is not shown by 25, 2.5, 5.5 or -5, but it is by RM5 and by 5.00.
_WHOLE = (
    r"(?<!\d)(?<![^\W\d](?=[^\W\d]))(?<!\d\.(?=\d))(?<!(?<!\w)-(?=\d))"
    r"{}(?!\d|(?<=[^\W\d])[^\W\d]|(?<=\d)\.\d*[1-9])"
)


def exercise_id(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", text):
        raise argparse.ArgumentTypeError(say("rules.id", text=repr(text)))
    return text.lower()


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(say("rules.pattern", error=error)) from None
    return text


class Variation(NamedTuple):
    """A value of the example, and what may stand for it: one of `choices`, or a number between two."""

    old: str
    choices: tuple[str, ...]
    numbers: tuple[int, int] | None


def _variation(text: str) -> Variation:
    old, _, new = (part.strip() for part in text.partition("="))
    ends = re.fullmatch(r"(-?[0-9]{1,15})\s*\.\.\s*(-?[0-9]{1,15})", new)
    if not old or not new or (ends and int(ends[1]) > int(ends[2])):
        raise argparse.ArgumentTypeError(say("rules.vary.form", text=text))
    if ends:
        return Variation(old, (), (int(ends[1]), int(ends[2])))
    return Variation(old, tuple(choice.strip() for choice in new.split("|")), None)


CFGIVEN = MagicParser("%%cfgiven", Later("help.cfgiven"))
CFGIVEN.add_argument("name", type=exercise_id, metavar="NAME")

CFCHECK = MagicParser(CHECK, Later("help.cfcheck"), escapes=False)
_add = CFCHECK.add_argument
_add("id", type=exercise_id, metavar="ID")
_add("--output", dest="outputs", action="append", default=[], metavar="TEXT", help=Later("help.cfcheck.output"))
_add("--sometimes", action="append", default=[], metavar="TEXT", help=Later("help.cfcheck.sometimes"))
_add("--matches", type=_pattern, metavar="REGEX", help=Later("help.cfcheck.matches"))
_add("--shows", action="append", default=[], metavar="TEXT", help=Later("help.cfcheck.shows"))
_add("--with", dest="set_up", type=exercise_id, metavar="NAME", help=Later("help.cfcheck.with"))
_add("--vary", action="append", default=[], type=_variation, metavar="OLD=NEW", help=Later("help.cfcheck.vary"))
_add("--calls", action="append", default=[], metavar="NAME=N", help=Later("help.cfcheck.calls"))
_add("--together", action="append", default=[], metavar="NAME=N", help=Later("help.cfcheck.together"))
_add("--crowd", action="append", default=[], metavar="NAME=N", help=Later("help.cfcheck.crowd"))
_add("--given", metavar="CODE", help=Later("help.cfcheck.given"))
_add("--page", metavar="CODE", help=Later("help.cfcheck.page"))
_add("--then", metavar="CODE", help=Later("help.cfcheck.then"))
_add("--concurrent", type=count, metavar="N", help=Later("help.cfcheck.concurrent"))
_add("--within", type=count, metavar="MS", help=Later("help.cfcheck.within"))
_add("--at-least", type=count, metavar="MS", help=Later("help.cfcheck.at-least"))
_add("--work", type=count, metavar="MS", help=Later("help.cfcheck.work"))
_add("--results", type=count, metavar="N", help=Later("help.cfcheck.results"))
_add("--no-delays", action="store_true", help=Later("help.cfcheck.no-delays"))
_add(
    "--allow", action="append", default=[], choices=(*KINDS, "error"), metavar="KIND", help=Later("help.cfcheck.allow")
)
_add("--requests", type=count, metavar="N", help=Later("help.cfcheck.requests"))
_add("--request", dest="pages", action="append", default=[], metavar=FORM, help=Later("help.cfcheck.request"))
_add("--java", type=int, default=21, metavar="N", help=Later("help.cfcheck.java"))
_add(
    "--states",
    type=count,
    default=DEFAULT_STATES,
    metavar="N",
    help=Later("help.cfcheck.states", default=DEFAULT_STATES),
)
_add("--hint", default="", metavar="TEXT", help=Later("help.cfcheck.hint"))
_add("--hint-ms", default="", metavar="TEXT", help=Later("help.cfcheck.hint-ms"))


@dataclass(frozen=True, slots=True)
class Rules:
    id: str
    outputs: list[str]
    sometimes: list[str]
    matches: str | None
    shows: list[str]
    set_up: str | None
    vary: list[Variation]
    calls: list[str]
    together: list[str]
    crowd: list[str]
    given: str | None
    page: str | None
    then: str | None
    concurrent: int | None
    within: int | None
    at_least: int | None
    work: int | None
    results: int | None
    no_delays: bool
    allow: list[str]
    requests: int | None
    pages: list[str]
    java: int
    states: int
    hint: str
    hint_ms: str

    @classmethod
    def parse(cls, line: str) -> Rules:
        """The line may start with `%cfcheck`."""
        return cls.of(CFCHECK.read(line.strip().removeprefix(CHECK)))

    @classmethod
    def of(cls, args: argparse.Namespace) -> Rules:
        outputs, sometimes, shows = (
            [" ".join(text.split()) for text in texts] for texts in (args.outputs, args.sometimes, args.shows)
        )
        accepted = list(dict.fromkeys(outputs + sometimes))
        return replace(cls(**vars(args)), outputs=accepted, sometimes=sometimes, shows=shows)

    def not_shown(self, output: str) -> list[str]:
        """An output that lists every possible answer shows none."""
        if len(output) > sum(map(len, self.shows)) + _MOST_BESIDE_SHOWN:
            return self.shows
        return [text for text in self.shows if not re.search(_WHOLE.format(re.escape(text)), output, re.IGNORECASE)]

    def accepts(self, output: str) -> bool:
        if self.matches is None:
            return not self.outputs or output in self.outputs
        return output in self.outputs or re.fullmatch(self.matches, output) is not None

    def allows(self, kind: str) -> bool:
        return kind in self.allow or (kind == "lock-order" and "deadlock" in self.allow)

    def hint_in(self, language: str) -> str:
        return (self.hint_ms if language == "ms" else "") or self.hint or self.hint_ms
