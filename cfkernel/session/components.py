"""Where components and templates come from: `%%cfc` and `%%cffile` cells, and files in the page's folder."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache, partial
from pathlib import Path, PurePath

from cfkernel.compiler import compile_component, compile_template
from cfkernel.machine.host import Host
from cfkernel.machine.schedule import fingerprint
from cfkernel.messages import say
from cfkernel.session.folder import Folder
from cfkernel.syntax import Style, clean, nodes, parse
from cfkernel.syntax.source import ParseError, Source, heading_of
from cfkernel.values.components import Definition
from cfkernel.values.errors import template_error
from cfkernel.values.templates import (
    ROOT,
    Body,
    Mappings,
    Setting,
    Template,
    joined,
    mapped,
    name_of,
    path_of,
    source_text,
)
from cfkernel.values.usage import UsageError

_DOTTED = re.compile(r"[A-Za-z_$][\w$-]*(?:\.[A-Za-z_$][\w$-]*)*", re.ASCII)
_STARTS_ABOVE = re.compile(r"(?:\.\./)*")
_FILE_NAME = re.compile(r"(?:[^./:\\\x00-\x1f][^/:\\\x00-\x1f]*(?:/|\Z))+(?<!/)")
STYLES: dict[str, Style] = {".cfm": "tags", ".cfml": "tags", ".cfs": "script"}
MOST_FOLDERS_DEEP = 3


def _suffix(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def style_of(name: str) -> Style | None:
    """Of a file in the page's folder. A component can be in either style."""
    return None if _suffix(name) == ".cfc" else STYLES.get(_suffix(name), "tags")


def _dotted(name: str) -> str:
    return name[: -len(".cfc")].replace("/", ".")


def file_name(path: str) -> str:
    """The name that a `%%cffile` line gives. Raises UsageError."""
    name = path.replace("\\", "/").removeprefix("./").removeprefix("/")
    if not _FILE_NAME.fullmatch(name):
        raise UsageError(say("usage.files.name", name=path))
    return name


def component_file(name: str) -> str:
    return f"{name.removesuffix('.cfc').replace('.', '/')}.cfc"


class Components:
    """Names ignore case, on every system. A cell wins over a file.

    A shallow copy keeps them as they are now: changes replace the tables, and do not edit them.
    """

    def __init__(self, folder: Path | None, host: Host, withheld: Collection[PurePath] = ()) -> None:
        self.folder = folder
        self.view = Folder(folder, host, withheld)
        self.spellings: dict[str, str] = {}
        # For each file, in lower case, the functions whose calls an exercise counts. Set it before the file is used.
        self.watched: Mapping[str, frozenset[str]] = {}
        self._definitions: dict[tuple[str, str, str, str], Definition] = {}
        self._templates: dict[tuple[str, str, str], Template] = {}
        self._forget()

    def _forget(self) -> None:
        # What it has said, since every `super` and `include` asks again.
        self._answers: dict[tuple[str, str, str, Mappings], Definition | None] = {}
        self._found: dict[str, Template | None] = {}

    def define(self, name: str, text: str) -> Definition:
        """Raises CfmlError if it does not compile, and then keeps the earlier one."""
        name = name.removesuffix(".cfc").replace("/", ".")
        if not _DOTTED.fullmatch(name):
            raise UsageError(say("usage.component-name", name=name))
        definition = self.definition(component_file(name), name, text)
        self.put(component_file(name), text)
        return definition

    def put(self, path: str, text: str, *, checked: bool = False) -> str:
        """Makes the text a file, and gives its name. With `checked`, CFML must compile, or else nothing changes."""
        name = file_name(path)
        if checked and _suffix(name) == ".cfc":
            self.definition(name, _dotted(name), text)
        elif checked and _suffix(name) in STYLES:
            self.compiled(name, text).compiled("inner")
        self.view = self.view.with_cell(name, text)
        self._forget()
        return name

    def look_again(self) -> None:
        """Files are read once in a run, and again in the next."""
        self.view = self.view.afresh()
        self._forget()

    def has(self, name: str) -> bool:
        return self.view.find(name) is not None

    def text(self, name: str) -> str:
        """Of a file that was found. Raises CfmlError."""
        cell = self.view.cell(name)
        return source_text(name, self.view.read(name)) if cell is None else clean(cell)

    def find(self, name: str, beside: str = "", near: str = "", mappings: Mappings = ()) -> Definition | None:
        """Looks in the folder with the path `near`, in that of the component `beside`, and from the web root."""
        if (question := (name, beside, near, mappings)) not in self._answers:
            found = (self.component_at(file, dotted) for file, dotted in _candidates(*question) if file)
            self._answers[question] = next(filter(None, found), None)
        return self._answers[question]

    def component_at(self, file: str, dotted: str = "") -> Definition | None:
        """`dotted` is the name that led to it, if that went through a mapping."""
        name = self.view.find(file)
        if name is None:
            return None
        own = _dotted(name)
        package, last = dotted.rpartition(".")[0], own.rpartition(".")[2]
        called = own if dotted.lower() in ("", own.lower()) else f"{package}.{last}".lstrip(".")
        return self.definition(name, called, self.text(name))

    def definition(self, file: str, name: str, text: str) -> Definition:
        key = (file, name, text := clean(text), heading_of(text))
        if key not in self._definitions:
            try:
                self._definitions[key], spellings = compile_component(parse(self._source(file, text)), name)
            except ParseError as fault:
                raise template_error(fault) from None
            self.spellings.update(spellings)
        return self._definitions[key]

    def _source(self, name: str, text: str) -> Source:
        return Source(name, text, self.watched.get(name.lower(), frozenset()))

    def template(self, name: str) -> Template | None:
        """Raises CfmlError if it does not parse."""
        if name not in self._found:
            file = self.view.find(name)
            self._found[name] = None if file is None else self.compiled(file, self.text(file))
        return self._found[name]

    def compiled(self, name: str, text: str, source: Source | None = None) -> Template:
        """`source` is that of a running cell or file which has this name and text."""
        key = (name, text := clean(text), heading_of(text))
        known = self._templates.get(key)
        if known is None or source not in (None, known.source):
            style = STYLES.get(_suffix(name)) if source else style_of(name)
            try:
                program = parse(source or self._source(name, text), style)
            except ParseError as fault:
                raise template_error(fault) from None
            compiled = cache(partial(_body, program, self.spellings))
            known = self._templates[key] = Template(program.at.source, f"{name}#{fingerprint(text)}".upper(), compiled)
        return known

    def names(self) -> list[str]:
        files = dict.fromkeys((*self.view.cells, *self.view.files(0)))
        return [_dotted(name) for name in files if _suffix(name) == ".cfc"]

    def _files(self) -> list[str]:
        return list(dict.fromkeys((*self.view.files(MOST_FOLDERS_DEEP), *self.view.cells)))

    def sources(self) -> dict[str, str]:
        """Every component's text, by its file's path from the page's folder."""
        return {name: self.text(name) for name in self._files() if _suffix(name) == ".cfc"}


def _body(program: nodes.Program, spellings: dict[str, str], setting: Setting) -> Body:
    try:
        page = compile_template(program, setting)
    except ParseError as fault:
        raise template_error(fault) from None
    spellings.update(page.spellings)
    return page.body


def _mapped_name(file: str | None, mappings: Mappings) -> str:
    """Nothing if no mapping leads to it."""
    path = path_of(file or "")
    ways = (
        start + path[len(target) :] for start, target in mappings if target != ROOT and path.startswith(f"{target}/")
    )
    return _dotted(next(ways, ".cfc").lstrip("/"))


def _candidates(name: str, beside: str, near: str, mappings: Mappings) -> Iterator[tuple[str | None, str]]:
    """The files that a component's name may stand for, each with the dotted name that it would go by."""
    name = name.strip().replace("\\", "/").removeprefix("./")
    from_root, above = name.startswith("/"), _STARTS_ABOVE.findall(name)[0]
    dotted = name.removeprefix(above).lstrip("/").replace("/", ".")
    if not _DOTTED.fullmatch(dotted):
        return
    package = "" if from_root or above else beside.rpartition(".")[0]
    routes = [
        (name_of(path), route)
        for route in ([f"{package}.{dotted}"] if package else []) + ([] if above else [dotted])
        for path in mapped(f"/{route.replace('.', '/')}.cfc", mappings)
    ]
    if not from_root and (near or above):
        file = name_of(joined(near or path_of(""), f"{above}{dotted.replace('.', '/')}.cfc"))
        yield next((route for route in routes if route[0] == file), (file, _mapped_name(file, mappings)))
    yield from routes
