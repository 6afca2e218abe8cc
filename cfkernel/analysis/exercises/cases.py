"""The inputs that an answer is judged on: the teacher's example, and then others that the answer cannot foresee."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from random import Random
from typing import Any

from cfkernel.analysis.exercises.rules import Rules, Variation
from cfkernel.machine.host import Host
from cfkernel.messages import say
from cfkernel.session import Mock, Options, Session, UsageError
from cfkernel.syntax import clean

_FEWEST_FURTHER = 2
_TRIES_TO_DIFFER = 20
_TEXTS, _LISTS = ("given", "page", "then"), ("pages",)
_WANTED = ("outputs", "sometimes", "shows", "calls", "together", "crowd")


@dataclass(frozen=True, slots=True)
class Case:
    """All that the teacher gives. `changes` has what stands for each value of the example."""

    rules: Rules
    set_up: str | None
    mocks: Sequence[Mock]
    components: Mapping[str, str]
    sql: Sequence[str]
    changes: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def example(
        cls,
        rules: Rules,
        mocks: Iterable[Mock],
        components: Mapping[str, str],
        given: Mapping[str, str],
        sql: Iterable[str],
    ) -> Case:
        set_ups = {name.lower(): text for name, text in given.items()}
        if rules.set_up is not None and rules.set_up not in set_ups:
            raise UsageError(say("check.no-given", name=rules.set_up))
        return cls(rules, set_ups.get(rules.set_up or ""), list(mocks), components, list(sql))

    def rewritten(self, rewrite: Callable[[str], str]) -> Case:
        rules = self.rules
        texts = {name: text and rewrite(text) for name in _TEXTS for text in [getattr(rules, name)]}
        lists = {name: [*map(rewrite, getattr(rules, name))] for name in (*_LISTS, *_WANTED)}
        return Case(
            replace(rules, **texts, **lists),  # type: ignore[arg-type]
            self.set_up and rewrite(self.set_up),
            [_rewritten(mock, rewrite) for mock in self.mocks],
            {name: rewrite(text) for name, text in self.components.items()},
            [*map(rewrite, self.sql)],
        )


def _rewritten(mock: Mock, rewrite: Callable[[str], str]) -> Mock:
    """A number that the teacher left at its default is no value of the example."""
    numbers: dict[str, Any] = {
        each.name: int(text) if (text := rewrite(str(value))).isdecimal() else value
        for each in fields(Mock)
        if isinstance(value := getattr(mock, each.name), int) and value != each.default
    }
    return replace(mock, url=rewrite(mock.url), body=rewrite(mock.body), **numbers)


def cases(example: Case, answer: str, host: Host | None) -> Iterator[Case]:
    """The answer's text seeds the draw: a verdict repeats, and an answer that is fitted to it gets other values."""
    variations = example.rules.vary
    if not variations:
        yield example
        return
    pattern = _any_of([each.old for each in variations])
    _check_all_occur(example, pattern)
    yield _computed(example, host)
    for changes in _draws(variations, Random(" ".join(clean(answer).split()))):
        case = example.rewritten(lambda text: pattern.sub(lambda found: changes[found[0]], text))  # noqa: B023
        yield replace(_computed(case, host), changes=changes)


def _any_of(values: list[str]) -> re.Pattern[str]:
    """5 is no part of 25, of 2.5 or of 5.25."""

    def whole(value: str) -> str:
        before = r"(?<!\w)(?<!\d\.)" if value[0].isdigit() else r"(?<!\w)" * bool(re.match(r"\w", value))
        after = r"(?!\w|\.\d)" if value[-1].isdigit() else r"(?!\w)" * bool(re.match(r"\w", value[-1]))
        return before + re.escape(value) + after

    return re.compile("|".join(map(whole, sorted(values, key=len, reverse=True))))


def _check_all_occur(example: Case, pattern: re.Pattern[str]) -> None:
    met: set[str] = set()

    def note(text: str) -> str:
        met.update(pattern.findall(text))
        return text

    inputs = replace(example, rules=replace(example.rules, **{name: [] for name in _WANTED}))  # type: ignore[arg-type]
    inputs.rewritten(note)
    for each in example.rules.vary:
        if each.old not in met:
            raise UsageError(say("rules.vary.unused", value=each.old))


def _draws(variations: Sequence[Variation], random: Random) -> Iterator[dict[str, str]]:
    """Lists of choices go in step. Numbers differ from each other and from the example's, where there is room."""
    taken = {each.old for each in variations}
    for turn in range(max(_FEWEST_FURTHER, *(len(each.choices) for each in variations))):
        changes = {}
        for each in variations:
            if each.numbers is None:
                changes[each.old] = each.choices[turn % len(each.choices)]
                continue
            drawn = [str(random.randint(*each.numbers)) for _ in range(_TRIES_TO_DIFFER)]
            changes[each.old] = next((number for number in drawn if number not in taken), drawn[0])
            taken.add(changes[each.old])
        yield changes


def _computed(case: Case, host: Host | None) -> Case:
    def value(text: str) -> str:
        if "#" not in text:
            return " ".join(text.split())
        run = Session(host=host).run(f"<cfoutput>{text}</cfoutput>", Options(seed=0), style="tags", traced=False)
        if run.error is not None:
            raise UsageError(say("rules.expression", text=text, message=run.error.shown_message))
        return run.shown_output

    wanted = {name: [*dict.fromkeys(map(value, getattr(case.rules, name)))] for name in _WANTED}
    return replace(case, rules=replace(case.rules, **wanted))  # type: ignore[arg-type]
