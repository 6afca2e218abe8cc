import json
import re
from pathlib import Path
from string import Formatter

import pytest

from cfkernel import messages
from cfkernel.cli import main
from cfkernel.library.http.mocks import Mocks
from cfkernel.messages import say
from cfkernel.session import Session
from cfkernel.values.usage import UsageError
from cfkernel.view import errors, text
from cfkernel.view.embed import player_messages

from .lessons import Reader, each_lesson, lesson

ENGLISH = sorted(Path(messages.__file__).parent.glob("*en.json"))
ENGLISH_WORDS = {"the", "is", "was", "has", "not", "of", "to", "at", "in", "it", "for", "you", "line", "page", "cell"}


def placeholders(path):
    texts = json.loads(path.read_bytes())
    return {key: {name for _, name, _, _ in Formatter().parse(text) if name} for key, text in texts.items()}


@pytest.mark.parametrize("english", ENGLISH, ids=lambda path: path.name)
def test_each_catalogue_has_a_twin_with_the_same_keys_and_placeholders(english):
    assert placeholders(english.with_name(english.name.replace("en.json", "ms.json"))) == placeholders(english)


@pytest.mark.parametrize(("chosen", "play", "same"), [("ms", "Main", "Sama"), ("", "Play", "The same")])
def test_the_player_and_the_comparison_follow_the_language(monkeypatch, chosen, play, same):
    monkeypatch.setenv("CFKERNEL_LANGUAGE", chosen)
    assert player_messages()["player.play"] == play
    assert say("verdict.same") == same


def test_a_finding_is_in_malay_and_lucees_message_is_not(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("CFKERNEL_LANGUAGE", "ms")
    page = tmp_path / "page.cfs"
    page.write_text('thread name="t" { x = missing; } threadJoin();', encoding="utf-8")
    assert main(["run", str(page), "--json"]) == 0
    [finding] = json.loads(capsys.readouterr().out)["findings"]
    assert finding["message"].startswith("Utas t gagal pada baris 1 (variable [MISSING] doesn't exist)")


def english_in(shown, *allowed):
    def words(text):
        return set(re.findall(r"[a-z]+", text.lower()))

    return words(shown) & ENGLISH_WORDS - words(" ".join(allowed))


def said_about(run):
    """Our words on a run, less the lines that quote the code."""
    reports = [errors.report(run.error) if run.error else "", errors.unnoticed_report(run.unnoticed_errors)]
    lines = "\n".join([*reports, *run.notices]).splitlines()
    return "\n".join(line for line in lines if not re.match(r" +\d+ \|", line))


@each_lesson
def test_no_cell_or_answer_of_the_course_gets_english_of_ours(monkeypatch, name):
    monkeypatch.setenv("CFKERNEL_LANGUAGE", "ms")
    reader = Reader()
    for code in lesson(name).code("cfml", "starter", "wrong"):
        if cell := reader.read(code):
            run = reader.session.run(cell.body, cell.options, name="cell 1", traced=False)
            shown = said_about(run)
            for thread in run.job.threads:
                if thread.error and thread.error.type != "deadlock":
                    shown = shown.replace(thread.error.message, "").replace(thread.error.detail, "")
            assert not english_in(shown), f"{code.where}: {shown}"


LATCH = 'gate = createObject("java", "java.util.concurrent.CountDownLatch").init(1);'
MISHAPS = {
    LATCH + 'thread name="t" { gate.await(); } threadJoin();': "halaman menunggu t tamat; t sedang menunggu selak",
    "request.go = false; while (!request.go) {}": "halaman berpusing dalam gelung pada baris 1",
    'http url="https://tide.example/today";': "Tiada balasan olok-olok untuk GET https://tide.example/today.",
    "function f() { f(); } f();": "Adakah f mempunyai kes",
    "total = 1; total; x = 2;": "Baris 1: pada Lucee",
}


@pytest.mark.parametrize(("code", "expected"), MISHAPS.items(), ids=MISHAPS.values())
def test_deadlocks_limits_and_notices_are_in_malay(monkeypatch, code, expected):
    monkeypatch.setenv("CFKERNEL_LANGUAGE", "ms")
    run = Session().run(code, name="cell 1")
    assert expected in said_about(run)
    assert not english_in(said_about(run) + text.table(run.trace))


def test_the_page_that_holds_a_lock_is_named_in_malay(monkeypatch):
    monkeypatch.setenv("CFKERNEL_LANGUAGE", "ms")
    code = 'lock name="a" timeout=1 { thread name="t" { lock name="a" timeout=1 {} } threadJoin(); }'
    assert "Kunci itu dipegang oleh halaman." in said_about(Session().run(code))


def test_what_cfml_reads_is_the_same_in_each_language(monkeypatch):
    def read_in(language):
        monkeypatch.setenv("CFKERNEL_LANGUAGE", language)
        session = Session()
        session.run('thread name="t" { http url="https://tide.example/"; } threadJoin();', name="cell 1")
        code = "function f() { f(); } try { f(); } catch (any e) { writeOutput(serializeJSON([e, t.error])); }"
        return session.run(code, name="cell 2").output

    read = read_in("ms")
    assert read == read_in("en")
    assert all(part in read for part in ("nested deeper", "There is no mock", "cell 2"))


FAULTS = {
    "x = (1 + 2;": 'Sepatutnya ada operator atau ), tetapi yang ditemui ialah ";", di dalam ( pada baris 1.',
    'x = "open;': "Tiada penutup bagi rentetan ini.",
    "<cfif true>": "<cfif> ini tidak ditutup.",
    "x = 1 y = 2;": 'Koma bertitik atau operator tertinggal sebelum "y".',
    "x = 2 ** 3;": "Tulis ^ untuk kuasa.",
    "else { }": "else ini tidak didahului oleh if.",
    "break;": "`break` ini tidak berada di dalam gelung.",
    "x = client.name;": "Lucee mempunyai skop client, tetapi cfkernel tidak menyokongnya.",
    'evaluate("1 +");': "Ralat sintaks dalam [1 +]: Sepatutnya ada nilai, tetapi yang ditemui ialah penghujung kod.",
    'evaluate("1++");': "++ memerlukan pemboleh ubah.",
    'repeatString("ab", 1e9);': "Hasilnya akan melebihi had",
    LATCH + "gate + 1;": "Penggunaan CountDownLatch ini sebagai nilai berjenis",
}


@pytest.mark.parametrize(("code", "expected"), FAULTS.items(), ids=FAULTS)
def test_a_syntax_error_or_a_refusal_is_shown_in_malay_and_read_in_english(monkeypatch, code, expected):
    def run_in(language):
        monkeypatch.setenv("CFKERNEL_LANGUAGE", language)
        return Session().run(code, name="cell 1")

    # English is first, so that a sentence kept with compiled code would show.
    english, malay = run_in("en"), run_in("ms")
    assert expected in said_about(malay)
    assert not english_in(said_about(malay))
    assert malay.error.hint != english.error.hint or not english.error.hint
    assert malay.error.message == english.error.message == english.error.shown_message


def test_a_syntax_error_that_cfml_catches_is_in_english(monkeypatch):
    monkeypatch.setenv("CFKERNEL_LANGUAGE", "ms")
    run = Session().run('try { evaluate("(1"); } catch (any e) { writeOutput(e.message); }', name="cell 1")
    assert run.output == "Syntax Error in [(1]: This ( is never closed."


def test_pythons_complaint_about_json_is_in_malay(monkeypatch):
    monkeypatch.setenv("CFKERNEL_LANGUAGE", "ms")
    with pytest.raises(UsageError, match="Ini bukan JSON, pada baris 1, lajur 4: Sepatutnya ada pemisah ','"):
        Mocks().load("[1 2]")
