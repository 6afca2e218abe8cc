"""Whatever reads or changes a shared container does so in a step, and reports it. Everything is tried on each kind."""

from itertools import product

import pytest
from recording import faults_in, record

from cfkernel.library import java
from cfkernel.library.dispatch import call_member, open_tag
from cfkernel.library.registry import FUNCTIONS, MEMBERS, TAGS, Builtin
from cfkernel.runtime.calls import call
from cfkernel.session import Session
from cfkernel.values.containers import Struct, share
from cfkernel.values.effects import Reads

# `s` shares its argument. What it does not enclose is the thread's own, and only leads to shared data.
BUFFER = "s(new java.lang.StringBuffer('1'))"
SAMPLES = [
    BUFFER,
    *("s(['1', '2'])", "s([['1'], {a: 1}])", f"s([{BUFFER}, {BUFFER}])", "s({'1': '1', '2': '2'})"),
    *("s({a: '1', message: 'm'})", "s({a: {a: 1}, b: ['1']})", f"s({{a: {BUFFER}, b: {BUFFER}, message: {BUFFER}}})"),
    *("s(query(a=['1', '2']))", f"query(a=[{BUFFER}, {BUFFER}])", "s(new Box())"),
    *("[s(['1']), s({a: 1})]", f"[{BUFFER}, {BUFFER}]", "{a: s({a: 1}), b: s({a: 2})}"),
    *(f"{{a: {BUFFER}, b: {BUFFER}, message: {BUFFER}}}", "[s({a: 1}), s({a: 2})]", "[s({'1': 1})]"),
    *("s(new java.util.HashSet(['1']))", "s(new java.util.ArrayList(['1']))", "s(new java.util.HashMap({a: 1}))"),
    *("map()", "new java.util.concurrent.LinkedBlockingQueue(['1'])"),
    f"new java.util.concurrent.atomic.AtomicReference({BUFFER})",
]
# What the other arguments are, by their type.
FILLERS = {
    "string": ["'a'", "'1'"],
    "numeric": ["1"],
    "boolean": ["true"],
    "date": ["now()"],
    "function": [f"() => {BUFFER}", "() => 1"],
    "array": ["[['1'], {a: 1}, '1']"],
    "struct": ["{a: {a: 1}}"],
    "query": ["query(a=['1'])"],
    "any": ["'1'", "'text'", "{a: 1}", f"() => {BUFFER}"],
}
TYPES = [
    "any",
    "array",
    "struct",
    "query",
    "string",
    "numeric",
    "boolean",
    "date",
    "binary",
    "xml",
    "uuid",
    "void",
    "Box",
    "string[]",
    "array[]",
    "numeric[][]",
]
FORMS = [*TYPES, "json", "email", "integer", "creditcard", "variablename", "simple", "time", "usdate", "url"]
OPERATORS = "+ / \\ % ^ & == != === < contains xor &&".split()  # noqa: SIM905
STATEMENTS = [
    *(f"r = {left} {sign} {right};" for sign in OPERATORS for left, right in (("a", "'1'"), ("'1'", "a"), ("a", "a"))),
    *("r = -a;", "r = !a;", "r = a ? 1 : 2;", "a++;", "r = '[#a#]';", "r = a & a & a & a & a;", "r = {'#a#': 1};"),
    *("a &= 'x';", "var r = 'x'; r &= a;", "var r = 'x'; r = r & a & a;", "a = a & 'x';", "r = {(a): 1};"),
    *("var r = {'1': 1}; r = r[a];", "var r = {}; r[a] = 1;", "var r = {}; r[a].b = 1;", "var r = {}; r[a]();"),
    *("r = [1][a];", "r = query(a=[1])[a];", "var r = query(a=[1]); r[a] = 1;", "new Box()[a]();", "'#a#' = 1;"),
    *("r = a[1];", "r = a.a;", "r = a.missing;", "r = a[9];", "a[3] = 1;", "a.c = 1;", "r = (() => variables[a])();"),
    *("switch (a) { case 1: break; }", "switch ('1') { case a: break; }", "for (r in a) {}", "r = new '#a#'();"),
    *(f"loop {form}=a item='r' {{}}" for form in ("array", "list", "collection", "struct")),
    *("loop list='a' delimiters=a item='r' {}", "loop times=a {}", "loop query=a {}", "loop query=a group='a' {}"),
    *("var q = query(a=[1]); loop query=q group=a {}", "throw a;", "param name=a default=r;", "r = evaluate('a & 1');"),
    *("(() => 1)(argumentCollection=a);", "len(argumentCollection=a);", "[].len(argumentCollection=a);"),
    *("new Box(argumentCollection=a);", "new Box().f(argumentCollection=a);", "cfparam(attributeCollection=a);"),
    *("cfinvoke(component='Box', method=a);", "cfinvoke(attributeCollection=a);", "r = empty(a);", "r = isNull(a);"),
    *("thread name=a {}", "thread attributeCollection=a {}", "thread type='task' retryInterval=a {}"),
    *("thread action='join' name=a;", "thread priority=a {}", "r = arrayToList(a.a);", "r = valueList(a.a);"),
    *(f"(function({each} b) {{}})({named}a);" for each in TYPES for named in ("", "b=") if each != "void"),
    *(f"(function() returntype='{each}' {{ return a; }})();" for each in TYPES),
    *(f"param name='a' type='{each}';" for each in FORMS),
    *(f"r = isValid('{each}', a);" for each in FORMS),
    *("param name='a' type='regex' pattern='1';", "r = isValid('regex', '1', a);", "r = isValid('string', a, 1, 2);"),
    "```<cfoutput>#a#</cfoutput>```",
    "```<cfoutput encodeFor='html'>#a#</cfoutput>```",
    "```<cfswitch expression='#a#'><cfcase value='1'></cfcase></cfswitch>```",
    "```<cfswitch expression='1'><cfcase value='#a#'></cfcase></cfswitch>```",
]
PRELUDE = """
function map() { var made = new java.util.concurrent.ConcurrentHashMap(); made.put('a', 1); return made; }
thread name="rival" {}
"""


def finish(steps):
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value


class Bench:
    """It is handed a running thread, with a rival that is ready, and the CFML functions that `texts` came to."""

    def __init__(self, thread, frame, functions):
        self.thread, self.frame, self.functions = thread, frame, functions
        self.faults, self._made = {}, {}

    def make(self, text):
        if text not in self._made:
            self._made[text] = finish(call(self.thread, self.functions[f"() => {{ return {text}; }}"]))
            record(self._made[text])
        return self._made[text]

    def check(self, label, start, texts, changes=True):
        for fault in faults_in(self.thread, start(*map(self.make, texts))):
            self.faults.setdefault(f"{label} {fault}", texts)
        for text in texts if changes else ():
            self._made.pop(text, None)

    def check_function(self, text, label, texts, changes=True):
        self.check(label, lambda *given: call(self.thread, self.functions[text], *given), texts, changes)


@pytest.fixture
def check_all(monkeypatch, tmp_path):
    def run(functions, values, try_all):
        makers = [f"() => {{ return {each}; }}" for each in (*SAMPLES, *sum(FILLERS.values(), []), *values)]  # noqa: RUF017
        texts, benches = list(dict.fromkeys([*makers, *functions])), []

        def bench(thread, frame, made: "Value"):  # noqa: F821
            benches.append(Bench(thread, frame, dict(zip(texts, made.items, strict=True))))
            # A trace would look into the containers too.
            with monkeypatch.context() as patch:
                patch.setattr(thread.machine, "observers", [])
                try_all(benches[0])

        def shared(value: "Value"):  # noqa: F821
            share(value)
            record(value)
            return value

        monkeypatch.setitem(FUNCTIONS, "bench", Builtin("bench", bench))
        monkeypatch.setitem(FUNCTIONS, "s", Builtin("s", shared, reads=Reads.TYPE))
        (tmp_path / "Box.cfc").write_text("component { this.a = 1; variables.b = [1]; function f() {} }")
        ran = Session(tmp_path).run(f"{PRELUDE} made = [{', '.join(texts)}]; bench(made);", style="script")
        assert ran.error is None
        faults = [f"{fault}: {', '.join(given)}" for fault, given in sorted(benches[0].faults.items())]
        assert not faults, "\n".join(faults)

    return run


def argument_lists(types, place):
    """Each sample at `place`, where a container fits, among each choice of the others."""
    samples = SAMPLES if types[place] in ("any", "array", "struct", "query") else [BUFFER]
    turns = range(max((len(FILLERS[each]) for each in types[:place] + types[place + 1 :]), default=1))
    for sample, turn in product(samples, turns):
        given = [FILLERS[each][turn % len(FILLERS[each])] for each in types]
        yield [*given[:place], sample, *given[place + 1 :]]


def calls_of(builtin):
    """For each parameter, the shortest call that has it."""
    types = ["any"] * 2 if builtin.variadic else [parameter.type for parameter in builtin.parameters]
    for place in range(len(types)):
        yield from argument_lists(types[: max(place + 1, builtin.fewest)], place)


def function_for(name, count, receiver=None):
    names = [f"a{index}" for index in range(count)]
    owner = "" if receiver is None else f"{names[receiver]}."
    return f"({', '.join(names)}) => {owner}{name}({', '.join(each for each in names if each + '.' != owner)})"


def test_every_function_and_member(check_all):
    tries = [
        (function_for(each.name, len(given)), each.name, given, each.changes)
        for each in FUNCTIONS.values()
        for given in calls_of(each)
    ]
    for (kind, name), each in MEMBERS.items():
        if FUNCTIONS.get(each.name.lower()) is not each or each.shortcuts or kind == "string":
            fitting = (
                given for given in calls_of(each) if given[each.receiver :] and "Box" not in given[each.receiver]
            )
            tries += [
                (function_for(name, len(given), each.receiver), f"{kind}.{name}", given, each.changes)
                for given in fitting
            ]
    check_all([each[0] for each in tries], [], lambda bench: [bench.check_function(*each) for each in tries])


def test_every_tag(check_all):
    def try_all(bench):
        for tag in filter(None, (each.builtin for each in TAGS.values())):
            for parameter in tag.parameters:
                used = [parameter, *(each for each in tag.parameters if each.required and each is not parameter)]

                def start(*given, tag=tag, used=used):
                    attributes = Struct(zip((each.name for each in used), given, strict=True))
                    yield from open_tag(bench.thread, bench.frame, tag, attributes)

                for given in argument_lists([each.type for each in used], 0):
                    bench.check(f"cf{tag.name} {parameter.name}", start, given, tag.changes)

    check_all([], [], try_all)


def test_every_operator_statement_and_declared_type(check_all):
    tries = [(f"function(a) {{ {each} }}", each, [sample]) for each in STATEMENTS for sample in SAMPLES]
    # A loop over a query's keys walks its cells too, and uses none of them.
    tries = [each for each in tries if not (each[1].startswith(("loop coll", "loop struct")) and "query" in each[2][0])]
    check_all([each[0] for each in tries], [], lambda bench: [bench.check_function(*each) for each in tries])


def test_every_java_method(check_all):
    types = {"items": "array", "pairs": "struct", "array": "array", "any": "any", "own": "any", "printed": "any"}
    types |= {"string": "string", "text": "string", "char": "string", "set": "any"}
    classes = {name: java._class_named(name) for name in java.CLASSES}
    owners = {f"s(createObject('java', '{name}'))": each for name, each in classes.items()}
    owners |= {f"s(new {name}([{BUFFER}]))": classes[name] for name in ("java.util.LinkedList", "java.util.Stack")}
    owners |= {f"s(new java.util.TreeMap({{a: {BUFFER}}}))": classes["java.util.TreeMap"]}
    owners |= {SAMPLES[-1]: classes["java.util.concurrent.atomic.AtomicReference"]}

    def try_all(bench):
        thread = bench.thread
        for owner, kind in owners.items():
            methods = {"init": kind.constructors} | {each.name: each.overloads for each in kind.methods.values()}
            for name, overload in ((name, each) for name, overloads in methods.items() for each in overloads):

                def start(owner, *given, name=name):
                    return call_member(thread, bench.frame, thread.site, owner, name, given, False)

                kinds = [types.get(each, "numeric") for each in overload.split()]
                for given in [each for place in range(len(kinds)) for each in argument_lists(kinds, place)] or [[]]:
                    bench.check(f"{kind.title}.{name}", start, [owner, *given])

    check_all([], owners, try_all)
