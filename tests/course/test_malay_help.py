"""Help, complaints about options and the commands' messages, in Malay."""

import re

import pytest

from cfkernel.analysis.search import explore
from cfkernel.cli import main
from cfkernel.jupyter.arguments import PARSERS
from cfkernel.jupyter.inspection import explain
from cfkernel.library.registry import FUNCTIONS, MEMBERS, TAGS
from cfkernel.messages import catalogue
from cfkernel.session import Session, UsageError
from cfkernel.view.verdict import label

from .test_malay import english_in

ARGPARSE_WORDS = re.compile(r"usage|options|positional|expected|required|invalid|unrecognized|error:")


@pytest.fixture(autouse=True)
def _in_malay(monkeypatch):
    monkeypatch.setenv("CFKERNEL_LANGUAGE", "ms")


def assert_malay(shown):
    prose = re.sub(r'--[\w-]+|"[^"]*"|\S+\.\w+', "", shown)
    assert not english_in(prose), shown
    assert not ARGPARSE_WORDS.search(prose), shown
    assert not re.search(r"\bhelp\.\w", shown), "a key stands in place of its message"


def command(capsys, *words):
    try:
        status = main(words)
    except SystemExit as end:
        status = end.code
    return status, "".join(capsys.readouterr())


def test_each_built_in_and_tag_has_its_help_in_malay_with_the_same_code_in_it():
    malay = catalogue("library_help")
    assert set(malay) == {each.help for table in (FUNCTIONS, MEMBERS, TAGS) for each in table.values()}
    for english, text in malay.items():
        assert set(re.findall("`.+?`", text)) == set(re.findall("`.+?`", english))
        assert not english_in(re.sub('`.+?`|".*?"', "", text)), text


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("arrayLen(", "arrayLen(array)\n\nMengira item dalam tatasusunan.\n\nSebagai fungsi ahli: array.len()"),
        ("<cfsleep ", "<cfsleep>\n\nMenjeda utas ini selama `time` ms.\n\nAtribut:\n  time"),
        ("mine(", "mine(a)\n\nFungsi yang ditakrifkan dalam buku nota ini."),
        ("%%cfc", "penggunaan: %%cfc NAMA\n\nMentakrifkan komponen."),
    ],
)
def test_shift_tab(code, expected):
    session = Session()
    session.run("function mine(a) {}")
    assert explain(code, len(code), session).startswith(expected)


@pytest.mark.parametrize("magic", PARSERS)
def test_help_on_a_magic(magic):
    assert_malay(PARSERS[magic].format_help())


@pytest.mark.parametrize("name", ["", "run", "explore", "lucee", "install", "lab", "grade", "audit"])
def test_help_on_a_command(capsys, name):
    status, shown = command(capsys, *name.split(), "--help")
    assert status == 0
    assert_malay(shown)


@pytest.mark.parametrize(
    ("magic", "line", "expected"),
    [
        ("%%cfc", "", "argumen berikut diperlukan: NAMA"),
        ("%%cfml", "--seed", "argumen --seed: memerlukan satu nilai"),
        ("%%cfml", "--seed {FILE}", "argumen --seed: '{FILE}' bukan nombor bulat"),
        ("%%cfml", "--no-widget=1", "argumen --no-widget: tidak menerima nilai, tetapi diberi '1'"),
        ("%%cfml", "-i 1", "argumen -i: '1' bukan nama pemboleh ubah"),
        ("%%cfexplore", "--budget x", "argumen --budget: 'x' bukan nombor"),
        ("%%cfexplore", "--predict", "argumen --predict: memerlukan sekurang-kurangnya satu nilai"),
    ],
)
def test_a_complaint_about_a_magics_options(magic, line, expected):
    with pytest.raises(UsageError) as caught:
        PARSERS[magic].read(line)
    assert str(caught.value).startswith(f"{magic}: {expected}\npenggunaan: ")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("walk", "'walk' bukan pilihan yang sah"),
        ("run a.cfm b", "argumen tidak dikenali: b"),
        ("install --user --sys-prefix", "tidak boleh digunakan bersama argumen --user"),
        ("run absent.cfm", "tidak dapat membaca absent.cfm: Fail atau folder itu tidak wujud"),
    ],
)
def test_a_wrong_call(capsys, line, expected):
    status, shown = command(capsys, *line.split())
    assert status == 2
    assert expected in shown


@pytest.mark.parametrize(
    ("usual", "line", "expected"),
    [
        ("", "--language ms run", "ralat: argumen berikut diperlukan: FAIL"),
        ("", "run --language=ms", "ralat: argumen berikut diperlukan: FAIL"),
        ("", "run --help --language ms", "penggunaan:"),
        ("", "run -- --language=ms", "cannot read --language=ms"),
        ("", "run --language", "argument --language: expected one argument"),
        ("ms", "run --language en", "error: the following arguments are required: FILE"),
    ],
)
def test_the_language_option_counts_anywhere_and_outranks_the_variable(monkeypatch, capsys, usual, line, expected):
    monkeypatch.setenv("CFKERNEL_LANGUAGE", usual)
    assert expected in command(capsys, *line.split())[1]


def test_an_outcomes_error_is_shown_in_malay_and_is_english_as_json():
    [outcome] = explore(Session().scenario("function f() { f(); } f();")).outcomes
    assert "Panggilan bersarang" in label(outcome)
    assert "nested deeper" in outcome.as_json()["error"]["message"]
