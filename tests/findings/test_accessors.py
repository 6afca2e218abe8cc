"""A generated accessor has no lines of its own, so a race through one names the calls."""

from findings.support import run_with_findings

from cfkernel.session import Session

PAGE = """box = new Box(); box.setCount(0);
for (t in [1, 2]) thread {
    seen = box.getCount();
    sleep(1);
    box.setCount(seen + 1);
}
threadJoin();"""


def race_in(component):
    session = Session()
    session.components.define("Box", component)
    (race,) = run_with_findings(PAGE, session=session)[1]
    return race


def test_a_race_through_generated_accessors_names_the_calls():
    race = race_in('component accessors=true { property name="count"; }')
    assert (race.kind, race.source, race.line) == ("race", "cell", 5)
    assert race.message.startswith("A lost update")
    assert "line 3" in race.message and "line 5" in race.message and "Box" not in race.message


def test_a_race_through_written_accessors_names_their_lines():
    race = race_in("component {\n function getCount() { return n; }\n function setCount(to) { variables.n = to; } }")
    assert (race.kind, race.line) == ("race", 3) and "Box" in race.source


def test_polling_through_a_generated_accessor_is_no_race():
    session = Session()
    session.components.define("Box", 'component accessors=true { property name="done" default=false; }')
    code = "box = new Box(); thread { while (!box.getDone()) sleep(1); } sleep(3); box.setDone(true); threadJoin();"
    run, found = run_with_findings(code, session=session)
    assert (run.error, run.unnoticed_errors, found) == (None, [], [])
