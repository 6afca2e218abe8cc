"""Every notebook, from top to bottom in a real kernel."""

import re

import pytest
from browser.jupyter_server import private_environment
from nbclient import NotebookClient

from cfkernel.cli.install import register_kernels

from .lessons import build, each_lesson, fold, lesson

pytestmark = pytest.mark.notebooks
OTHER_LANGUAGE = {"en": "Ulang larian ini", "ms": "Repeat this run"}


def unpaced(source, language):
    source, paced = re.subn(r"^(%%cf(?:ml|exercise)\b.*)", r"\1 --speed 0", source, count=1, flags=re.MULTILINE)
    plain_cfml = language == "cfml" and not paced and not source.startswith("%")
    return f"%%cfml --speed 0\n{source}" if plain_cfml else source


def shown(cell):
    return fold(" ".join(output.get("text") or output.get("data", {}).get("text/plain", "") for output in cell.outputs))


@each_lesson
@pytest.mark.parametrize("language", build.LANGUAGES)
@pytest.mark.parametrize("edition", ["learner", "solutions"])
def test_only_unsolved_exercises_and_pinned_errors_fail(name, language, edition, tmp_path, monkeypatch):
    if edition == "solutions" and not lesson(name).code("solution"):
        pytest.skip("it has no exercises, so it has the same cells as the learner's")
    notebook = build.notebook(lesson(name), language, solutions=edition == "solutions")
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in cells:
        cell.source = unpaced(cell.source, notebook.metadata.kernelspec.language)
    register_kernels(tmp_path / "data")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "data"))
    if lesson(name).code("python"):
        monkeypatch.setenv("CFKERNEL_LANGUAGE", language)
    client = NotebookClient(notebook, timeout=300, startup_timeout=120, allow_errors=True)
    client.execute(cwd=tmp_path, env=private_environment(tmp_path))
    assert_outputs(cells, name, language, edition)


def assert_outputs(cells, name, language, edition):
    assert OTHER_LANGUAGE[language] not in " ".join(map(shown, cells))
    codes = lesson(name).code("cfml", "python", "puzzle", "given", "starter", "check")
    for code, cell in zip(codes, cells, strict=True):
        errors = [f"{output.ename}: {output.evalue}" for output in cell.outputs if output.output_type == "error"]
        if code.kind == "check":
            assert bool(errors) == (edition == "learner"), f"{code.where}: {errors}"
            assert not any(error.startswith("UsageError") for error in errors), f"{code.where}: {errors}"
        elif not (code.kind == "starter" and edition == "learner") and "outcomes" not in code.settings:
            assert bool(errors) == ("error" in code.settings), f"{code.where}: {errors}"
            assert fold(code.settings.get("output", "")) in shown(cell), code.where
