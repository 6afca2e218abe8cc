"""`cfkernel install`: register the kernel and the highlighter for a Jupyter in another environment."""

import argparse
import json
import shutil
import sys
from pathlib import Path

from cfkernel.messages import say
from cfkernel.messages.parsers import Later
from cfkernel.run_options import add_language_option

SHARE = Path(__file__).parent.parent / "share"
KERNELSPECS = {"cfkernel": "kernelspec", "cfkernel-ms": "kernelspec-ms"}
HIGHLIGHTER_NAME = "cfkernel-highlighter"


def add_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = subparsers.add_parser(
        "install",
        help=Later("help.command.install"),
        description=Later("help.command.install.about"),
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--user", action="store_true", help=Later("help.command.install.user"))
    where.add_argument(
        "--sys-prefix",
        dest="prefix",
        action="store_const",
        const=sys.prefix,
        help=Later("help.command.install.sys-prefix"),
    )
    where.add_argument("--prefix", metavar="DIR", help=Later("help.command.install.prefix"))
    add_language_option(parser)
    parser.set_defaults(handler=install)


def install(args: argparse.Namespace) -> int:
    from importlib.metadata import version

    from jupyter_core.paths import jupyter_data_dir

    if args.prefix is None:
        data = Path(jupyter_data_dir())
    elif (prefix := Path(args.prefix).expanduser()).is_dir():
        data = prefix.resolve() / "share" / "jupyter"
    else:
        print(say("command.install.no-folder", folder=prefix), file=sys.stderr)
        return 2

    highlighter = data / "labextensions" / HIGHLIGHTER_NAME
    try:
        english, malay = register_kernels(data)
        _replace(highlighter, SHARE / "labextension")
    except OSError as error:
        print(say("command.install.cannot-write", folder=data, reason=error), file=sys.stderr)
        return 2
    # Copying the widgets' front ends as well would hide the versions that the other environment's own kernels rely on.
    done = say(
        "command.install.done", english=english, malay=malay, highlighter=highlighter, anywidget=version("anywidget")
    )
    print(done, file=sys.stderr)
    return 0


def register_kernels(data: Path) -> list[Path]:
    """Puts the kernelspec of each language into a Jupyter data folder."""
    folders = [data / "kernels" / name for name in KERNELSPECS]
    for folder in folders:
        _replace(folder, SHARE / KERNELSPECS[folder.name])
        _use_this_python(folder / "kernel.json")
    return folders


def _replace(target: Path, source: Path) -> None:
    # Installers may hard-link files to their cache, so writing over them would change other environments too.
    if target.exists():
        shutil.rmtree(target)
    shutil.copytree(source, target, copy_function=shutil.copyfile)


def _use_this_python(kernel_json: Path) -> None:
    spec = json.loads(kernel_json.read_text(encoding="utf-8"))
    spec["argv"][0] = sys.executable
    kernel_json.write_text(json.dumps(spec, indent=2), encoding="utf-8")
