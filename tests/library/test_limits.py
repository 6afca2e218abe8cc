"""Huge, deep, cyclic and senseless arguments give a result or a CFML error, never a Python one."""

import math
from random import Random

import pytest

from cfkernel.library.registry import FUNCTIONS, MEMBERS
from cfkernel.library.text import _patterns
from cfkernel.session import Options, Session
from cfkernel.values.casts import to_string
from cfkernel.values.containers import Array, Struct
from cfkernel.values.dates import DateTime, parse_date
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Function


def run(source, seed=0):
    return Session().run(source, Options(seed=seed), style="script")


@pytest.mark.parametrize(
    ("source", "limit"),
    [
        ('repeatString("ab", 1e9)', "50,000,000 characters"),
        ('lJustify("a", 1e9)', "50,000,000 characters"),
        ('s = repeatString("a", 1e5); replace(s, "a", s, "all")', "50,000,000 characters"),
        ('s = repeatString("a", 1e5); reReplace(s, "a", s, "all")', "50,000,000 characters"),
        ('a = []; a.resize(1e3); a.toList(repeatString("a", 1e6))', "50,000,000 characters"),
        ('a = [repeatString("a", 1e6)]; loop times=40 { a = [a, a]; } serializeJSON(a)', "50,000,000 characters"),
        ("arraySet([], 1, 1e9, 0)", "10,000,000 items"),
        ("arrayResize([], 1e9)", "10,000,000 items"),
        ('listToArray(repeatString("a", 2e7), "")', "10,000,000 items"),
        ('reFind("((a{1000}){1000}){1000}", "a")', "200,000 repeated parts"),
        ('reFind(repeatString("(", 5000), "a")', "100 nested groups"),
        ('dateAdd("yyyy", 1e5, now())', "1 to 9999"),
        ('hash("a", "MD5", "utf-8", 1e9)', "2,000,000"),
        ('generatePBKDFKey("PBKDF2WithHmacSHA1", "a", "b", 1e6, 1e6)', "2,000,000"),
        ('encrypt("a", "b", "PBEWithMD5AndDES", "hex", "12345678", 1e9)', "2,000,000"),
        ('hash40("a", "MD5", "utf-8", 1e9)', "50,000,000 characters"),
        ('generateSecretKey("HmacMD5", 2e9)', "50,000,000 characters"),
        ('charsetDecode(repeatString("a", 2e7), "utf-32")', "50,000,000 characters"),
        ('arrayToList(repeatString("a", 2e7).getBytes())', "10,000,000 items"),
    ],
)
def test_a_limit_is_named(source, limit):
    error = run(source + ";").error
    assert error.type == "limit"
    assert limit in error.message


def test_a_runaway_regex_is_stopped(monkeypatch):
    monkeypatch.setattr(_patterns, "SECONDS_LIMIT", 0.01)
    error = run('reFind("^(a|aa)+$", repeatString("a", 200) & "b");').error
    assert error.type == "limit"
    assert "regular expression" in error.message


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ('structNew("max:5")', "max:5"),
        ("[1].stream()", "stream"),
        ("arrayContains([1], () => true)", "arrayContains"),
        ('dateFormat(now(), "d", "Romance Standard Time")', "Romance Standard Time"),
        ('monthAsString(1, "th_TH")', "th_TH"),
        ("serializeJSON([() => 1])", "function"),
    ],
)
def test_what_we_lack_is_refused_by_name(source, named):
    error = run(f"try {{ {source}; }} catch (any e) {{}}").error
    assert error.type == "unsupported"
    assert named in error.message


def test_depth_is_no_limit():
    result = run("""
        deep = {leaf: 1};
        loop times=3000 { deep = {inner: [deep]}; }
        text = serializeJSON(deep);
        survives = serializeJSON(deserializeJSON(text)) == text;
        echo([survives, [deep].find(duplicate(deep)), deep.findKey("leaf").len()].toList());
    """)
    assert (result.output, result.error) == ("true,1,1", None)


def test_cycles_end():
    result = run('s = {n: 1}; s.me = [s]; echo([[s].find(duplicate(s)), s.findValue(1, "all").len()].toList());')
    assert (result.output, result.error) == ("1,1", None)


def test_the_seed_decides_random_values():
    source = "echo([rand(), randRange(1, 1e9), createUUID(), createGUID()].toList());"
    first, again, other = (run(source, seed).output.split(",") for seed in (1, 1, 2))
    assert first == again
    assert len(set(first + other)) == 8


def test_now_follows_the_virtual_clock():
    assert run('start = now(); sleep(30250); echo(dateDiff("l", start, now()));').output == "30250"


TEXTS = [
    "",
    " ",
    "a",
    "a,b,,c",
    ",",
    "é😀İß",
    "-1",
    "(",
    "[",
    "\\",
    "%",
    "'",
    "{1}",
    "1e999",
    "²",
    "0.0",
    "all",
    "text",
]
TEXTS += ["d", "m", "w", "wd", "yyyy", "0001-01-01 00:00 +08", "9999-12-31 23:59", '{"a":[1,', "string", "regex", "int"]
NUMBERS = [0.0, 1.0, 2.0, 3.0, -1.0, 0.5, -7.0, 40.0, 1e300, -1e300, math.inf, math.nan]


def odd_value(random, kind):
    simple = [*TEXTS, *NUMBERS, True, None, b"\xff\0", parse_date("0001-01-01"), parse_date("9999-12-31 23:59:59")]
    items = [random.choice([*simple, Array(), Struct()]) for _ in range(random.randrange(4))]
    pools = {
        "string": TEXTS,
        "numeric": NUMBERS,
        "boolean": [True, False],
        "date": [*simple[-2:], 45000.5],
        "array": [Array(items)],
        "struct": [Struct(zip(random.sample(TEXTS, 3), items, strict=False))],
    }
    return random.choice(pools.get(kind) if kind in pools and random.random() < 0.9 else [*simple, Array(items)])


PLAIN = {
    each.implementation: each
    for each in (*FUNCTIONS.values(), *MEMBERS.values())
    if each.implementation.__module__.split(".")[2] not in ("concurrency", "http", "java") and not each.needs_thread
}


@pytest.mark.parametrize("builtin", PLAIN.values(), ids=lambda each: each.name)
def test_odd_arguments_give_a_value_or_a_cfml_error(builtin):
    random, least = Random(builtin.name), sum(parameter.required for parameter in builtin.parameters)
    for _ in range(150):
        given = [odd_value(random, each.type) for each in builtin.parameters[: random.randint(least, 8)]]
        if builtin.variadic:
            given = [random.choice([Array(given), Struct(zip(TEXTS, given, strict=False))])]
        try:
            result = builtin.implementation(*builtin.cast(given))
        except CfmlError:
            continue
        assert isinstance(result, str | bytes | float | bool | DateTime | Array | Struct | Function | None), given
        if isinstance(result, float | DateTime):
            assert to_string(result)
