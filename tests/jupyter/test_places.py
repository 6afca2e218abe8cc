"""A line has the number that the editor gives it, and a file's name unless it is the cell's."""

import pytest

from cfkernel.analysis.exercises import check
from cfkernel.analysis.findings import Findings
from cfkernel.analysis.search import explore
from cfkernel.jupyter.results import page_bundle
from cfkernel.session import Options, Session
from cfkernel.session.magic_lines import leading_magic
from cfkernel.view import text
from cfkernel.view.findings import trace_with_findings

COUNTER = "\n%%cfc Counter\ncomponent {\ntotal = 0;\nfunction add() { total++; }\nfunction fail() { nothing++; }\n}"
RACE = 'c = new Counter();\nthread name="a" { c.add(); }\nthread name="b" { c.add(); }\nthreadJoin();'


def body(cell):
    return leading_magic(cell).body


def with_counter():
    session = Session()
    session.components.define("Counter", body(COUNTER))
    return session


def traced(session, code):
    run = session.start(code, Options(seed=1))
    findings = Findings(run)
    return trace_with_findings(session.finish(run), findings)


@pytest.mark.parametrize("above", ["", "\n\n", "%%cfml\n", "\n%%cfml --seed 1\n\n", "%cfthreads\n%%cfexercise e\n"])
@pytest.mark.parametrize("fault", ["nothing++;", "x = (;"])
def test_an_error_has_the_editors_line(notebook, above, fault):
    line = above.count("\n") + 2
    assert f"line {line}, column" in (report := notebook.run(f"{above}y = 1;\n{fault}").report)
    assert f"{line} | {fault}" in report


def test_so_has_a_fault_in_a_component_cell(notebook):
    assert "Broken.cfc, line 4, " in notebook.run("\n%%cfc Broken\ncomponent {\nx = (;\n}").report


def test_so_have_hints_notices_and_deadlocks():
    assert "the <cfif> on line 3 is" in Session().run(body("%%cfml\n<cfoutput>\n<cfif 1>\n</cfoutput>")).error.message
    assert Session().run(body("%%cfml\nx = 1;\ny = - -x;")).notices[0].startswith("Line 3: ")
    assert "loops at line 3 " in Session().run(body("%%cfml\nrequest.go = 0;\nwhile (!request.go) {}")).error.message


def test_so_has_an_exercise():
    assert "(answer, line 3)" in check("e --output 1", body("%%cfexercise e\nx = 1;\nx = (;")).message
    answer = body("%%cfexercise e\n%%cfc A\ncomponent {\nx = (;\n}")
    assert "(A.cfc, line 4)" in check('e --output 1 --page "new A();"', answer).message


def test_the_players_source_has_the_cells_lines():
    trace = traced(with_counter(), body(f"%%cfml\n{RACE}"))
    assert [each["text"] for each in trace["sources"]] == [f"%%cfml\n{RACE}", COUNTER]
    assert {(event.get("src", 0), event["line"]) for event in trace["events"] if event["kind"] == "spawn"} == {
        (0, 3),
        (0, 4),
    }


def test_a_magic_changes_nothing_that_cfml_reads_nor_a_schedule():
    code = "try { nothing++; } catch (any e) { echo(e.tagContext[1].line); }"
    plain, under = (Session().run(each, Options(seed=1)) for each in (code, body(f"\n%%cfml\n{code}")))
    assert (under.output, under.schedule) == (plain.output, plain.schedule)
    assert plain.output == "1"


def test_findings_and_errors_name_another_file():
    assert "- Race, Counter.cfc, line 5: " in text.table(traced(with_counter(), RACE))
    failing = RACE.replace("add", "fail", 1)
    assert "expression error, Counter.cfc, line 6: " in text.table(traced(with_counter(), failing))
    [outcome] = explore(with_counter().scenario("new Counter().fail();")).outcomes
    assert (outcome.error["file"], outcome.error["line"]) == ("Counter.cfc", 6)
    assert "file" not in Session().run("nothing++;").report()["error"]


def test_a_notice_names_the_earlier_cell_that_it_is_about():
    session = Session()
    session.run("function f() {\nreturn [() => 1][1](); }", name="cell 1")
    assert session.run("f();", name="cell 2").notices[0].startswith("cell 1, line 2: ")


def test_each_requests_output_stands_under_its_name():
    run = Session().run('if (url.request != 2) echo("<b>page #url.request#");', Options(requests=3))
    shown = page_bundle(run)
    assert shown["text/plain"] == "request 1:\n  page 1\nrequest 3:\n  page 3"
    assert shown["text/html"].count("<b>") == shown["text/html"].count("</b>") == 4
    assert run.report()["output"] == "<b>page 1<b>page 3"
