import os
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from browser.jupyter_server import LOOPBACK_OPTIONS, private_environment, quiet_lines, serve

from cfkernel.cli import main

TOUR = Path(__file__).parents[2] / "notebooks" / "tour.ipynb"


@pytest.fixture
def launched(monkeypatch, tmp_path):
    """The options that JupyterLab would have been started with, by a user whose home is `tmp_path`."""
    options = []
    monkeypatch.setattr("cfkernel.cli.lab_server.serve", options.extend)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setenv("CFKERNEL_LANGUAGE", "")
    monkeypatch.chdir(tmp_path)
    return options


def test_jupyterlab_opens_on_the_index_quietly_and_needs_no_news_or_node(tmp_path, monkeypatch):
    # As Node fails when Python's environment lies in a project of ES modules.
    (node := tmp_path / "bin/node").parent.mkdir()
    node.write_text('#!/bin/sh\necho "$@" >> "${0%/*}/ran"\necho "require is not defined" >&2\nexit 1\n')
    node.chmod(0o755)
    monkeypatch.setenv("PATH", str(node.parent))
    folder = tmp_path / "kelas été 1"
    with serve([sys.executable, "-m", "cfkernel.cli", "lab", str(folder)], tmp_path) as server:
        assert server.root == folder.resolve()
        assert server.get("api/contents/en/00-index.ipynb").json()["type"] == "notebook"
        assert server.get("lab/api/news").json() == {"news": []}
        assert server.get("lab/api/update").json() == {"notification": None}
        assert server.get("lab/api/extensions").json()
        with pytest.raises(httpx.HTTPStatusError):
            server.get("api/contents/absent.ipynb")
    assert not node.with_name("ran").exists()
    assert server.log.read_text(encoding="utf-8").splitlines() == quiet_lines(server)


def read_until(process, end):
    shown = ""
    while not shown.endswith(end):
        shown += process.stdout.read(1) or pytest.fail(shown)
    return shown


@pytest.mark.skipif(os.name == "nt", reason="it needs a pseudo-terminal")
def test_a_mistyped_option_and_a_fault_are_shown_and_ctrl_c_twice_stops_it(tmp_path):
    keyboard, terminal = os.openpty()
    command = [sys.executable, "-m", "cfkernel.cli", "lab", "mine", "--prot=1", *LOOPBACK_OPTIONS]
    streams = {"stdin": terminal, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=tmp_path, env=private_environment(tmp_path), text=True, **streams) as process:
        try:
            _, warning, address, _ = (process.stdout.readline() for _ in range(4))
            assert "prot" in warning
            url = httpx.URL(address.split()[-1]).copy_with(path="/api/kernels")
            assert httpx.post(url, json={"name": "absent"}, trust_env=False, timeout=60).is_server_error
            assert "NoSuchKernel" in read_until(process, "referer=None\n")
            process.send_signal(signal.SIGINT)
            assert read_until(process, "? ") == "Shut down this Jupyter server (y/[n])? "
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
            assert process.stdout.read() == "\nJupyterLab has stopped.\n"
        finally:
            process.kill()
            os.close(keyboard)
            os.close(terminal)


@pytest.mark.parametrize(
    ("words", "folder", "passed_on"),
    [
        ([], "cfkernel-notebooks", []),
        (["--port", "8890"], "cfkernel-notebooks", ["--port=8890"]),
        (["--no-browser", "mine"], "mine", ["--no-browser"]),
        (["--allow-root", "mine", "--port", "8890"], "mine", ["--allow-root", "--port=8890"]),
        (["--port=8890", "~/a b/c"], "a b/c", ["--port=8890"]),
    ],
)
def test_the_folder_may_stand_anywhere_among_the_options(launched, tmp_path, words, folder, passed_on):
    assert main(["lab", *words]) == 0
    assert (tmp_path / folder / "tour.ipynb").read_bytes() == TOUR.read_bytes()
    assert f"--ServerApp.root_dir={(tmp_path / folder).resolve()}" in launched
    assert [option for option in launched if "." not in option] == passed_on


@pytest.mark.parametrize(
    ("words", "folder", "edition"),
    [
        ([], "cfkernel-notebooks", "en"),
        (["--language", "ms", "mine"], "mine", "ms"),
        (["--solutions"], "cfkernel-solutions", "solutions/en"),
        (["--solutions", "mine", "--language=ms"], "mine", "solutions/ms"),
    ],
)
def test_only_the_chosen_edition_is_copied_and_opened(launched, tmp_path, words, folder, edition):
    assert main(["lab", *words]) == 0
    copies = {path.relative_to(tmp_path / folder).as_posix(): path.read_bytes() for path in tmp_path.rglob("*.ipynb")}
    tour = TOUR.with_stem("tour-ms") if edition.endswith("ms") else TOUR
    wanted = [tour, *(TOUR.parent / edition).glob("*.ipynb")]
    assert copies == {path.relative_to(TOUR.parent).as_posix(): path.read_bytes() for path in wanted}
    assert f"--LabApp.default_url=/lab/tree/{edition}/00-index.ipynb" in launched
    assert os.environ["CFKERNEL_LANGUAGE"] == edition[-2:]


@pytest.mark.parametrize(("first", "second"), [([], ["--solutions"]), (["--solutions"], [])])
def test_solutions_and_a_learners_copy_never_share_a_folder(launched, tmp_path, capsys, first, second):
    assert main(["lab", "mine", "--language", "ms", *first]) == 0
    before = set(tmp_path.rglob("*"))
    assert main(["lab", "mine", "--language", "en", *second]) == 2
    assert "Give another folder" in capsys.readouterr().err
    assert set(tmp_path.rglob("*")) == before


def test_an_option_replaces_our_default(launched):
    main(["lab", "--LabApp.default_url", "/lab"])
    assert [option for option in launched if "default_url" in option] == ["--LabApp.default_url=/lab"]


def test_a_file_is_no_folder(launched, tmp_path, capsys):
    (tmp_path / "mine.ipynb").write_bytes(b"theirs")
    assert main(["lab", "mine.ipynb"]) == 2
    assert "mine.ipynb is a file" in capsys.readouterr().err
    assert (tmp_path / "mine.ipynb").read_bytes() == b"theirs"
    assert launched == []


def test_an_unquoted_name_with_a_space_is_refused(launched, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["lab", "my", "class"])
    assert "in quotes" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == launched == []


def test_a_missing_jupyterlab_is_named(launched, monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(sys.modules, "jupyterlab", None)
    assert main(["lab"]) == 2
    assert "JupyterLab is not installed" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == launched == []
