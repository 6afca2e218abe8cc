"""Gathers the notebooks that a site holds."""

from pathlib import Path

from cfkernel.grading.editions import packaged_notebooks


def gather_course(folder: Path, solutions: bool) -> None:
    source = packaged_notebooks()
    for file in source.rglob("*"):
        parts = file.relative_to(source).parts
        if file.is_file() and not any(map(_is_hidden, parts)) and (solutions or parts[0] != "solutions"):
            _copy(file, folder.joinpath(*parts))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__"))


def _copy(file: Path, target: Path) -> None:
    """Only contents are copied, so a read-only installation still gives writable files."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(file.read_bytes())
