"""A learner's zip file is marked as the folder that it would unpack to."""

import struct
import zipfile

import pytest

from cfkernel.cli import main
from cfkernel.grading import archives
from cfkernel.grading.submissions import Handins

from .classes import TEACHER, read, save, stock, tickets, till

RIGHT = [tickets(), stock(), till()]


def pack(path, files, method=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.fixture
def right(tmp_path):
    return save(tmp_path / "right.ipynb", RIGHT).read_bytes()


def problem(tmp_path):
    (submission,) = Handins(tmp_path / "in", tmp_path / "lesson.ipynb", None, tmp_path).read()
    assert not submission.answers
    return submission.problem


def test_it_gets_the_marks_of_its_notebooks(tmp_path, right):
    folder, teacher = tmp_path / "in", save(tmp_path / "lesson.ipynb", TEACHER)
    wrong = save(folder / "loose.ipynb", [tickets("request.sold++;"), stock()]).read_bytes()
    pack(folder / "packed.ZIP", {"en/lesson.ipynb": wrong, "en/other.ipynb": b"{", "__MACOSX/lesson.ipynb": right})
    pack(folder / "portal" / "cfkernel-work.zip", {"en\\lesson.ipynb": right, "notes.txt": "x"})
    pack(folder / "climbing.zip", {"../../escaped.ipynb": right, "lesson.ipynb": right})
    save(folder / "backed-up" / "lesson.ipynb", RIGHT)
    pack(folder / "backed-up" / "old.zip", {"lesson.ipynb": wrong})
    assert main(["grade", str(teacher), str(folder), "--out", str(tmp_path), "--jobs", "1"]) == 0

    rows = read((tmp_path / "lesson-marks.csv").read_bytes())
    assert {name: [row[f"{id} status"] for id in ("tickets", "stock", "till")] for name, row in rows.items()} == {
        "loose.ipynb": ["failed", "passed", "missing"],
        "packed.ZIP": ["failed", "passed", "missing"],
        "portal/": ["passed"] * 3,
        "climbing.zip": ["passed"] * 3,
        "backed-up/": ["passed"] * 3,
    }
    assert not list(tmp_path.parent.glob("**/escaped.ipynb"))


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda content: b"", "a.zip is not a zip file"),
        (lambda content: content[:-30], "a.zip is not a zip file"),
        (lambda content: content[:60] + bytes(20) + content[80:], "a.zip/lesson.ipynb is not a zip file"),
        (lambda content: overwritten(content, 8, "<H", 1), "need a password"),
        (lambda content: overwritten(content, 10, "<H", zipfile.ZIP_BZIP2), "is not a zip file"),
        (lambda content: overwritten(content, 24, "<I", 10), "is not a zip file"),
        (lambda content: overwritten(content, 24, "<I", 150_000_000), "larger than 100 MB"),
        (lambda content: overwritten(content, 24, "<I", 4_000_000_000), "more than 200 MB"),
    ],
)
def test_a_damaged_or_lying_one_is_unreadable(tmp_path, right, spoil, said):
    path = pack(tmp_path / "in" / "a.zip", {"lesson.ipynb": right})
    path.write_bytes(spoil(path.read_bytes()))
    assert said in problem(tmp_path)


def overwritten(content, offset, form, value):
    """With another value in a field of the first entry of the archive's directory."""
    changed = bytearray(content)
    struct.pack_into(form, changed, content.index(b"PK\x01\x02") + offset, value)
    return bytes(changed)


def test_one_with_no_notebook_or_too_many_is_unreadable(tmp_path):
    pack(tmp_path / "in" / "a.zip", {"inner.zip": b""})
    assert problem(tmp_path) == "a.zip holds no notebook."
    pack(tmp_path / "in" / "a.zip", {f"{number}.ipynb": b"" for number in range(archives.MOST_NOTEBOOKS + 1)})
    assert "more than 500 notebooks" in problem(tmp_path)
