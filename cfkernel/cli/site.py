"""`cfkernel site`: write the course and the playground as a static site, and serve it."""

from __future__ import annotations

import argparse
import sys
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from cfkernel.messages import say
from cfkernel.messages.parsers import Later
from cfkernel.messages.system import reason_of
from cfkernel.run_options import add_language_option
from cfkernel.values.usage import UsageError

if TYPE_CHECKING:
    from cfkernel.site.serving import SiteServer

USUAL_PORT = 8000
_EXTRA = ("jupyterlite_core", "jupyter_builder")


def add_command(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    parser = subparsers.add_parser("site", help=Later("help.site"), description=Later("help.site.description"))
    parser.add_argument("folder", metavar="DIR", type=Path, help=Later("help.site.folder"))
    add_language_option(parser)
    parser.add_argument("--solutions", action="store_true", help=Later("help.site.solutions"))
    parser.add_argument(
        "--notebooks", action="append", default=[], type=Path, metavar="PATH", help=Later("help.site.notebooks")
    )
    parser.add_argument("--serve", action="store_true", help=Later("help.site.serve"))
    parser.add_argument("--lan", action="store_true", help=Later("help.site.lan"))
    parser.add_argument("--port", type=int, metavar="N", help=Later("help.site.port", port=USUAL_PORT))
    parser.add_argument("--no-build", action="store_true", help=Later("help.site.no-build"))
    parser.set_defaults(handler=make_site)


def make_site(args: argparse.Namespace) -> int:
    folder = args.folder.expanduser().absolute()
    try:
        _check_options(args)
        with ExitStack() as stack:
            # A busy port is found before the wait for the build.
            server = stack.enter_context(_listen(folder, args)) if args.serve else None
            if args.no_build:
                _check_built(folder)
            else:
                _build(folder, args)
            if server:
                _serve(server, args.lan)
    except UsageError as error:
        print(f"cfkernel site: {error}", file=sys.stderr)
        return 2
    return 0


def _check_options(args: argparse.Namespace) -> None:
    for option, given in (("--lan", args.lan), ("--port", args.port is not None), ("--no-build", args.no_build)):
        if given and not args.serve:
            raise UsageError(say("site.needs-serve", option=option))
    for option, given in (("--solutions", args.solutions), ("--notebooks", args.notebooks)):
        if given and args.no_build:
            raise UsageError(say("site.needs-build", option=option))
    if not 0 <= (args.port or 0) <= 65535:
        raise UsageError(say("site.bad-port"))


def _check_built(folder: Path) -> None:
    from cfkernel.site.folder import is_site

    if not is_site(folder):
        raise UsageError(say("site.no-site", folder=folder))


def _build(folder: Path, args: argparse.Namespace) -> None:
    if not all(map(find_spec, _EXTRA)):
        raise UsageError(say("site.no-extra", python=sys.executable))
    from cfkernel.site.build import build_site

    print(say("site.building"), file=sys.stderr)
    try:
        news = build_site(folder, language=args.language, solutions=args.solutions, own=args.notebooks)
    except OSError as error:
        raise UsageError(say("site.cannot-write", path=error.filename or folder, reason=reason_of(error))) from None
    built = say("site.built-with-solutions" if args.solutions else "site.built", folder=folder)
    print(*news, built, sep="\n", file=sys.stderr)
    if not args.serve:
        print(say("site.how-to-open"), file=sys.stderr)


def _listen(folder: Path, args: argparse.Namespace) -> SiteServer:
    from cfkernel.site.serving import SiteServer

    port = USUAL_PORT if args.port is None else args.port
    try:
        return SiteServer(folder, "0.0.0.0" if args.lan else "127.0.0.1", port)
    except OSError as error:
        raise UsageError(say("site.cannot-listen", port=port, reason=reason_of(error))) from None


def _serve(server: SiteServer, lan: bool) -> None:
    own, *others = server.addresses()
    lines = [say("site.address", url=own), *(say("site.lan-address", url=url) for url in others)]
    if not others:
        lines.append(say("site.no-network" if lan else "site.only-here"))
    print(*lines, say("site.how-to-stop"), sep="\n", flush=True)
    with suppress(KeyboardInterrupt):
        server.serve_forever()
