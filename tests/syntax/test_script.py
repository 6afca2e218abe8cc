import pytest
from syntax.sketch import program, tree

from cfkernel.syntax import nodes


@pytest.mark.parametrize(
    ("text", "lowered"),
    [
        ("", ""),
        (";; { a(); { b() } }", "a() b()"),
        ("if (a) if (b) c(); else d();", "If(a [If(b [c()] otherwise=[d()])])"),
        (
            "IF (a) {} ElseIf (b) {} else if (c) {} else d()",
            "If(a [] otherwise=[If(b [] otherwise=[If(c [] otherwise=[d()])])])",
        ),
        ("while (a) b();", "Loop(a [b()])"),
        ("do { a() } while (b) c()", "Loop(b [a()] test_first=False) c()"),
        ("for (;;) { break; }", "Loop(None [Break()])"),
        ("for (var i = 1; i < 2; i += 1);", "Loop((i < 2) [] start=(Var(i) = 1) update=(i += 1))"),
        ("for (var exp in b) {}", "ForIn(Var(exp) b [])"),
        (
            "out: for (a.b in c) { continue out; break 'out'; }",
            "ForIn(a.b c [Continue(label=out) Break(label=out)] label=out)",
        ),
        (
            "switch (a) { default: d(); case 1: case f(): e() }",
            "Switch(a [Case([1] []) Case([f()] [e()]) Case(None [d()])])",
        ),
        ("switch (a) { default: while (b) {} }", "Switch(a [Case(None [Loop(b [])])])"),
        ("try {} finally { a() }", "Try([] [] [a()])"),
        (
            "try {} catch (a.B e) {} catch ('c' local.e) {} catch (e) { rethrow; } catch ('d') {} catch (any var e) {}",
            "Try([] [Catch(a.B e []) Catch(c local.e []) Catch(any e [Rethrow()]) "
            "Catch(d None []) Catch(any Var(e) [])] None)",
        ),
        ("function f() { return }", "Function(f [] [Return(None)])"),
        (
            "private string[] function f(a.B b hint='x', c: 1, required) Output=false localmode=modern {}",
            "Function(f [Parameter(b type=a.B notes=[hint='x']) Parameter(c default=1) Parameter(required)] [] "
            "attributes=[access='private' returntype='string[]' output=FALSE localmode='modern'])",
        ),
        ("query function f() returnType='any' {}", "Function(f [] [] attributes=[returntype='any'])"),
        ("a(); ```<cfset b = 1>#c#``` d()", "a() (b = 1) Text('#c#') d()"),
        ("a = b &lt;\nc()", "(a = (b & lt)) c()"),
    ],
)
def test_statements(text, lowered):
    assert tree(text) == lowered


@pytest.mark.parametrize(
    ("text", "lowered"),
    [
        ("a = 1\nb = 2 // c\nd()", "(a = 1) (b = 2) d()"),
        ("a = 1\n- 3", "(a = (1 - 3))"),
        ("a = b\n(1)\n[2]\n.c", "(a = Index(b(1) 2).c)"),
        ("a = b\nand c", "(a = (b and c))"),
        ("if (a) b()\nelse c()", "If(a [b()] otherwise=[c()])"),
        ("return\n3", "Return(3)"),
        ("a = 1\nthread name='t' {}\nif (b) {}", "(a = 1) Tag(thread [name='t'] []) If(b [])"),
        ("throw 'a'\nb = 1", "Tag(throw [message='a'] None) (b = 1)"),
        ("cflog(text='a')\nb()", "Tag(log [text='a'] None) b()"),
    ],
)
def test_a_line_break_ends_a_statement_only_where_it_cannot_go_on(text, lowered):
    assert tree(text) == lowered


@pytest.mark.parametrize(
    ("text", "lowered"),
    [
        ("thread {}", "thread [] []"),
        (
            "THREAD\n  name = 'a' & b,\n  plan = { c: 1 }\n{ d() }",
            "thread [name=('a' & b) plan=StructLiteral([bare c:1] False)] [d()]",
        ),
        ("thread action='join';", "thread [action='join'] None"),
        ("thread action='join'", "thread [action='join'] None"),
        ("thread name=a gift {}", "thread [name=a gift=''] []"),
        ("cfthread(name='a', b: 1 c=2) {}", "thread [name='a' b=1 c=2] []"),
        ("cfhttp(url=a);", "http [url=a] None"),
        ("http url=a { httpparam type='url'; }", "http [url=a] [Tag(httpparam [type='url'] None)]"),
        ("lock timeout=1;", "lock [timeout=1] []"),
        ("loop times=2 label='a' {}", "loop [times=2 label='a'] []"),
        ("silent { a() }", "silent [] [a()]"),
        ("timer type='inline' {}", "timer [type='inline'] []"),
        ("savecontent variable='a' {}", "savecontent [variable='a'] []"),
        ("setting requesttimeout=2;", "setting [requesttimeout=2] None"),
        ("log text='a';", "log [text='a'] None"),
        ("dump var=a;", "dump [var=a] None"),
        ("query name='a' {}", "query [name='a'] []"),
        ("param a;", "param [name='a'] None"),
        ("param a = 1;", "param [name='a' default=1] None"),
        ("param a default=1;", "param [name='a' default=1] None"),
        ("param numeric a;", "param [type='numeric' name='a'] None"),
        ("param numeric url.a = 1 max=2;", "param [type='numeric' name='url.a' default=1 max=2] None"),
        ("param default=1 name='a';", "param [default=1 name='a'] None"),
        ("param string name='a';", "param [type='string' name='a'] None"),
        ("abort;", "abort [] None"),
        ("abort 'a';", "abort [showerror='a'] None"),
        ("exit method='exittag';", "exit [method='exittag'] None"),
        ("sleep time=5;", "sleep [time=5] None"),
        ("sleep a + 1;", "sleep [time=(a + 1)] None"),
        ("throw exp;", "throw [message=exp] None"),
        ("throw ('a') & b;", "throw [message=('a' & b)] None"),
        ("throw type='a' message='b', detail='c';", "throw [type='a' message='b' detail='c'] None"),
        ("throw type='a';", "throw [message=(type = 'a')] None"),
    ],
)
def test_tags_in_script(text, lowered):
    assert tree(text) == f"Tag({lowered})"


@pytest.mark.parametrize(
    "text",
    [
        *("thread.total = 1", "lock = 1", "log(2)", "dump(x)", "sleep(5)", "throw(type='a')", "http", "param++"),
        *("cfthread[a]", "cfthread.a", "cfoo(1)", "log contains 'a'", "http\n.a = 1", "{ a: 1 }", "new eq old"),
    ],
)
def test_names_of_tags_stay_expressions(text):
    (statement,) = program(text).body
    assert isinstance(statement, nodes.Evaluate)


@pytest.mark.parametrize(
    ("text", "open_ended"),
    [
        ("a", True),
        ("a; b // c\n", True),
        ("a;", False),
        ("{ a }", False),
        ("if (a) b", False),
        ("a; dump var=a", False),
        ("<cfscript>a</cfscript>", False),
        ("// a", False),
    ],
)
def test_open_ended(text, open_ended):
    assert program(text).open_ended is open_ended
