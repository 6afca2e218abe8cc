"""The rarer kinds of array and struct, under threads, the search and snapshots."""

import pytest

from cfkernel.analysis.search import Budget, explore
from cfkernel.session import Session


def outcomes(setup, first, second, result):
    source = f'{setup} thread name="one" {{ {first} }} thread name="two" {{ {second} }} threadJoin(); echo({result});'
    found = explore(Session().scenario(source), Budget(1e9))
    assert found.complete
    return {outcome.output for outcome in found.outcomes}


@pytest.mark.parametrize(
    ("setup", "first", "second", "result", "expected"),
    [
        ("a = arrayNew(2);", "a[1][1] = 1;", "a[1][2] = 2;", "a[1].toList()", {"1,2"}),
        ("a = arrayNew(2); a[1][1] = 0;", "a[1][1]++;", "a[1][1]++;", "a[1][1]", {"1", "2"}),
        ("a = arrayNew(1, 'string');", "a.append(1);", "a.append(2);", "a.toList()", {"1,2", "2,1"}),
        ("a = arrayNew(1, '', false);", "a.append(1);", "a.append(2);", "a.toList()", {"1,2", "2,1", "1", "2"}),
        ("s = structNew('casesensitive'); s['a'] = 0;", "s['a']++;", "s['a']++;", "s['a']", {"1", "2"}),
        ("s = structNew('casesensitive'); s['a'] = s.a = 0;", "s['a']++;", "s.a++;", "s['a'] & s.a", {"11"}),
        ("s = structNew('casesensitive');", "s.insert('a', 1);", "s.n = s.keyExists('a');", "s.n", {"true", "false"}),
        ("n = 0; s = structNew('normal', () => ++n);", "x = s.a;", "x = s.a;", "n", {"1", "2"}),
        ("s = {};", "s.putIfAbsent('k', 1);", "s.putIfAbsent('k', 2);", "s.k", {"1", "2"}),
        ("s = {};", "arrayAppend(s, 1);", "arrayAppend(s, 1);", "s.len()", {"1", "2"}),
        ("s = {};", "structGet('s.inner').a = 1;", "structGet('s.inner').b = 1;", "s.inner.len()", {"1", "2"}),
    ],
)
def test_the_search_finds_every_outcome(setup, first, second, result, expected):
    assert outcomes(setup, first, second, result) == expected


def test_a_search_leaves_a_listener_s_variables_alone():
    session = Session()
    session.run("asked = 0; s = structNew('normal', () => ++asked); grid = arrayNew(2);")
    found = explore(session.scenario("echo(s.a & s.b & grid[2].len());"), Budget(1e9))
    assert [outcome.output for outcome in found.outcomes] == ["120"]
    assert session.run("echo(asked & grid.len());").output == "00"


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("s.toString()", "{a.b={1}, SELF={[parent reference]}}"),
        ("s.keyTranslate(true)", "1"),
        ("s.equals(s.clone())", "true"),
    ],
)
def test_a_struct_inside_itself(call, expected):
    assert Session().run(f"s = ['a.b': 1]; s.self = [s]; echo({call});").output == expected


def test_a_far_row_meets_the_limit():
    assert Session().run("grid = arrayNew(2); grid[1e9][1] = 1;").error.type == "limit"
