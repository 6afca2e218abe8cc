"""Every sentence for learners comes from a catalogue."""

import ast
import json
import re
from string import Formatter

import pytest
from sentences import PACKAGE, Scan, listed, whole_package, wording

CATALOGUES = [json.loads(path.read_bytes()) for path in PACKAGE.glob("messages/*en.json")]
ENGLISH = {key: text for each in CATALOGUES for key, text in each.items()}


def calls_of(*names):
    return [call for name in names for call in whole_package().calls[name]]


def test_no_sentence_for_learners_is_outside_the_catalogues():
    assert listed(whole_package().strays()) == []


@pytest.mark.parametrize(
    "code",
    [
        'raise Refusal(f"{name} is too large")',
        'raise ParseError(Words("key"), at, "Add a semicolon.")',
        'raise CfmlError("key [a] not found", hint="use another key")',
        'raise CfmlError("This loop never ends.")',
        'error.hint = "try it in a lock"',
        'job.notify("Nothing happened.")',
        'print("Done with the marks")',
        'say("key", what="a loop" if plain else "")',
        'def lacks(what):\n    return Refusal(Words("key", what=what))\nlacks("a cache of that class")',
        '_WHY = {"a": "it is closed"}\ndef check(kind):\n    raise UsageError(_WHY[kind])',
        'def show():\n    return f"<p>No results for {name}</p>"',
    ],
)
def test_the_scan_finds_a_sentence_of_ours(code):
    assert len(Scan({"runtime/new.py": code}).strays()) == 1


@pytest.mark.parametrize(
    "code",
    [
        'raise CfmlError(f"variable [{name}] is not defined")',
        'def fail(why):\n    return CfmlError(f"invalid argument, {why}")\nfail("it must be a number")',
        'assert ready, "the thread is not ready"',
        'raise ValueError("This is for developers.")',
        'line = f"if {name} is not None: return"',
        'names = "from to step".split()',
        '"""A docstring is for developers."""',
        '# verbatim: CFML reads it.\nname = "the top"',
    ],
)
def test_the_scan_lets_other_english_stay(code):
    assert Scan({"runtime/new.py": code}).strays() == []


def test_no_message_that_cfml_can_read_is_made_in_the_readers_language():
    errors = [call.args for call in calls_of("CfmlError", "Refusal", "ParseError") if call.args]
    # A deadlock ends the page, and no CFML is left to read it.
    messages = [given[0] for given in errors if "deadlock" not in map(wording, given)]
    assert listed({part for each in messages for part in ast.walk(each)} & set(calls_of("say"))) == []


def test_no_sentence_gets_its_language_at_import():
    def is_deferred(node):
        return node is not None and (isinstance(node, ast.Lambda) or is_deferred(node.parent))

    assert listed(call for call in calls_of("say") if call.scope is call.home and not is_deferred(call)) == []


def test_each_message_that_the_code_asks_for_is_there_and_gets_its_placeholders():
    def is_right(call):
        given, text = {each.arg for each in call.keywords}, ENGLISH.get(call.args[0].value)
        return text and (None in given or given >= {name for _, name, _, _ in Formatter().parse(text) if name})

    # `machine.resources` has words of its own, which describe a step.
    asking = [
        call
        for call in calls_of("say", "Words", "worded", "Later")
        if "cfkernel.machine.resources.Words" not in call.home.imports or ast.unparse(call.func) != "Words"
    ]
    asking = [call for call in asking if call.home.path != "machine/resources.py"]
    assert listed(call for call in asking if isinstance(call.args[0], ast.Constant) and not is_right(call)) == []


def test_each_hint_and_refusal_in_the_catalogues_is_asked_for():
    source = "\n".join(path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py"))
    asked = set(re.findall(r"[\"']([a-z0-9.-]+)[\"']", source))
    assert {key for key in ENGLISH if key.startswith(("hint.", "feature.", "failure."))} - asked == set()
