"""A version 1 schedule is read as version 2, and a new run has the latest version."""

import pytest

from cfkernel.analysis.search import explore
from cfkernel.analysis.stepping import Stepper
from cfkernel.session import Options, Session

DRINKS = """served = "";
orders = { milk: 1, coffee: 2, tea: 3 };
for (drink in orders) {
    thread name=drink drink=drink size=orders[drink] { served &= attributes.drink & attributes.size & " "; }
}
threadJoin();
echo(served & structKeyList(orders));"""
# Version 1 listed keys as they were written, so the first thread had the milk, and now has the tea.
STORED = {
    "v1-5f8022.0000-s1-0_0.1x4_0x9_0.3_0.2x4_0x2": "TEA3 COFFEE2 MILK1 TEA,COFFEE,MILK",
    "v1-5f8022.0000-s5-0x3_0.1_0x2_0.1_0x8_0.2x4_0.1x2_0x3": "TEA3 MILK1 TEA,COFFEE,MILK",
    "v1-5f8022.0000-s6-0x10_0.2x4_0x3_0.1_0x2_0.1_0.3x4": "COFFEE2 TEA3 TEA,COFFEE,MILK",
}
LUCEES_ORDER = "TEA,COFFEE,MILK"


def stepped(schedule):
    stepper = Stepper(Session().scenario(DRINKS, Options(schedule=schedule)))
    stepper.run_to_end()
    assert stepper.notice is None
    return stepper.execution.run


@pytest.mark.parametrize(("schedule", "output"), STORED.items())
def test_version_1_takes_the_same_steps(schedule, output):
    replay = Session().run(DRINKS, Options(schedule=schedule))
    assert (replay.output, replay.notices, replay.schedule) == (output, [], f"v2{schedule[2:]}")
    assert replay.trace["replay"] == f"%%cfml --schedule {replay.schedule}"


@pytest.mark.parametrize(("schedule", "output"), STORED.items())
def test_version_1_can_be_stepped_and_gives_a_schedule_that_repeats_that(schedule, output):
    run = stepped(schedule)
    assert run.output == Session().run(DRINKS, Options(schedule=run.schedule)).output == output


def test_a_new_run_is_version_3_and_has_lucees_order():
    run = Session().run(DRINKS, Options(seed=6))
    assert run.schedule.startswith("v3-")
    assert run.output.endswith(LUCEES_ORDER)
    assert Session().run(DRINKS, Options(schedule=run.schedule)).output == stepped(run.schedule).output == run.output


def test_the_search_sees_that_the_order_of_two_writes_shows_only_if_their_keys_share_a_bucket():
    def outcomes(first, second):
        text = f"s = {{}}; thread {{ s.{first} = 1; }} thread {{ s.{second} = 1; }} threadJoin(); echo(s.keyList());"
        return {outcome.output for outcome in explore(Session().scenario(text)).outcomes}

    assert outcomes("qq", "total") == {"QQ,TOTAL", "TOTAL,QQ"}
    assert outcomes("a", "b") == {"B,A"}
