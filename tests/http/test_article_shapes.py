"""The four patterns that an introduction to cfthread shows."""

import pytest

from cfkernel.session import Mock, Options

GUARDED = """
<cfthread name="stock">
    <cftry>
        <cfhttp url="https://shop.example/stock" result="answer" throwOnError="true"></cfhttp>
        <cfset thread.count = deserializeJSON(answer.fileContent).count>
        <cfset thread.fine = true>
        <cfcatch><cfset thread.fine = false><cfset thread.why = cfcatch.message></cfcatch>
    </cftry>
</cfthread>
<cfthread action="join" name="stock" timeout="3000" />
<cfoutput><cfif stock.fine>#stock.count# left<cfelse>No count: #stock.why#</cfif></cfoutput>"""


def test_attribute_in_and_result_out(session):
    run = session.run("""
        <cfthread name="measure" word="teapot"><cfset thread.size = len(attributes.word)></cfthread>
        <cfthread action="join" name="measure" timeout="3000" throwOnError="true" />
        <cfoutput>#measure.size#</cfoutput>""")
    assert run.output.strip() == "6"


@pytest.mark.parametrize("seed", range(10))
def test_two_calls_take_as_long_as_the_slower(session, seed):
    session.mocks.define(Mock("https://shop.example/tea", '{"name": "oolong"}', latency=300))
    session.mocks.define(Mock("https://shop.example/cake", '{"name": "seed cake"}', latency=800))
    page = """
        <cfloop list="tea,cake" item="ware">
            <cfthread name="#ware#" ware="#ware#">
                <cfhttp url="https://shop.example/#attributes.ware#" result="answer"></cfhttp>
                <cfset thread.data = deserializeJSON(answer.fileContent)>
            </cfthread>
        </cfloop>
        <cfthread action="join" name="tea,cake" timeout="9000" />
        <cfdump var="#tea.data#"><cfdump var="#cake.data#">"""
    run = session.run(page, Options(seed=seed))
    assert (run.error, run.elapsed_ms) == (None, 800)
    assert run.output.index("oolong") < run.output.index("seed cake")


@pytest.mark.parametrize(("status", "output"), [(200, "7 left"), (503, "No count: 503 Service Unavailable")])
def test_error_caught_inside_the_thread(session, status, output):
    session.mocks.define(Mock("https://shop.example/stock", '{"count": 7}', status=status))
    run = session.run(GUARDED)
    assert (run.output.strip(), run.unnoticed_errors) == (output, [])


def test_task_cannot_see_the_pages_function_and_nobody_waits_2000_days(session):
    run = session.run("""
        function restock() { return 1; }
        thread name="nightly" type="task" retryInterval={interval: 2000, tries: 2} { thread.done = restock(); }
        echo("queued");""")
    assert (run.output, run.error, run.elapsed_ms) == ("queued", None, 0)
    (retry,) = (event["args"] for event in run.trace["events"] if event["kind"] == "retry")
    assert "restock" in retry["message"].lower()
    assert (retry["attempt"], retry["of"], retry["ms"]) == (1, 2, 2000 * 86_400_000)
    assert run.report()["threads"][0]["status"] == "NOT_STARTED"
    assert session.clock < 1000
