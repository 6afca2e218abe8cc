"""Where the `regex` package is missing, `re` gives the same matches and errors, or the pattern is refused."""

import random
import signal
import sys
import time

import pytest

from cfkernel.library.text import _patterns
from cfkernel.machine import alarms
from cfkernel.session import Session
from cfkernel.values.errors import CfmlError, Refusal

SHARED = [
    *"aabbAki1 _-.^$|éÉς#",
    *("(a)", "(a|b)", "(a|ab)", "(b*)", "(?:a|)", "(?=a)", "(?!b)", "(", ")", "(?i)", "(?-i)", "(?m)", "(?s)", "(?x)"),
    *("*", "+", "?", "*?", "+?", "{2}", "{1,2}", "{2,1}", r"\1", r"\b", r"\B", r"\A", r"\Z", r"\n", r"\.", r"\x41"),
    *(r"\d", r"\D", r"\w", r"\W", r"\s", r"\S", "[a-k]", "[^a-k]", r"[\w-]", r"[^\W\d]", r"[^\s,]", "[]a]", "[", "]"),
]
ORO = ["[[:alpha:]]", "[[:upper:]]", "[^[:lower:]]", "[[:^punct:]]", "[[:print:]]", "[[:blank:][:cntrl:]]", "{", r"\G"]
JAVA = [
    *(r"\p{L}", r"\p{Lu}", r"\P{Ll}", r"\pN", r"\p{IsLetter}", r"\p{Punct}", r"\p{javaUpperCase}", r"[\p{Lu}1]", r"\h"),
    *("[a-z&&[^b]]", "[a[0-9]]", "[^a[b]]", "&&", "(?<n>a)", r"\k<n>", "(?<=a)", "(?<!b)", "(?<=a+)", "(?>a*)", "*+"),
    *("(?i:a)", "(?i:", r"\R", r"\z", r"\Qa.\E", r"\p{IsLatin}", r"\p{ASCII}"),
]
LETTERS = "aaaabbbAB1 _-.,\n\rkKiIéÉßς\u03c3Σ²٣\u0301\u212a\u0130\u0131\xa0中😀"


@pytest.fixture
def without_the_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "regex", None)
    for each in (_patterns.cfml_pattern, _patterns.java_pattern):
        each.cache_clear()
    yield
    for each in (_patterns.cfml_pattern, _patterns.java_pattern):
        each.cache_clear()


def result(compile_pattern, written, texts):
    try:
        pattern = compile_pattern.__wrapped__(written)
    except Refusal:
        return "refused"
    except CfmlError as error:
        return error.type
    spans = [[found.regs for found in _patterns.matches(pattern, text)] for text in texts]
    return spans, [_patterns.matches_whole(pattern, text) for text in texts]


def comparisons(compile_pattern, parts, count):
    chance = random.Random(1)
    for _ in range(count):
        written = "".join(chance.choices(SHARED + parts, k=chance.randint(1, 5)))
        texts = ["".join(chance.choices(LETTERS, k=size)) for size in (0, 1, 2, 3, 6, 12, 30)]
        expected = result(compile_pattern, written, texts)
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, "regex", None)
            found = result(compile_pattern, written, texts)
        yield written, texts, expected, found


@pytest.mark.parametrize(("compile_pattern", "parts"), [(_patterns.cfml_pattern, ORO), (_patterns.java_pattern, JAVA)])
def test_both_engines_agree_on_generated_patterns(compile_pattern, parts):
    matched = 0
    for written, texts, expected, found in comparisons(compile_pattern, parts, 600):
        assert found in (expected, "refused"), (written, texts)
        matched += not isinstance(found, str)
    assert matched > 350


@pytest.mark.parametrize("part", [r"\p{IsLatin}", "(?<=a+)", r"\G", r"\X", "(?s)+", r"(a\1)", r"\1(a)"])
def test_what_only_the_package_can_run_is_refused_by_name(without_the_package, part):
    error = Session().run(f'try {{ "a".matches("{part}a"); }} catch (any e) {{}}').error
    assert part in error.message
    assert "in a browser" in error.message


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="It needs a timer's signals.")
@pytest.mark.parametrize("call", ['reFind("^(a|aa)+$", text)', 'text.matches("(a|aa)+")'])
def test_a_hosts_signals_stop_a_runaway_pattern(without_the_package, monkeypatch, call):
    monkeypatch.setattr(_patterns, "SECONDS_LIMIT", 0.01)
    before = signal.signal(signal.SIGALRM, lambda *_: alarms.ring_if_due(time.monotonic()))
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    try:
        error = Session().run(f'text = repeatString("a", 200) & "b"; {call};').error
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    assert error.type == "limit"
    assert "regular expression" in error.message
