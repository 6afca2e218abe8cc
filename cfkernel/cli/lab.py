"""`cfkernel lab`: give the learner a copy of the course and open JupyterLab on its index."""

import argparse
import os
import sys
from collections.abc import Container
from importlib.util import find_spec
from pathlib import Path

from cfkernel.messages import LANGUAGE_VARIABLE, LANGUAGES, say
from cfkernel.messages.parsers import Later, Parser
from cfkernel.messages.system import reason_of
from cfkernel.run_options import add_language_option

INDEX = "00-index.ipynb"
TOURS = {"en": "tour.ipynb", "ms": "tour-ms.ipynb"}
LEARNERS_FOLDER = "~/cfkernel-notebooks"
TEACHERS_FOLDER = "~/cfkernel-solutions"
KERNELS = {"en": "cfkernel", "ms": "cfkernel-ms"}


def add_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    # With no "-" among its prefixes this parser hands over every word, JupyterLab's options included.
    parser = subparsers.add_parser("lab", help=Later("help.lab"), add_help=False, prefix_chars="\0")
    parser.add_argument("words", nargs="*")
    parser.set_defaults(handler=open_lab)


def open_lab(args: argparse.Namespace) -> int:
    parser = _parser()
    parser.parse_known_args(args.words)  # Answers --help at once, and without JupyterLab.
    if find_spec("jupyterlab") is None:
        return _refuse(say("lab.no-jupyterlab", python=sys.executable))

    from cfkernel.cli import lab_server
    from cfkernel.cli.lab_copy import CourseCopy

    ours, lab_options = parser.parse_known_args(attach_values(args.words, {"solutions", *lab_server.switches()}))
    for word in lab_options:
        if not word.startswith("-"):
            parser.refuse(say("lab.left-over", word=repr(word)))

    usual = TEACHERS_FOLDER if ours.solutions else LEARNERS_FOLDER
    folder = Path(ours.folder or usual).expanduser().resolve()
    if folder.is_file():
        return _refuse(say("lab.is-a-file", folder=folder))
    if any((folder / _edition(language, not ours.solutions) / INDEX).exists() for language in LANGUAGES):
        return _refuse(say("lab.holds-copy" if ours.solutions else "lab.holds-solutions", folder=folder))
    copy = CourseCopy(folder)
    try:
        index = copy.bring(_edition(ours.language, ours.solutions), INDEX, TOURS[ours.language])
        for language in LANGUAGES:
            if language != ours.language and (folder / _edition(language, ours.solutions) / INDEX).exists():
                copy.bring(_edition(language, ours.solutions), INDEX, TOURS[language])
    except OSError as error:
        return _refuse(say("lab.cannot-copy", folder=error.filename or folder, reason=reason_of(error)))
    print(say("lab.folder", folder=folder), *copy.news(), sep="\n", file=sys.stderr)

    given = {option.partition("=")[0] for option in lab_options}
    defaults = lab_server.DEFAULTS | {
        "--ServerApp.root_dir": str(folder),
        "--LabApp.default_url": f"/lab/tree/{index}",
        # The launcher lists the default kernel first.
        "--MultiKernelManager.default_kernel_name": KERNELS[ours.language],
    }
    # The course's Python notebook has no kernelspec of ours to tell it the language.
    os.environ[LANGUAGE_VARIABLE] = ours.language
    lab_server.serve([f"{name}={value}" for name, value in defaults.items() if name not in given] + lab_options)
    return 0


def _refuse(complaint: str) -> int:
    print(f"cfkernel lab: {complaint}", file=sys.stderr)
    return 2


def _edition(language: str, solutions: bool) -> str:
    return f"solutions/{language}" if solutions else language


def _parser() -> Parser:
    parser = Parser(prog="cfkernel lab", description=Later("help.lab.description"), epilog=Later("help.lab.epilog"))
    usual = Later("help.lab.folder", learners=LEARNERS_FOLDER, teachers=TEACHERS_FOLDER)
    parser.add_argument("folder", metavar="DIR", nargs="?", help=usual)
    add_language_option(parser)
    parser.add_argument("--solutions", action="store_true", help=Later("help.lab.solutions"))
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
