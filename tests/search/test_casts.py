"""A cast or a type check of shared data is a step, so a search finds each moment at which it can happen."""

import pytest
from findings.support import run_with_findings

from cfkernel.analysis.search import explore
from cfkernel.session import Session

BUFFER = ("a = new java.lang.StringBuffer();", "a.append('x'); a.append('y');")
SET = ("a = new java.util.TreeSet();", "lock name='set' { a.add('x'); a.add('y'); }")
POSITIONS = ("a = {};", "a['1'] = 'x'; a['2'] = 'y';")
NO_ARRAY_FOR_A_MOMENT = ("a = {};", "a.k = 1; a.delete('k');")
NO_NUMBER_FOR_A_MOMENT = ("a = [1];", "a[1] = 'x'; a[1] = 1;")
INNER = ("a = {k: 1};", "a.k = 2; a.k = 3;")
TEXTS, VERDICTS = {"", "x", "xy"}, {"ok", "no"}


def page(setup, changes, use):
    """The reader has `b` at hand, so that nothing but the cast comes between its two steps."""
    return f"""{setup} request.go = false;
        function read(b) {{
            request.go = true;
            try {{ {use} }} catch (any e) {{ return "no"; }}
            return "ok";
        }}
        thread name="changer" {{ if (request.go) {{ {changes} }} }}
        echo(read(a));
        threadJoin();"""


@pytest.mark.parametrize(
    ("data", "use", "expected"),
    [
        (BUFFER, "return '#b#';", TEXTS),
        (BUFFER, "return b & '-' & b;", {"-", "-x", "-xy", "x-x", "x-xy", "xy-xy"}),
        (BUFFER, "var s = ''; s &= b; return s;", TEXTS),
        (BUFFER, "echo(b); return '';", TEXTS),
        (BUFFER, "return b contains 'y';", {"true", "false"}),
        (BUFFER, "return lCase(b);", TEXTS),
        (BUFFER, "return replace(b, 'q', 'r');", TEXTS),
        (BUFFER, "return [b].toList();", TEXTS),
        (BUFFER, "return new java.lang.StringBuilder().append(b).toString();", TEXTS),
        (BUFFER, "var s = {}; s[b] = 1; return s.keyList();", TEXTS),
        (BUFFER, "return isValid('regex', 'x', b);", {"true", "false"}),
        (SET, "return '#b#';", {"[]", "[x]", "[x, y]"}),
        (POSITIONS, "var s = ''; loop array=b item='local.each' { s &= each; } return s;", TEXTS),
        (POSITIONS, "return arrayReduce(b, (s, each) => s & each, '');", TEXTS),
        (POSITIONS, "return (function() { return arguments.len(); })(argumentCollection=b);", {"0", "1", "2"}),
        (NO_ARRAY_FOR_A_MOMENT, "(function(array given) {})(b);", VERDICTS),
        (NO_NUMBER_FOR_A_MOMENT, "(function(numeric[] given) {})(b);", VERDICTS),
        (NO_NUMBER_FOR_A_MOMENT, "(function(given) returntype='numeric[]' { return given; })(b);", VERDICTS),
        (NO_NUMBER_FOR_A_MOMENT, "param name='b' type='numeric[]';", VERDICTS),
        (INNER, "return [b].find({k: 2});", {"0", "1"}),
        (INNER, "return [{k: 3}, {k: 2}].contains(b);", {"0", "1", "2"}),
        (("a = query(k=[1]);", "a.k[1] = 2; a.k[1] = 3;"), "return structMap(b, (k, v) => v).k;", {"1", "2", "3"}),
        (
            ("a = {message: 'x'};", "a.message = 'y';"),
            "try { throw(object=b); } catch (e) { return e.message; }",
            {"x", "y"},
        ),
    ],
)
def test_each_moment_is_found(data, use, expected):
    scenario = Session().scenario(page(*data, use))
    found = explore(scenario)
    assert found.complete
    assert {each.output for each in found.outcomes} == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            """sb = new java.lang.StringBuffer(); thread name="a" { sb.append("x"); sb.append("y"); }
            writeOutput("[#sb#]"); threadJoin();""",
            {"[]", "[x]", "[xy]"},
        ),
        (
            """box = {n: 0}; thread name="a" { box.n = 1; box.n = 2; }
            thread name="t" type="task" given=[box] { server.seen = given[1].n; }
            threadJoin(); sleep(1000); echo(server.seen ?: 0);""",
            {"0", "1", "2"},
        ),
    ],
)
def test_whole_pages(source, expected):
    found = explore(Session().scenario(source))
    assert found.complete
    assert {each.output for each in found.outcomes} == expected


@pytest.mark.parametrize(
    ("data", "use", "races"),
    [
        (BUFFER, "echo('#a#');", True),
        (BUFFER, "lCase(a);", True),
        (NO_NUMBER_FOR_A_MOMENT, "function f(numeric[] given) {} f(a);", True),
        (POSITIONS, "loop array=a item='each' {}", True),
        (INNER, "[a].find({k: 2});", True),
        (INNER, "[a].find(2); [a].slice(1); isStruct(a); isValid('struct', a); isJSON(a); isSimpleValue(a);", False),
        (NO_NUMBER_FOR_A_MOMENT, "function f(array given) { return given; } isArray(f(a));", False),
        (("a = query(k=[1]);", "a.k[1] = 2;"), "structKeyExists(a, 'k');", False),
    ],
)
def test_findings_see_what_is_read_and_no_more(data, use, races):
    setup, changes = data
    for seed in range(5):
        run, found = run_with_findings(f'{setup} thread name="t" {{ {changes} }} {use} threadJoin();', seed)
        assert [each.kind for each in found] == ["race"] * races, run.error
