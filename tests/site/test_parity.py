"""Python in Chromium gives what CPython does. These take a seeded sample; CFKERNEL_PARITY=all takes everything."""

import json
import os
from copy import deepcopy
from dataclasses import asdict
from functools import partial
from importlib import import_module
from pathlib import Path
from random import Random

import generated
import parity
import pytest
from course.lessons import NAMES, Reader, lesson
from recorded import CASES
from workshop import PATTERNS, WORKSHOP

from .engine_page import EnginePage

EVERYTHING = os.environ.get("CFKERNEL_PARITY") == "all"
# Each recorded case that a browser cannot run, with what its refusal names.
REFUSED = {
    "bytes-digests-hash": "MD2",
    "bytes-digests-keyed": "SHA-512/224",
    "bytes-encryption-ciphers": "AES",
    "text-java-strings": r"\G",
}
RUNNABLE = [name for name, case in CASES.items() if "output" in case and name not in REFUSED]
SET_UP = {"components": generated.COMPONENTS, "mocks": [{"url": generated.MOCKED, "body": "{}", "latency": 2}]}
GENERATORS = ["generated", *(f"generated_{kind}" for kind in ("sync", "keys", "locks", "loops", "queues", "twins"))]

START = """async ([engine, files, stackGuard]) => {
    const source = `
        import { loadPython } from "${engine}python.js";
        ${stackGuard}
        keepToOneStack();
        const starting = loadPython(new URL("${engine}")).then((pyodide) => {
            guardStack(pyodide);
            for (const [name, text] of ${JSON.stringify(files)}) pyodide.FS.writeFile(name, text);
            return pyodide.pyimport("parity").answer;
        });
        onmessage = ({ data }) => starting
            .then((answer) => postMessage({ value: answer(data) }))
            .catch((error) => postMessage({ error: String(error) }));`;
    const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    window.worker?.terminate();
    window.worker = new Worker(url, { type: "module" });
}"""
SEND = """(request) => {
    window.reply = new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
    worker.postMessage(request);
}"""


def sample(population, count):
    population = list(population)
    return population if EVERYTHING else Random(1).sample(population, count)


@pytest.fixture(scope="module")
def both(new_module_page, engine_url):
    """Does a task of parity.py on CPython and in the browser, and gives the two answers."""
    page, folder = new_module_page(), Path(parity.__file__).parent
    page.goto(f"{engine_url}contents.json")
    files = [(name, (folder / name).read_text(encoding="utf-8")) for name in ("parity.py", "recorded.py", "hosts.py")]
    stack_guard = (folder.parent / "web/engine/stack.js").read_text(encoding="utf-8")
    start = partial(page.evaluate, START, [engine_url, files, stack_guard])
    start()

    def do(task, **arguments):
        request = json.dumps([task, arguments])
        page.evaluate(SEND, request)
        here, reply = parity.answer(request), page.evaluate("reply")
        if "error" in reply:
            start()
            pytest.fail(reply["error"])
        return json.loads(here), json.loads(reply["value"])

    return do


def agreed(both, task, **arguments):
    here, there = both(task, **arguments)
    assert there == here
    return here


@pytest.mark.parametrize("name", sample(RUNNABLE, 50))
def test_a_recorded_case_gives_lucees_result(both, name):
    case = CASES[name]
    for output, error in agreed(both, "recorded_case", case=case):
        assert (output, error and error[0]) == (case["output"], case.get("error"))


@pytest.mark.parametrize("name", REFUSED)
def test_the_other_cases_are_refused_by_name(both, name):
    _, [[_, (_, message)]] = both("recorded_case", case=CASES[name])
    assert f"{REFUSED[name]} is not supported in a browser" in message


def compare_searches(both, text, states, requests=None):
    """The schedules are the same text in both places, so each replay is of the other's."""
    program = {"text": text, "set_up": SET_UP, "requests": requests}
    found = agreed(both, "search", states=states, seed=0, **program)
    for outcome in found["outcomes"][:4]:
        if not (outcome["deadlock"] or outcome["error"]):
            assert agreed(both, "run", schedule=outcome["schedule"], **program)["output"] == outcome["output"]
    return found


@pytest.mark.parametrize("program", sample(WORKSHOP + PATTERNS, 3), ids=lambda program: program.name)
def test_a_workshops_search_is_the_same_and_its_schedules_replay(both, program):
    found = compare_searches(both, program.script, 30_000 if EVERYTHING else 5_000, program.requests)
    assert found["outcomes"]


@pytest.mark.parametrize("seed", range(10 if EVERYTHING else 1))
@pytest.mark.parametrize("generator", GENERATORS)
def test_a_generated_search_is_the_same_and_its_schedules_replay(both, generator, seed):
    assert compare_searches(both, import_module(generator).program(seed), 3_000)["outcomes"]


@pytest.mark.parametrize("seed", [1, 2, 2**31, 2**40 + 1])
def test_a_seed_gives_the_same_run_and_its_schedule_replays(both, seed):
    program = {"text": WORKSHOP[0].script + " echo([rand(), createUUID()].toList());", "set_up": {}}
    first = agreed(both, "run", seed=seed, **program)
    assert agreed(both, "run", schedule=first["schedule"], **program) == first


def answers_in(name):
    reader = Reader()
    for code in lesson(name).code("cfml", "given", "check"):
        if code.kind != "check":
            reader.read(code)
            continue
        set_up = deepcopy(reader.set_up) | {"mocks": list(map(asdict, reader.mocks))}
        for each in lesson(name).code("right", "wrong", "starter"):
            if each.exercise == code.exercise:
                yield each.settings.get("why", "ok"), {"rules": code.text, "answer": each.text, **set_up}


@pytest.mark.parametrize("name", sample((name for name in NAMES if lesson(name).code("check")), 3))
def test_checks_draw_the_same_inputs_and_give_the_same_verdicts(both, name):
    for why, arguments in sample(answers_in(name), 2):
        assert agreed(both, "verdict", **arguments)["verdict"][0] == why


# The cases that are refused also hold some of these.
VALUES = {
    "digests": "['MD5', 'SHA', 'SHA-224', 'SHA-384', 'SHA-512', 'SHA3-256'].map((each) => hash('é', each, 'utf-8', 3))",
    "signatures": "['MD5', 'SHA1', 'SHA256', 'SHA512', 'SHA3-512'].map((each) => hmac('a', 'key', 'Hmac' & each))",
    "keys": "['SHA1', 'SHA256', 'SHA512'].map((each) => generatePBKDFKey('PBKDF2WithHmac' & each, 'é', 's', 50, 600))",
    "CFML's cipher": "[encrypt('é', 'long key'), decrypt(encrypt('é', 'k'), 'k')]",
    "zones": "['Asia/Kuala_Lumpur', 'America/New_York'].map((zone) => dateTimeFormat(far, 'iso', zone))",
    "dates": "[far.getTime(), dateDiff('s', createDate(1800, 1, 1), far), dateAdd('s', 3e9, far)]",
    "whole numbers": "[2 ^ 53, bitSHLN(1, 31), formatBaseN(2 ^ 30, 16), mid('abc', 2, 2 ^ 31 - 1), 'abc'.hashCode()]",
    "least int": "[findNoCase('a', 'ba', -2147483648), arrayResize([1, 2], -2147483648)]",
    "decimals": "[precisionEvaluate('1 / 3 + 10 ^ 40'), numberFormat(1e21, ',.00'), 0.1 + 0.2]",
    "patterns": r"[reReplaceNoCase('École σς', '\bé|Σ', '_', 'all'), 'aÉ中'.replaceAll('[\p{L}&&[^a]]', '_')]",
}


@pytest.mark.parametrize("name", VALUES)
def test_values_are_the_same_with_no_native_library_and_32_bits(both, name):
    text = f"far = createDate(2100, 7, 1); echo(serializeJSON({VALUES[name]}));"
    assert agreed(both, "run", text=text, set_up={}, seed=1)["error"] is None


def test_a_power_that_32_bits_cannot_hold_meets_the_same_limit(both):
    text = "createObject('java', 'java.math.BigDecimal').init('1e500000000');"
    assert agreed(both, "run", text=text, set_up={}, seed=1)["error"][0] == "limit"


def test_the_engine_stops_a_backtracking_pattern_by_name(page, engine_url):
    engine = EnginePage(page, engine_url)
    reply = engine.run('text = repeatString("a", 200) & "b"; reFind("^(a|aa)+$", text);')
    assert (reply["ename"], "regular expression" in reply["evalue"]) == ("limit", True)
    assert engine.text('echo("<b>#reFind("b", text)#</b>");') == "201"


NESTED = "a = []; for (i = 1; i <= 20000; i++) a = [a]; "
DEEP = {
    "recursion": "function f(n) { return n ? 1 + f(n - 1) : 0; } echo(f(1990));",
    "endless recursion": "function f() { return f(); } f();",
    "through a built-in": "function f(n) { return [n].map((x) => f(x + 1)); } f(1);",
    "through a sort": "function f() { [1, 2].sort((a, b) => f()); } f();",
    "through evaluate": "function f() { return evaluate('f()'); } f();",
    "through a component": "function f() { new Errand(f).call(); } f();",
    "through a lock": "function f() { lock name='a' timeout=1 { f(); } } thread name='t' { f(); } threadJoin();",
    "writing JSON": NESTED + "echo(len(serializeJSON(a)));",
    "reading JSON": "echo(isArray(deserializeJSON(repeatString('[', 20000) & repeatString(']', 20000))));",
    "copying": NESTED + "b = duplicate(a); echo(b.len()); a = b = 0;",
    "comparing": NESTED + "echo(a.equals(duplicate(a)));",
    "printing": NESTED + "echo(len(a.toString())); dump(a);",
    "sharing": NESTED + "request.a = a; thread name='t' a=a { thread.n = a.len(); } threadJoin(); echo(t.n);",
    "closures": "function w(g) { return () => g(); } f = () => 1; loop times=20000 { f = w(f); } f = 0; echo(f);",
    "brackets": f"echo({'(' * 95}1{')' * 95});",
    "literals": f"echo(len({'[' * 95}1{']' * 95}));",
    "blocks": f"x = 1; {'if (x) {' * 48} echo(x); {'}' * 48}",
    "too many brackets": f"echo({'(' * 5000}1{')' * 5000});",
    "operators": f"x = 1; echo({' + '.join(['x'] * 4900)});",
    "conditions": f"x = 0; echo({' || '.join(['x'] * 4900)});",
    "else if": f"x = 0; {' else '.join(['if (x) echo(1);'] * 1000)} else echo(2);",
    "groups": "echo(reFind(repeatString('(', 95) & 'a' & repeatString(')', 95), 'a'));",
    "sets": "echo('a'.matches(repeatString('[', 3000) & 'a' & repeatString(']', 3000)));",
    "SQL": "queryExecute('select ' & repeatString('(', 3000) & '1' & repeatString(')', 3000));",
}


@pytest.mark.parametrize("name", sample(DEEP, 8))
def test_what_is_deep_fits_the_browsers_stack(both, name):
    agreed(both, "run", text=DEEP[name], set_up=SET_UP, seed=1)


@pytest.mark.parametrize("depth", [50, 5000])
def test_a_search_over_deep_data_fits_the_browsers_stack(both, depth):
    body = f"local.a = []; loop times={depth} {{ local.a = [local.a]; }} request.n = 1; thread.n = local.a.len();"
    compare_searches(both, f"thread name='t' {{ {body} }} request.n = 2; threadJoin(); echo(request.n);", 2_000)
