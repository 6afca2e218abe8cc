"""`cfkernel install`: register the kernel and the highlighter for a Jupyter in another environment."""

import argparse
import json
import shutil
import sys
from pathlib import Path

from cfkernel.run_options import add_language_option

SHARE = Path(__file__).parent.parent / "share"
KERNELSPECS = {"cfkernel": "kernelspec", "cfkernel-ms": "kernelspec-ms"}
HIGHLIGHTER_NAME = "cfkernel-highlighter"

# Copying the widgets' front ends as well would hide the versions that the other environment's own kernels rely on.
DONE = """\
Registered the kernels in {kernels}
Registered the highlighter in {highlighter}
For live widgets, run this in the environment that has Jupyter, and then restart Jupyter:
    python -m pip install anywidget=={anywidget}"""


def add_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = subparsers.add_parser(
        "install",
        help="register the kernel for a Jupyter in another environment",
        description="Register the kernel, run by this Python, and the highlighter for a Jupyter installed elsewhere.",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--user", action="store_true", help="for every Jupyter that you start (the default)")
    where.add_argument(
        "--sys-prefix", dest="prefix", action="store_const", const=sys.prefix, help="in this Python environment"
    )
    where.add_argument("--prefix", metavar="DIR", help="in the Python environment at DIR")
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
        print(f"cfkernel install: there is no folder {prefix}", file=sys.stderr)
        return 2

    highlighter = data / "labextensions" / HIGHLIGHTER_NAME
    try:
        kernels = " and ".join(map(str, register_kernels(data)))
        _replace(highlighter, SHARE / "labextension")
    except OSError as error:
        print(f"cfkernel install: cannot write to {data}: {error}", file=sys.stderr)
        return 2
    print(DONE.format(kernels=kernels, highlighter=highlighter, anywidget=version("anywidget")), file=sys.stderr)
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
