"""The browser's kernel, on CPython. tests/site/test_engine.py has it in a browser."""

import asyncio
import json
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
from view import runs

from cfkernel.browser.button import StopButton
from cfkernel.browser.worker import Worker
from cfkernel.jupyter import interrupts
from cfkernel.messages import LANGUAGE_VARIABLE


class Tab:
    """Stands in for the worker's JavaScript."""

    def __init__(self, root):
        self.heard, self.stop = [], False
        page = SimpleNamespace(
            post=lambda text: self.heard.append(json.loads(text)),
            wants_stop=lambda: self.stop,
            pause=lambda _seconds: None,
            memory=lambda _fresh=False: 0,
        )
        self.worker = Worker(page, str(root))
        self.worker.reset("en", "week")

    def ask(self, kind, **content):
        """What was published, by type, and the reply."""
        self.heard.clear()
        header = {"msg_id": f"{kind} {id(content)}", "msg_type": kind}
        self.worker.answer(json.dumps({"header": header, "metadata": {"cellId": "c"}, "content": content}))
        assert [self.heard[at]["content"] for at in (0, -1)] == [{"execution_state": each} for each in ("busy", "idle")]
        return {message["header"]["msg_type"]: message["content"] for message in self.heard[1:-1]}

    def value(self, code):
        answers = self.ask("execute_request", code=code)
        return answers["error"]["ename"] if "error" in answers else answers["execute_result"]["data"]["text/plain"]

    def put(self, name, text):
        self.worker.put_file(name, text and SimpleNamespace(to_bytes=text.encode))


@pytest.fixture
def in_a_tab(tmp_path, monkeypatch):
    """Runs a coroutine function with a `Tab`, and puts back what a worker sets for its whole process."""
    monkeypatch.setattr(interrupts, "new_reminder", interrupts.new_reminder)
    monkeypatch.setenv(LANGUAGE_VARIABLE, "en")
    before = signal.getsignal(signal.SIGALRM)

    async def begin(test):
        await test(Tab(tmp_path / "root"))

    yield lambda test: asyncio.run(begin(test))
    signal.signal(signal.SIGALRM, before)


def test_it_imports_nothing_that_a_browser_lacks():
    code = "import sys, cfkernel.browser.worker; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"IPython", "ipykernel", "ipywidgets", "anywidget", "traitlets", "psutil", "httpx"} & set(loaded) == set()


def test_cells_are_counted_and_errors_have_their_names(in_a_tab):
    async def test(tab):
        assert tab.value("x = 41; x + 1") == "42"
        failed = tab.ask("execute_request", code='throw(type="Shop.Empty", message="None left")')
        assert (failed["error"]["ename"], failed["error"]["evalue"]) == ("Shop.Empty", "None left")
        assert (failed["execute_reply"]["status"], failed["execute_reply"]["execution_count"]) == ("error", 2)
        silent = tab.ask("execute_request", code='writeOutput("a")', silent=True, user_expressions={"x": "x"})
        assert list(silent) == ["execute_reply"]
        assert silent["execute_reply"]["user_expressions"]["x"]["data"]["text/plain"] == "41"
        assert tab.ask("history_request", n=1)["history_reply"]["history"][0][:2] == [1, 2]
        assert tab.value("%nothing") == "UsageError"

    in_a_tab(test)


def test_it_completes_and_helps(in_a_tab):
    async def test(tab):
        tab.value("takings = 1; 1")
        assert tab.ask("complete_request", code="taki", cursor_pos=4)["complete_reply"]["matches"] == ["takings"]
        helped = tab.ask("inspect_request", code="threadJoin(", cursor_pos=5)["inspect_reply"]
        assert "threadJoin" in helped["data"]["text/plain"]
        assert tab.ask("is_complete_request", code="if (a) {")["is_complete_reply"]["status"] == "incomplete"
        assert tab.ask("kernel_info_request")["kernel_info_reply"]["language_info"]["name"] == "cfml"

    in_a_tab(test)


@pytest.mark.parametrize(("kind", "content"), [("complete_request", {}), ("debug_request", {"seq": 1})])
def test_a_request_that_it_cannot_answer_still_gets_a_reply(in_a_tab, kind, content):
    async def test(tab):
        assert tab.ask(kind, **content)[kind.replace("request", "reply")]["status"] == "error"

    in_a_tab(test)


def test_a_run_is_stepped_through_the_channel_until_a_reset_closes_it(in_a_tab):
    async def test(tab):
        opened = tab.ask("execute_request", code="%%cfstep\n" + runs.RACE)
        name, key = opened["comm_open"]["comm_id"], opened["comm_msg"]["data"]["content"]["key"]
        assert list(tab.ask("comm_info_request", target_name="jupyter.widget")["comm_info_reply"]["comms"]) == [name]
        tab.ask("comm_msg", comm_id=name, data={"method": "custom", "content": {"type": "finish", "key": key}})
        await asyncio.sleep(0)
        told = [each["content"]["data"]["content"] for each in tab.heard if each["header"]["msg_type"] == "comm_msg"]
        assert [(each["type"], each["seen"]) for each in told] == [("shown", 1)]
        tab.worker.reset("ms", "week")
        assert tab.heard[-1]["content"] == {"comm_id": name, "data": {}}
        assert "pelayar" in tab.ask("execute_request", code="%%lucee\n1")["error"]["evalue"]

    in_a_tab(test)


def test_cfml_reads_the_files_of_its_own_folder(in_a_tab, tmp_path):
    async def test(tab):
        for name in ("week/a/b.txt", "other/c.txt", "../outside.txt"):
            tab.put(name, "text")
        assert not (tmp_path / "outside.txt").exists()
        assert tab.value('fileRead("a/b.txt").len()') == "4"
        assert "error" in tab.ask("execute_request", code='fileRead("../other/c.txt")')
        tab.put("week/a", "a file now")
        tab.put("week/a/b.txt", None)
        assert tab.value('fileRead("a").len()') == "10"
        tab.put("week/a", None)
        assert tab.value('fileExists("a")') == "false"

    in_a_tab(test)


def test_stop_ends_a_wait_and_no_later_cell(in_a_tab):
    async def test(tab):
        tab.stop = True
        assert tab.value("kept = 7; sleep(2000);") == "KeyboardInterrupt"
        tab.stop = False
        assert tab.value("sleep(60); kept") == "7"

    in_a_tab(test)


def test_stop_waits_for_the_end_of_a_step_but_not_for_ever(monkeypatch):
    now, reached = [0.0], []
    button = StopButton(lambda: True)
    monkeypatch.setattr(interrupts, "new_reminder", button.reminder)
    monkeypatch.setattr("cfkernel.browser.button.time", SimpleNamespace(monotonic=lambda: now[0]))
    button.look()
    with pytest.raises(KeyboardInterrupt), button.working(), interrupts.interrupt_held():
        for now[0] in (0.2, 0.5, 0.7):
            button.look()
            reached.append(now[0])
    assert reached == [0.2, 0.5]
