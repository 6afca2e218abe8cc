"""`cfkernel lab`: give the learner a copy of the notebooks and open JupyterLab on the first."""

import argparse
import sys
from collections.abc import Container
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

FIRST_NOTEBOOK = "tour.ipynb"
DEFAULT_FOLDER = "~/cfkernel-notebooks"
SUMMARY = "copy the notebooks to a folder and open JupyterLab on the tour"

# Besides opening the tour, these keep JupyterLab from reaching for the network.
LAB_DEFAULTS = {
    "--LabApp.default_url": f"/lab/tree/{FIRST_NOTEBOOK}",
    "--LabApp.news_url": "None",
    "--LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager": "readonly",
}
ANNOUNCEMENTS = "@jupyterlab/apputils-extension:announcements"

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

    from jupyter_server.serverapp import flags as server_flags
    from jupyterlab.labapp import LabApp

    ours, lab_options = parser.parse_known_args(attach_values(args.words, {*server_flags, *LabApp.flags}))
    for word in lab_options:
        if not word.startswith("-"):
            parser.error(f"give one folder, in quotes if its name has spaces: {word!r} is left over")

    folder = Path(ours.folder).expanduser().resolve()
    if folder.is_file():
        print(f"cfkernel lab: {folder} is a file. Give a folder, and open the file from JupyterLab.", file=sys.stderr)
        return 2
    try:
        copy_missing(packaged_notebooks(), folder)
    except OSError as error:
        print(f"cfkernel lab: cannot copy the notebooks to {folder}: {error}", file=sys.stderr)
        return 2
    print(f"Your notebooks are in {folder}", file=sys.stderr)

    given = {option.partition("=")[0] for option in lab_options}
    defaults = LAB_DEFAULTS | {"--ServerApp.root_dir": str(folder)}
    start_jupyterlab([f"{name}={value}" for name, value in defaults.items() if name not in given] + lab_options)
    return 0


def start_jupyterlab(options: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    server = LabApp.initialize_server(options)  # type: ignore[no-untyped-call]
    server.web_app.settings["page_config_hook"] = _without_announcements
    server.start()


def _without_announcements(_handler: object, page: dict[str, Any]) -> dict[str, Any]:
    # JupyterLab asks whether to fetch news even when it has none, and no option stops that.
    return page | {"disabledExtensions": [*page.get("disabledExtensions", []), ANNOUNCEMENTS]}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cfkernel lab",
        description="Copy the notebooks to a folder, never over a file that is there, and open JupyterLab on the tour.",
        epilog="Other options, such as --no-browser and --port 8890, go to JupyterLab.",
        allow_abbrev=False,
    )
    parser.add_argument("folder", metavar="DIR", nargs="?", default=DEFAULT_FOLDER, help="default: %(default)s")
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
    target.mkdir(parents=True, exist_ok=True)
    for path in source.iterdir():
        if path.name.startswith((".", "__pycache__")):
            continue
        if path.is_dir():
            copy_missing(path, target / path.name)
            continue
        contents = path.read_bytes()
        with suppress(FileExistsError), (target / path.name).open("xb") as copy:
            copy.write(contents)
