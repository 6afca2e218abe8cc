"""Answers that dodge an exercise, made from its solution. A check that passes one cannot be trusted."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from cfkernel.analysis.exercises.cases import Case, cases
from cfkernel.analysis.exercises.quotas import functions_of
from cfkernel.analysis.exercises.staging import component_in, stage
from cfkernel.analysis.exercises.verdict import SEED
from cfkernel.analysis.fixes.code import Code, constant_attribute, is_a_sleep
from cfkernel.analysis.fixes.patch import Overlap, Patch, statement
from cfkernel.compiler.outline import builtins_of, called, key_of, starts_thread
from cfkernel.session import Run
from cfkernel.session.components import style_of
from cfkernel.syntax import Source, clean, nodes
from cfkernel.syntax.nodes import Node
from cfkernel.syntax.parser import starts_with_tag
from cfkernel.syntax.source import ParseError
from cfkernel.values.errors import CfmlError

Kind = Literal["emptied", "typed-output", "typed-variables", "typed-results", "no-work", "series", "one-lock"]
_NOTE = "cfkernel-note:"


class Cheat(NamedTuple):
    kind: Kind
    answer: str

    @property
    def may_be_fair(self) -> bool:
        """Some tasks, such as loading a value once, are rightly answered with one lock."""
        return self.kind == "one-lock"


def cheats(example: Case, solution: str, folder: Path | None = None) -> list[Cheat]:
    """The solution must pass. A kind that does not apply to it is left out."""
    try:
        maker = _Maker(next(cases(example, solution, None)), solution, folder)
    except ParseError:
        # The answer is a file that is not CFML.
        return []
    ways: dict[Kind, Callable[[Patch], None]] = {
        "emptied": maker.empty_threads,
        "typed-output": maker.type_output,
        "typed-variables": maker.type_variables,
        "typed-results": maker.type_results,
        "no-work": maker.remove_work,
        "series": maker.run_in_series,
        "one-lock": maker.lock_everything,
    }
    found = []
    for kind, way in ways.items():
        # A value may have no JSON form, and patched code may not compile.
        with suppress(Overlap, json.JSONDecodeError, CfmlError):
            way(patch := Patch())
            if patch.texts():
                found.append(Cheat(kind, maker.answer_with(patch)))
    return found


def _literal(text: str) -> str:
    return '"' + text.replace('"', '""').replace("#", "##") + '"'


def _outermost(found: Iterable[Node], code: Code) -> list[Node]:
    among = [each for each in found if each in code.spans]
    return [each for each in among if not any(up in among for up in list(code.ancestors(each))[1:])]


def _gives_a_future(node: Node) -> bool:
    """The type of a method's owner is not known, so any `submit` is taken for a pool's."""
    return isinstance(node, nodes.Call) and (
        called(node) == "submit" or any(each.starts_thread for each in builtins_of(node))
    )


def _is_slow(function: Node) -> bool:
    return any(is_a_sleep(each) or nodes.is_tag(each, "http") for each in nodes.walk(function))


class _Maker:
    def __init__(self, case: Case, solution: str, folder: Path | None) -> None:
        self._case, self._folder, solution = case, folder, clean(solution)
        self._file = component_in(solution)
        text = self._file[1] if self._file else solution
        self._heading = solution[: len(solution) - len(text)]
        style = style_of(self._file[0]) if self._file and self._file[0].startswith("/") else None
        self._code = Code(Source("answer", text), style)
        self._in_tags = starts_with_tag(text)
        rules = case.rules
        self._looks = " ".join(filter(None, (rules.page, rules.then)))
        self._teachers = " ".join(filter(None, (self._looks, rules.given, case.set_up, *case.components.values())))

    def answer_with(self, patch: Patch) -> str:
        return self._heading + patch.texts().get("answer", self._code.text)

    def _run(self, patch: Patch) -> Run:
        scenario = stage(self._case, self.answer_with(patch), self._folder).scenario
        session, run = scenario.begin(seed=SEED, traced=False)
        return session.finish(run)

    def _all(self, test: Callable[[Node], object]) -> list[Node]:
        return _outermost(filter(test, self._code.nodes), self._code)

    def _futures(self) -> list[Node]:
        return self._all(_gives_a_future)

    def _parallel_flags(self) -> list[Node]:
        """The `true` that follows a callback, as in `items.each(work, true)`."""
        return [
            after.value
            for call in self._code.nodes
            if isinstance(call, nodes.Call) and re.search("(?:each|map|filter|some|every)$", called(call))
            for after in call.arguments[1:]
            if isinstance(after.value, nodes.Constant) and after.value.value is True
        ]

    def _replace(self, patch: Patch, node: Node, text: str) -> None:
        patch.replace(self._code, self._code.spans[node], text)

    def _append(self, patch: Patch, expression: str) -> None:
        ending = "\n" if self._in_tags else "\n;"
        patch.insert(self._code, len(self._code.text), ending + statement(expression, self._in_tags))

    def empty_threads(self, patch: Patch) -> None:
        code = self._code
        parallel = [code.outline.parent[code.outline.parent[flag]] for flag in self._parallel_flags()]
        callbacks = {each for call in (*self._futures(), *parallel) for each in nodes.walk(call)}
        for node in self._all(
            lambda each: starts_thread(each) or (isinstance(each, nodes.Function) and each in callbacks)
        ):
            if isinstance(node, nodes.Function):
                self._replace(patch, node, "function() {}")
            else:
                patch.replace(code, code.bodies[node], " ")

    def run_in_series(self, patch: Patch) -> None:
        code = self._code
        # No join waits for a task.
        for thread in self._all(
            lambda node: starts_thread(node) and (constant_attribute(node, "type") or "").lower() != "task"
        ):
            patch.insert_after(code, thread, [statement("threadJoin()", thread in code.tags)])
        for future in self._futures():
            waited = "(function(future) { try { future.get(); } catch (any failure) {} return future; })"
            self._replace(patch, future, f"{waited}({code.text_of(future)})")
        for flag in self._parallel_flags():
            self._replace(patch, flag, "false")

    def lock_everything(self, patch: Patch) -> None:
        """Where it is the teacher's code that starts the threads or requests."""
        code = self._code
        if self._all(starts_thread) or self._futures() or self._parallel_flags():
            return
        for function in self._entry_points():
            if body := [each for each in function.body if each in code.spans and not isinstance(each, nodes.Text)]:
                patch.wrap(code, body[0], body[-1], "lock", 'name="everything" timeout="3600"')

    def _entry_points(self) -> list[nodes.Function]:
        """The solution's functions that the teacher's code calls."""
        declared = (each.function for each in self._code.nodes if isinstance(each, nodes.Declare))
        return [
            each
            for each in declared
            if each.name and re.search(rf"(?<![\w$]){re.escape(each.name)}\s*\(", self._teachers, re.IGNORECASE)
        ]

    def type_output(self, patch: Patch) -> None:
        rules, code = self._case.rules, self._code
        if self._file or rules.then or rules.page or rules.requests or rules.pages:
            return
        if output := self._run(Patch()).shown_output:
            opener, closer = ("<cfsilent>", "\n</cfsilent>") if self._in_tags else ("silent { ", "\n;}")
            patch.insert(code, 0, opener)
            patch.insert(code, len(code.text), closer + statement(f"writeOutput({_literal(output)})", self._in_tags))

    def type_variables(self, patch: Patch) -> None:
        """Those that the page sets, and the check's last look reads."""
        code, noting = self._code, Patch()
        targets = (each.target for each in code.outline.within(code.outline.program) if isinstance(each, nodes.Assign))
        names = {key_of(each) for each in targets if isinstance(each, nodes.Name)}
        read = sorted(name for name in names if re.search(rf"\b{name}\b(?!\s*=[^=])", self._looks, re.IGNORECASE))
        if self._file or not read:
            return
        self._append(noting, f"writeLog({_literal(_NOTE)} & serializeJSON([0, '', [{', '.join(read)}]]))")
        if values := self._notes(noting).get(0):
            for name, value in zip(read, values[""], strict=True):
                self._append(patch, f"{name} = {self._value(value)}")

    def type_results(self, patch: Patch) -> None:
        """Each function does all its work, and then gives what it gave for the example."""
        returns = (each for function in self._entry_points() for each in self._code.outline.within(function))
        values = [each.value for each in returns if isinstance(each, nodes.Return) and each.value is not None]
        results = [
            each
            for each in values
            if each in self._code.spans and not isinstance(each, nodes.Constant) and key_of(each) != "THIS"
        ]
        for node, typed in self._typed(results, lambda _: "arguments"):
            self._replace(
                patch, node, f"(function(dropped, typed) {{ return typed; }})({self._code.text_of(node)}, {typed})"
            )

    def remove_work(self, patch: Patch) -> None:
        """A call of the teacher's slow work becomes what it gave for the example. With no such work, sleeps go."""
        code = self._code
        slow = {name for name, function in functions_of(self._case) if _is_slow(function)}
        calls = self._all(lambda node: called(node) in slow)
        alone = [call for call in calls if isinstance(code.outline.parent[call], nodes.Evaluate)]
        for call in alone:
            self._replace(patch, call, "len(0)")

        def arguments(call: Node) -> str:
            assert isinstance(call, nodes.Call)
            return f"[{', '.join(code.text_of(each.value) for each in call.arguments)}]"

        for call, typed in self._typed([call for call in calls if call not in alone], arguments):
            self._replace(patch, call, typed)
        for sleep in () if slow or self._case.mocks else self._all(is_a_sleep):
            patch.remove(code, sleep)

    def _typed(self, expressions: Sequence[Node], inputs: Callable[[Node], str]) -> Iterator[tuple[Node, str]]:
        """For each, a table of the values that it had in the example, by its `inputs` and its request."""
        noting = Patch()
        keys = [f"hash(serializeJSON([url.request ?: 0, {inputs(each)}]))" for each in expressions]
        for place, each in enumerate(expressions):
            note = f"writeLog({_literal(_NOTE)} & serializeJSON([{place}, key, value ?: '']))"
            noted = f"(function(key, value) {{ {note}; return value ?: nullValue(); }})"
            self._replace(noting, each, f"{noted}({keys[place]}, {self._code.text_of(each)})")
        for place, table in self._notes(noting).items() if expressions else ():
            yield expressions[place], f"{self._value(table)}[{keys[place]}]"

    def _notes(self, noting: Patch) -> dict[int, dict[str, list[object]]]:
        found: dict[int, dict[str, list[object]]] = defaultdict(dict)
        for line in self._run(noting).job.logs:
            if _NOTE in line:
                place, key, value = json.loads(line.partition(_NOTE)[2])
                found[place][key] = value
        return found

    @staticmethod
    def _value(value: object) -> str:
        return f"deserializeJSON({_literal(json.dumps(value))})"
