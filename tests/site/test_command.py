"""What `cfkernel site` does to its folder. The slow parts of the build are replaced by small ones."""

import json
import shutil

import pytest

from cfkernel.cli import main
from cfkernel.grading.editions import packaged_notebooks
from cfkernel.site import build, folder
from cfkernel.site.draft import files_in

LESSON = "en/05-races.ipynb"


@pytest.fixture(autouse=True)
def release(monkeypatch):
    """What the engine is made of."""
    release = {"worker.js": b"1"}

    def build_small(draft):
        draft.engine = draft.publish("engine", release)
        (draft.root / "index.html").write_text(f"{draft.engine}\n")
        shutil.copytree(draft.notebooks, draft.root / "files")

    monkeypatch.setattr(build, "PARTS", [build_small])
    return release


@pytest.fixture
def site(tmp_path):
    return tmp_path / "my site"


@pytest.fixture
def run(site, capsys, monkeypatch):
    monkeypatch.setenv("CFKERNEL_LANGUAGE", "en")

    def run(*options, status=0):
        assert main(["site", str(site), *map(str, options)]) == status
        return capsys.readouterr().err

    return run


def write(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def notebook(kernel="cfkernel", code="", kind="code"):
    return json.dumps({"cells": [{"cell_type": kind, "source": code}], "metadata": {"kernelspec": {"name": kernel}}})


def test_solutions_are_there_only_while_they_are_asked_for(run, site):
    assert "every visitor can read them" in run("--solutions")
    assert (site / "files/solutions" / LESSON).exists()
    run()
    assert (site / "files" / LESSON).exists()
    assert not (site / "files/solutions").exists()


@pytest.mark.parametrize("name", ["index.html", "thesis/one.tex"])
def test_a_folder_that_is_not_ours_is_left_alone(run, site, name):
    write(site / name)
    assert "is not a site" in run(status=2)
    assert "bukan laman" in run("--language", "ms", status=2)
    assert files_in(site) == {name: b"mine"}


def test_a_rebuild_keeps_what_the_teacher_added(run, site, release):
    added = [write(site / ".git/HEAD")]
    run("--solutions")
    added += [write(site / "CNAME"), write(site / "files/solutions/notes.txt")]
    release["worker.js"] = b"2"
    run()
    assert [path.read_text() for path in added] == ["mine"] * 3


@pytest.mark.parametrize("name", ["index.html", f"files/solutions/{LESSON}"])
def test_an_edited_file_is_neither_replaced_nor_removed(run, site, name):
    run("--solutions")
    write(site / name)
    before = files_in(site)
    assert name in run(status=2)
    assert files_in(site) == before
    (site / name).unlink()
    run()


def test_gits_line_ends_are_no_edit(run, site, release):
    run()
    (site / "index.html").write_bytes((site / "index.html").read_bytes().replace(b"\n", b"\r\n"))
    release["worker.js"] = b"2"
    run()
    assert (site / (site / "index.html").read_text().strip() / "worker.js").read_bytes() == b"2"


def test_the_engine_before_this_one_stays_for_open_tabs(run, site, release):
    for contents, engines in [(b"1", "1"), (b"2", "12"), (b"2", "12"), (b"3", "23"), (b"2", "23")]:
        release["worker.js"] = contents
        run()
        assert sorted(path.read_text() for path in site.glob("engine/*/worker.js")) == list(engines)


def test_a_build_that_was_cut_short_is_finished_by_the_next(run, site, release, monkeypatch):
    run()
    replace = folder._replace

    def fill_the_disk(target, contents):
        if target.name == "index.html":
            raise OSError(28, "No space left on device")
        replace(target, contents)

    release["worker.js"] = b"2"
    with monkeypatch.context() as patch:
        patch.setattr(folder, "_replace", fill_the_disk)
        assert "No space left" in run("--solutions", status=2)
    assert (site / (site / "index.html").read_text().strip() / "worker.js").read_bytes() == b"1"
    release["worker.js"] = b"3"
    run()
    assert not (site / "files/solutions").exists()
    assert sorted(path.read_text() for path in site.glob("engine/*/worker.js")) == ["1", "3"]


@pytest.mark.parametrize("record", ["", "[]", '{"written": {"../outside": ["DIGEST"]}, "current": []}'])
def test_a_damaged_record_loses_nothing(run, site, tmp_path, record):
    outside = write(tmp_path / "outside")
    write(site / folder.RECORD, record.replace("DIGEST", folder._digest(outside)))
    run(status=2)
    assert outside.read_text() == "mine"


def test_a_teachers_folder_gives_only_its_teaching_files(run, site, tmp_path):
    week = tmp_path / "week 1"
    write(week / "a.ipynb", notebook())
    for name in ("parts/Till.cfc", "marks.csv", ".env", "Solutions/b.cfm", ".ipynb_checkpoints/a.ipynb"):
        write(week / name)
    (week / "private.md").symlink_to(write(tmp_path / "private.md"))
    said = run("--notebooks", week, "--notebooks", write(tmp_path / "prices.csv"))
    assert sorted(files_in(site / "files/week 1")) == ["a.ipynb", "parts/Till.cfc"]
    assert (site / "files/prices.csv").exists()
    assert "(2): week 1/marks.csv, week 1/private.md" in said
    assert "(1): week 1/Solutions/b.cfm" in said
    run("--notebooks", week, "--solutions")
    assert (site / "files/week 1/Solutions/b.cfm").exists()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ipynb", "{", "a.ipynb"),
        ("a.ipynb", notebook("python3"), "is for the kernel `python3`"),
        ("a.ipynb", (packaged_notebooks() / "solutions" / LESSON).read_bytes().decode(), "the course's solution"),
        ("a.ipynb", notebook(code="// BEGIN SOLUTION"), "nbgrader marks"),
        ("a.ipynb", notebook(code="=== BEGIN MARK SCHEME ===", kind="markdown"), "nbgrader marks"),
        ("EN/a.ipynb", notebook(), "that name is taken"),
        ("week #1/a.ipynb", notebook(), 'has "#" in its name'),
        ("100%.ipynb", notebook(), 'has "%" in its name'),
        ("mine/marks.csv", "", "has no notebook"),
    ],
    ids=["damaged", "python", "solved", "nbgrader", "nbgrader-prose", "taken", "hash", "percent", "empty"],
)
def test_a_teachers_file_that_does_not_fit_is_refused(run, site, tmp_path, name, text, message):
    write(tmp_path / name, text)
    assert message in run("--notebooks", tmp_path / name.partition("/")[0], status=2)
    assert not site.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--lan", "--lan needs --serve"),
        ("--serve --port 70000", "from 0 to 65535"),
        ("--serve --port 0 --no-build", "holds no site yet"),
        ("--serve --no-build --solutions", "--solutions needs a build"),
        ("--notebooks nowhere", "there is no"),
    ],
)
def test_a_wrong_call_is_explained(run, site, options, message):
    assert message in run(*options.split(), status=2)
    assert not site.exists()
