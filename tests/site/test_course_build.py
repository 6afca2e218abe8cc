"""What the course's folder holds."""

import json
from importlib.metadata import version

from cfkernel.site.course import JUPYTERLITE
from cfkernel.site.course_files import write_files


def revisions(tmp_path, name, source):
    notebook = {"cells": [{"cell_type": "code", "source": source}], "metadata": {}}
    (tmp_path / name / "week 1").mkdir(parents=True)
    (tmp_path / name / "week 1/é.ipynb").write_text(json.dumps(notebook), encoding="utf-8-sig")
    (tmp_path / name / "week 1/Tea.cfc").write_bytes(b"component {}\r\n")
    return write_files(tmp_path / name, tmp_path / f"{name}-course", [])


def test_the_extension_is_made_for_the_jupyterlite_that_is_installed():
    assert version("jupyterlite-core") == JUPYTERLITE


def test_a_revision_follows_the_cells(tmp_path):
    first = revisions(tmp_path, "a", "1")
    assert list(first) == ["week 1/é.ipynb"]
    assert first == revisions(tmp_path, "b", "1") != revisions(tmp_path, "c", "2")


def test_other_files_are_listed_and_kept_as_they_are(tmp_path):
    revisions(tmp_path, "a", "1")
    listing = json.loads((tmp_path / "a-course/api/contents/week 1/all.json").read_bytes())["content"]
    assert {each["path"]: each["type"] for each in listing} == {"week 1/Tea.cfc": "file", "week 1/é.ipynb": "notebook"}
    assert (tmp_path / "a-course/files/week 1/Tea.cfc").read_bytes() == b"component {}\r\n"


def test_a_notebook_that_names_no_kernel_gets_the_first(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/a.ipynb").write_text('{"cells": [], "metadata": {}}')
    (tmp_path / "course").mkdir()
    specs = [{"name": name, "display_name": name, "language": "cfml"} for name in ("cfkernel-ms", "cfkernel")]
    write_files(
        tmp_path / "own", tmp_path / "course", [{"spec": each, "info": {"language_info": {}}} for each in specs]
    )
    assert json.loads((tmp_path / "course/files/a.ipynb").read_bytes())["metadata"]["kernelspec"] == specs[0]
