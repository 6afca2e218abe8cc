"""`cfkernel lab`: give the learner a copy of the course and open JupyterLab on its index."""

import argparse
import os
import sys
from collections.abc import Container
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from cfkernel.messages import LANGUAGE_VARIABLE, LANGUAGES

INDEX = "00-index.ipynb"
TOUR = "tour.ipynb"
LEARNERS_FOLDER = "~/cfkernel-notebooks"
TEACHERS_FOLDER = "~/cfkernel-solutions"
SUMMARY = "copy the course to a folder and open JupyterLab on its index"

NO_JUPYTERLAB = """\
cfkernel lab: JupyterLab is not installed for {python}.
Install it there with `python -m pip install jupyterlab`, or run `cfkernel install` to use a Jupyter that you have."""


def add_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    # With no "-" among its prefixes this parser hands over every word, JupyterLab's options included.
    parser = subparsers.add_parser("lab", help=SUMMARY, add_help=False, prefix_chars="\0")
    parser.add_argument("words", nargs="*")
    parser.set_defaults(handler=open_lab)


def open_lab(args: argparse.Namespace) -> int:
    parser = _parser()
    parser.parse_known_args(args.words)  # Answers --help at once, and without JupyterLab.
    if find_spec("jupyterlab") is None:
        print(NO_JUPYTERLAB.format(python=sys.executable), file=sys.stderr)
        return 2

    from cfkernel.cli import lab_server

    ours, lab_options = parser.parse_known_args(attach_values(args.words, {"solutions", *lab_server.switches()}))
    for word in lab_options:
        if not word.startswith("-"):
            parser.error(f"give one folder, in quotes if its name has spaces: {word!r} is left over")

    usual = TEACHERS_FOLDER if ours.solutions else LEARNERS_FOLDER
    folder = Path(ours.folder or usual).expanduser().resolve()
    if folder.is_file():
        print(f"cfkernel lab: {folder} is a file. Give a folder, and open the file from JupyterLab.", file=sys.stderr)
        return 2
    if any((folder / _edition(language, not ours.solutions) / INDEX).exists() for language in LANGUAGES):
        held = "a learner's copy" if ours.solutions else "the solutions"
        print(f"cfkernel lab: {folder} holds {held}. Give another folder, to keep the two apart.", file=sys.stderr)
        return 2
    edition = _edition(ours.language, ours.solutions)
    try:
        for part in (edition, TOUR):
            copy_missing(packaged_notebooks() / part, folder / part)
    except OSError as error:
        print(f"cfkernel lab: cannot copy the notebooks to {folder}: {error}", file=sys.stderr)
        return 2
    print(f"Your notebooks are in {folder}", file=sys.stderr)

    given = {option.partition("=")[0] for option in lab_options}
    defaults = lab_server.DEFAULTS | {
        "--ServerApp.root_dir": str(folder),
        "--LabApp.default_url": f"/lab/tree/{edition}/{INDEX}",
    }
    # The course's Python notebook has no kernelspec of ours to tell it the language.
    os.environ[LANGUAGE_VARIABLE] = ours.language
    lab_server.serve([f"{name}={value}" for name, value in defaults.items() if name not in given] + lab_options)
    return 0


def _edition(language: str, solutions: bool) -> str:
    return f"solutions/{language}" if solutions else language


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cfkernel lab",
        description="Copy the course to a folder, never over a file that is there, and open JupyterLab on its index.",
        epilog="Other options, such as --no-browser and --port 8890, go to JupyterLab.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", help=f"default: {LEARNERS_FOLDER}, or {TEACHERS_FOLDER} with --solutions"
    )
    parser.add_argument("--language", choices=LANGUAGES, default="en", help="English or Malay (default: en)")
    parser.add_argument("--solutions", action="store_true", help="the teacher's edition, with the exercises solved")
    return parser


def attach_values(words: list[str], switches: Container[object]) -> list[str]:
    """Rewrite `--port 8890` as `--port=8890`, so that an option's value is never taken for the folder."""
    attached: list[str] = []
    for word in words:
        previous = attached[-1] if attached else ""
        wants_value = previous.startswith("--") and "=" not in previous and previous[2:] not in switches
        if wants_value and not word.startswith("-"):
            attached[-1] = f"{previous}={word}"
        else:
            attached.append(word)
    return attached


def packaged_notebooks() -> Path:
    """A wheel carries the notebooks inside the package; in a checkout they stand beside it."""
    package = Path(__file__).parent.parent
    inside = package / "notebooks"
    return inside if inside.is_dir() else package.parent / "notebooks"


def copy_missing(source: Path, target: Path) -> None:
    """Copy what `target` lacks. Only contents are copied, so a read-only installation still gives writable files."""
    if source.is_dir():
        for path in source.iterdir():
            if not path.name.startswith((".", "__pycache__")):
                copy_missing(path, target / path.name)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    contents = source.read_bytes()
    with suppress(FileExistsError), target.open("xb") as copy:
        copy.write(contents)
