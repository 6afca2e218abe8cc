"""A local that is wrongly taken for dead would merge two states, and a search would be falsely complete."""

import sys

import generated
import generated_locks
import generated_loops
import pytest

from cfkernel.analysis.execution import Execution
from cfkernel.analysis.search.liveness import liveness_of


def live_at_each_yield(function, *arguments):
    generator = function(*arguments)
    return [set(liveness_of(function.__code__).at(generator.gi_frame.f_lasti)) for _ in generator]


def test_instructions_that_later_pythons_fuse_count_as_their_parts():
    def fused(a, b):
        yield
        c = a + b
        yield
        a, b = c, c + 1
        yield
        c = a; d = b  # noqa: E702  # fmt: skip
        yield
        c = 1; e = c + d  # noqa: E702  # fmt: skip
        yield
        return e

    assert live_at_each_yield(fused, 1, 2) == [{"a", "b"}, {"c"}, {"a", "b"}, {"d"}, {"e"}]


def test_what_a_handler_or_the_next_pass_reads_is_live():
    def guarded(on_error, at_end, passes, unused):
        try:
            while passes:
                passes -= 1
                yield
        except ValueError:
            print(on_error)
        yield
        return at_end

    assert live_at_each_yield(guarded, 1, 2, 1, 3) == [{"on_error", "at_end", "passes"}, {"at_end"}]


def spoil_dead_locals(thread):
    spoiled = 0
    for generator in thread.stack:
        while frame := getattr(generator, "gi_frame", None):
            for name in set(frame.f_locals) - set(liveness_of(frame.f_code).at(frame.f_lasti)):
                frame.f_locals[name] = object()
                spoiled += 1
            generator = generator.gi_yieldfrom
    return spoiled


def play(text, between_steps):
    execution, steps = Execution(generated.scenario_of(text), 0), []
    while (choices := execution.choices) and len(steps) < generated.LONGEST:
        for thread in execution.run.job.threads:
            between_steps(thread)
        steps.append(choices[len(steps) % len(choices)])
        execution.take(steps[-1])
    run = execution.run
    return steps, run.shown_output, [thread.error and thread.error.message for thread in run.job.threads]


@pytest.mark.skipif(sys.version_info < (3, 13), reason="A frame's locals cannot be assigned.")
@pytest.mark.parametrize("make", [generated.program, generated_locks.program, generated_loops.program])
def test_no_run_reads_a_dead_local(make):
    spoiled = []
    for text in map(make, range(15)):
        assert play(text, lambda thread: spoiled.append(spoil_dead_locals(thread))) == play(text, id), text
    assert sum(spoiled) > 1000
