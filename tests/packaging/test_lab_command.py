import os
import sys
from pathlib import Path

import pytest
from browser.jupyter_server import serve

from cfkernel.cli import main
from cfkernel.cli.lab import copy_missing

TOUR = Path(__file__).parents[2] / "notebooks" / "tour.ipynb"


@pytest.fixture
def launched(monkeypatch, tmp_path):
    """The options that JupyterLab would have been started with, by a user whose home is `tmp_path`."""
    options = []
    monkeypatch.setattr("cfkernel.cli.lab.start_jupyterlab", options.extend)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setenv("CFKERNEL_LANGUAGE", "")
    monkeypatch.chdir(tmp_path)
    return options


def test_jupyterlab_opens_on_the_index_and_fetches_no_news(tmp_path):
    folder = tmp_path / "kelas été 1"
    with serve([sys.executable, "-m", "cfkernel.cli", "lab", str(folder)], tmp_path) as server:
        assert server.root == folder.resolve()
        assert server.get("api/contents/en/00-index.ipynb").json()["type"] == "notebook"
        assert "/lab/tree/en/00-index.ipynb?token=" in server.log.read_text(encoding="utf-8", errors="replace")
        assert server.get("lab/api/news").json() == {"news": []}
        assert server.get("lab/api/update").json() == {"notification": None}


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
    assert [option for option in launched if "App." not in option] == passed_on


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
    wanted = [TOUR, *(TOUR.parent / edition).glob("*.ipynb")]
    assert copies == {path.relative_to(TOUR.parent).as_posix(): path.read_bytes() for path in wanted}
    assert f"--LabApp.default_url=/lab/tree/{edition}/00-index.ipynb" in launched
    assert os.environ["CFKERNEL_LANGUAGE"] == edition[-2:]


@pytest.mark.parametrize(("first", "second"), [([], ["--solutions"]), (["--solutions"], [])])
def test_solutions_and_a_learners_copy_never_share_a_folder(launched, tmp_path, capsys, first, second):
    assert main(["lab", "mine", "--language", "ms", *first]) == 0
    before = set(tmp_path.rglob("*"))
    assert main(["lab", "mine", *second]) == 2
    assert "Give another folder" in capsys.readouterr().err
    assert set(tmp_path.rglob("*")) == before


def test_an_option_replaces_our_default(launched):
    main(["lab", "--LabApp.default_url", "/lab"])
    assert [option for option in launched if "default_url" in option] == ["--LabApp.default_url=/lab"]


def test_only_missing_files_are_copied(tmp_path):
    source, target = tmp_path / "source", tmp_path / "target"
    for path in ["edited.ipynb", "new.ipynb", "part/new.ipynb", ".ipynb_checkpoints/old.ipynb"]:
        (source / path).parent.mkdir(parents=True, exist_ok=True)
        (source / path).write_bytes(b"ours")
    target.mkdir()
    (target / "edited.ipynb").write_bytes(b"theirs")

    copy_missing(source, target)

    copies = {path.relative_to(target).as_posix(): path.read_bytes() for path in target.rglob("*.ipynb")}
    assert copies == {"edited.ipynb": b"theirs", "new.ipynb": b"ours", "part/new.ipynb": b"ours"}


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
