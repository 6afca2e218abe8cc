"""Each built-in races where it raced on Lucee under contention, and nowhere else."""

import pytest

from cfkernel.session import Options, Session

EMPTY = "can not pop Element from array, array is empty"
CHANGED = "java.util.ConcurrentModificationException"


def outcomes(setup, first, second, result, expected):
    """Tries 60 seeds, and then more for as long as an expected outcome is missing."""
    source = f"""
        {setup}
        thread name="one" {{ try {{ thread.got = {first}; }} catch (any e) {{ thread.got = e.message; }} }}
        thread name="two" {{ try {{ thread.got = {second}; }} catch (any e) {{ thread.got = e.message; }} }}
        threadJoin();
        got = [one.got ?: "", two.got ?: ""].sort("text").toList("|");
        echo("{result}");
    """
    seen = set()
    for seed in range(3000):
        run = Session().run(source, Options(seed=seed), style="script", traced=False)
        assert run.error is None
        seen.add(run.output)
        if seed >= 60 and seen >= expected:
            break
    return seen


@pytest.mark.parametrize(
    ("setup", "call", "result", "expected"),
    [
        ("a = [];", "arrayAppend(a, 1)", "#a.toList()#", {"1,1"}),
        ("a = [];", "arrayPrepend(a, 1)", "#a.toList()#", {"1,1"}),
        ("a = [];", "arrayAppend(a, [1, 2], true)", "#a.toList()#", {"1,2,1,2", "1,1,2,2"}),
        ("a = [];", "arrayPush(a, 1)", "#got#", {"1|2", "2|2"}),
        ("a = [];", "arrayUnshift(a, 1)", "#got#", {"1|2", "2|2"}),
        ("a = [1, 2];", "arrayPop(a)", "#got#", {"1|2", "2|can not pop Element from array"}),
        ("a = [1, 2];", "arrayPop(a, 0)", "#got#", {"1|2", "0|2"}),
        ("a = [1, 2];", "arrayShift(a)", "#got#", {"1|2"}),
        ("a = [1];", "arrayShift(a)", "#got#", {f"1|{EMPTY}"}),
        ("a = [1, 2];", "arrayDelete(a, 1)", "#a.toList()#", {"2", ""}),
        ("a = [1, 2];", "arraySwap(a, 1, 2)", "#a.toList()#", {"1,2", "2,1", "2,2", "1,1"}),
        ("a = [1, 2, 3, 4];", "arraySplice(a, 1, 2).toList()", "#got#", {"1,2|3,4", "1,3|2,4", "1,4|2,3"}),
        ("s = {};", "structInsert(s, 'k', 1)", "#got#", {"true|true", "key [k] already exist in struct|true"}),
        ("s = {k: 1};", "structDelete(s, 'k', true)", "#got#", {"false|true"}),
    ],
)
def test_two_threads_make_the_same_call(setup, call, result, expected):
    assert outcomes(setup, call, call, result, expected) == expected


@pytest.mark.parametrize(
    ("setup", "first", "second", "result", "expected"),
    [
        ("s = {k: 1};", "structUpdate(s, 'k', 2)", "structDelete(s, 'k')", "#s.count()#", {"0", "1"}),
        ("s = {};", "structAppend(s, {a: 1, b: 2})", "structCount(s)", "#two.got#", {"0", "1", "2"}),
        ("a = [0, 0];", "arraySet(a, 1, 2, 1)", "arraySum(a)", "#two.got#", {"0", "1", "2"}),
        ("a = [3, 2];", "arraySort(a, (x, y) => x - y)", "arrayAppend(a, 1)", "#a.toList()#", {"1,2,3", "2,3,1"}),
        (
            "a = [1, 2];",
            "a.map((v) => v ?: 0).toList()",
            "a.clear().len()",
            "#one.got#",
            {"1,2", "1,0", "0,0", "", CHANGED},
        ),
        (
            "a = [1, 2];",
            "arrayLast(a)",
            "arrayShift(a)",
            "#one.got#",
            {"2", "Array index [2] out of range, array size is [1]"},
        ),
    ],
)
def test_two_threads_make_different_calls(setup, first, second, result, expected):
    assert outcomes(setup, first, second, result, expected) == expected


@pytest.mark.parametrize(
    "store",
    ["a.append([box], true)", "a.set(1, 1, box)", "a.splice(1, 0, [box])", "a.append({}); a[1].append({b: box})"],
)
def test_what_is_stored_in_a_shared_container_is_shared(store):
    session = Session()
    run = session.run("a = []; function fill() { var box = {}; " + store + "; } fill();")
    stored = session.scopes()["variables"].get("a").items[0]
    assert run.error is None
    assert all(value.shared for value in (stored, *stored.reachable()))
