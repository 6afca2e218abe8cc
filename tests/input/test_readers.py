"""Files, magic lines, mocks and schedules, as people save and paste them."""

import pytest

from cfkernel.jupyter.arguments import PARSERS
from cfkernel.library.http.mocks import Mocks
from cfkernel.machine.schedule import Schedule
from cfkernel.session import Session
from cfkernel.session.magic_lines import leading_magic
from cfkernel.syntax.files import NotUtf8Error, read_text
from cfkernel.values.usage import UsageError

COMPONENT = 'component {\n function name() { return "café 😀"; }\n}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_component_is_read_however_its_lines_end(tmp_path, encoding, newline):
    folder = tmp_path / "my pages"
    folder.mkdir()
    (folder / "Shop.CFC").write_text(COMPONENT, encoding=encoding, newline=newline)
    assert Session(folder).run("writeOutput(new Shop().name())").output == "café 😀"


@pytest.mark.parametrize(("encoding", "line"), [("utf-16", 1), ("utf-32", 1), ("cp1252", 2), ("mac-roman", 2)])
def test_another_encoding_is_named_with_its_line(tmp_path, encoding, line):
    (tmp_path / "Shop.cfc").write_text(COMPONENT, encoding=encoding, errors="ignore")
    assert Session(tmp_path).run("new Shop()").error.message == f"Shop.cfc is not UTF-8 text, at line {line}."


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_with_no_mark_is_not_taken_for_a_page(tmp_path, encoding):
    (tmp_path / "page.cfm").write_text("<cfset a = 1>", encoding=encoding)
    with pytest.raises(NotUtf8Error):
        read_text(tmp_path / "page.cfm")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[{\u201curl\u201d: 1}]", "line 1, column 3: \u201c is a curly quote"),
        ("[\n\xa0{}]", "line 2, column 1: This is a non-breaking space"),
        ('[{"url": "a",}]', "no comma after the last"),
        ("[{},\n]", "no comma after the last"),
        ("\n", "it is empty"),
        ("// prices\n[]", "no comments"),
        ("[{'url': 1}]", "double quotes"),
        ("```json\n[]\n```", "Remove the ```"),
    ],
)
def test_a_mock_file_that_is_not_json_says_why(text, cause):
    with pytest.raises(UsageError, match=cause):
        Mocks().load(text)


def test_a_mock_takes_numbers_as_spreadsheets_write_them():
    mocks = Mocks()
    mocks.load('[{"url": "https://a.example", "body": "7", "status": "404", "latency": null, "fail_first": 2.0}]')
    assert [(mock.body, mock.status, mock.latency, mock.fail_first) for mock in mocks.all()] == [("7", 404, 100, 2)]


def read(cell):
    magic = leading_magic(cell)
    return PARSERS[magic.name].read(magic.line)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_magic_is_read_in_any_case_and_with_any_line_end(newline):
    assert leading_magic(f"%%CFML --seed 1{newline}a = 1;") == ("%%cfml", "--seed 1", "a = 1;")


def test_pasted_blanks_in_a_magic_line_are_mended_outside_quotes():
    args = read('\u200b%%cfexplore\xa0--seed\u20033\u200b --predict "a\xa0\u201cb\u201d" it\u2019s 👩\u200d💻')
    assert (args.seed, args.predict) == (3, ["a\xa0\u201cb\u201d", "it\u2019s", "👩\u200d💻"])


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("%%cfexplore --predict \u201ca b\u201d", "curly quote"),
        ("%%cfstep --goal=\u2018a\u2019", "curly quote"),
        ("%%cfexplore --predict a \u2013budget 3", "en dash"),
        ("%%cfml \u2014seed 1", "em dash"),
    ],
)
def test_a_pasted_quote_or_dash_in_a_magic_line_is_named(cell, cause):
    with pytest.raises(UsageError, match=cause):
        read(cell)


@pytest.mark.parametrize("text", ["`v2-0a1b2c-s7-1x2_0`", "\u201cv2\u20130a1b2c\u2011s7-\u200b1x2_0\u201d"])
def test_a_schedule_survives_a_chat(text):
    assert str(Schedule.parse(text)) == "v2-0a1b2c-s7-1x2_0"
