"""Code that runs here, but not on Lucee, gets a notice with its line and what to write instead."""

import pytest

from cfkernel.session import Session

# What Lucee does not compile, words of the notice, and the same thing as Lucee takes it.
ONLY_OURS = [
    ("n = 9 % 7 * 2;", "a % (b * c)", "n = 9 % (7 * 2) + (9 % 7) * 2 + 9 * 7 % 2 + 9 % 7 ^ 2;"),
    ("n = 9 mod (7) / 2;", "a % (b * c)", "n = 9; n %= 7 / 2; n = 9 % #7 \\ 2#;"),
    ("f = x => x;", "(x) =>", "f = (x) => x;"),
    ("n = - -1;", "-(-x)", "n = -(-1) - -1; n = -n++;"),
    ("a = [1]; n = #a#[1];", "parentheses", "a = [1]; n = (#a#)[1] + '#a#'.len();"),
    ("f = () => () => 'a'; f()().len();", "parentheses", "f = () => () => 'a'; (f()()).len(); [f()()].len();"),
    ("if (true) { function f() }", "semicolon", "if (true) { function f(); }"),
    ("n = 'abc'[2];", "mid(", "s = 'abc'; n = s[2];"),
    ("output { echo(1); }", "writeOutput", "output = 1;"),
    ("cfoutput(query=queryNew('a')) {}", "loop query", "loop query=queryNew('a') {}"),
    ("try { throw type='a' message='b'; } catch (a e) {}", "cfthrow(", "try { throw 'b'; } catch (any e) {}"),
    ("if (true) { param name='a' default=1 }", "semicolon", "if (true) { cflog(text='a') }"),
    ("if (true) { cfthread(action='join') }", "semicolon", "if (true) { sleep 1 }"),
    ("function f() output=no {}", "literals", "function f() output=false localMode=modern hint='a' & 'b' {}"),
    ("f = function() hint='#1 + 1#' {};", "literals", "f = function() order=-1 secured:'api' {};"),
    ("function f() a=1, b=2 {}", "space", "lock name='a', timeout=1 {}"),
]


@pytest.mark.parametrize(("code", "words", "for_lucee"), ONLY_OURS)
def test_only_what_lucee_refuses_gets_a_notice(code, words, for_lucee):
    for page in (f"\n{code}", f"if (false) {{\n{code}\n}}"):
        run = Session().run(page)
        (notice,) = run.notices
        assert (run.error, notice[:7], words in notice) == (None, "Line 2:", True)
    run = Session().run(for_lucee)
    assert (run.error, run.notices) == (None, [])


def test_calling_an_item_of_an_array_gets_a_notice_and_one_of_a_struct_does_not():
    run = Session().run("s = {'1': () => 'a'}; echo(s[1]());\nlist = [() => 'b']; echo(list[1]());")
    assert run.output == "ab"
    assert [notice[:32] for notice in run.notices] == ["Line 2: Lucee cannot call an arr"]


def test_a_components_notices_name_its_file():
    session = Session()
    session.components.define("Till", "component {\n function f() { return 9 % 7 * 2; }\n}\necho('stray');")
    run = session.run("new Till();")
    assert run.output == ""
    assert [notice[:17] for notice in run.notices] == ["Till.cfc, line 2:", "Till.cfc, line 4:"]
    assert "outside the component" in run.notices[1]


def test_a_function_that_a_built_in_hides_gets_a_notice():
    (notice,) = Session().run("\nfunction dump(x) {}").notices
    assert notice.startswith("Line 2: a call of dump() runs the built-in")
