"""The course's sources, and a notebook's state at each of their cells."""

import argparse
import runpy
import shlex
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from cfkernel.jupyter.arguments import CFMOCK
from cfkernel.jupyter.cells import leading_magic
from cfkernel.session import Mock, Options, Session

build = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "course" / "build.py")))
NAMES = [path.stem for path in build.sources()]
each_lesson = pytest.mark.parametrize("name", NAMES)

_OPTIONS = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
for _name in ("--seed", "--requests", "--runs"):
    _OPTIONS.add_argument(_name, type=int)
_OPTIONS.add_argument("--java", type=int, default=21)
_OPTIONS.add_argument("--schedule")
_OPTIONS.add_argument("--goal")
_OPTIONS.add_argument("--request", dest="pages", action="append", default=[])


@cache
def lesson(name):
    return build.read(build.COURSE / f"{name}.md")


@dataclass
class Cell:
    """A cell's CFML, after its magic line."""

    code: object
    magic: str
    args: argparse.Namespace
    body: str

    @property
    def options(self):
        args = self.args
        return Options(
            seed=args.seed, schedule=args.schedule, java=args.java, requests=args.requests, pages=tuple(args.pages)
        )

    @property
    def changes_state(self):
        return self.magic == "%%cfml" and self.args.runs is None


@dataclass
class Reader:
    """Goes down a lesson. It sees to mocks, components and resets, and leaves running the CFML to its caller."""

    session: Session = field(default_factory=Session)
    mocks: list = field(default_factory=list)
    components: dict = field(default_factory=dict)
    given: dict = field(default_factory=dict)
    sql: list = field(default_factory=list)

    @property
    def set_up(self):
        """As `check` takes it."""
        return {"mocks": self.mocks, "components": self.components, "given": self.given, "sql": self.sql}

    def read(self, code):
        text = code.text
        if code.kind == "given":
            self.given[code.exercise] = text
            assert self.session.run(text, traced=False).error is None, code.where
            return None
        while (magic := leading_magic(text)) and not magic.name.startswith("%%"):
            if magic.name == "%cfreset":
                self.session.reset()
            elif magic.name == "%cfthreads" and "--stop" in magic.line:
                self.session.stop_all()
            text = magic.body
        name, line, body = magic or ("%%cfml", "", text)
        if name == "%%cfmock":
            args = CFMOCK.read(line)
            self.mocks.append(Mock(args.url, body, args.method, args.status, args.latency, args.fail_first))
            self.session.mocks.define(self.mocks[-1])
        elif name == "%%cfc":
            self.components[line] = body
            self.session.components.define(line, body)
        elif name == "%%cffile":
            self.components[f"/{self.session.put_file(line, body)}"] = body
        elif name == "%%cfsql":
            self.sql.append(body)
            self.session.run_sql(body)
        elif body.strip() or "--request" in line:
            return Cell(code, name, _OPTIONS.parse_known_args(shlex.split(line))[0], body)
        return None


def fold(text):
    return " ".join(text.split())
