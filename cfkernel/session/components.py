"""Where components come from: `%%cfc` cells, and `.cfc` files in the notebook's or page's folder."""

from __future__ import annotations

import re
from pathlib import Path

from cfkernel.compiler import compile_component
from cfkernel.messages import say
from cfkernel.syntax import clean, parse
from cfkernel.syntax.files import NotUtf8Error, read_text
from cfkernel.syntax.source import ParseError, Source
from cfkernel.values.components import Definition
from cfkernel.values.errors import CfmlError, template_error
from cfkernel.values.usage import UsageError

# Only such a name is ever turned into a path, so CFML can reach no other file.
_DOTTED = re.compile(r"[A-Za-z_$][\w$-]*(?:\.[A-Za-z_$][\w$-]*)*", re.ASCII)
MOST_FOLDERS_DEEP = 3


class Components:
    """Names ignore case, on every system. A cell's component wins over a file's.

    A shallow copy keeps the components as they are now: changes replace the tables, and do not edit them.
    """

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.spellings: dict[str, str] = {}
        self._cells: dict[str, Definition] = {}
        self._texts: dict[str, str] = {}
        self._compiled: dict[tuple[str, str], Definition] = {}
        self._found: dict[str, Definition | None] = {}

    def define(self, name: str, text: str) -> None:
        """Raises CfmlError if it does not compile, and then keeps the earlier one."""
        name = name.removesuffix(".cfc").replace("/", ".")
        if not _DOTTED.fullmatch(name):
            raise UsageError(say("usage.component-name", name=name))
        self._cells = self._cells | {name.upper(): self._compile(name, text)}
        self._texts = self._texts | {name.upper(): clean(text)}

    def look_again(self) -> None:
        """Files are read once in a run, and again in the next."""
        self._found = {}

    def find(self, name: str, beside: str = "") -> Definition | None:
        name = name.strip().removeprefix("./").replace("/", ".")
        package = beside.rpartition(".")[0]
        candidates = [f"{package}.{name}", name] if package else [name]
        return next(filter(None, map(self._find, candidates)), None) if _DOTTED.fullmatch(name) else None

    def _find(self, name: str) -> Definition | None:
        key = name.upper()
        if key not in self._cells and key not in self._found:
            path = self._path(name)
            self._found[key] = None if path is None else self._compile(self._name_of(path), self._read(path))
        return self._cells.get(key) or self._found[key]

    def _path(self, name: str) -> Path | None:
        path = self.folder
        for part in f"{name.replace('.', '/')}.cfc".lower().split("/"):
            entries = sorted(path.iterdir()) if path is not None and path.is_dir() else []
            path = next((entry for entry in entries if entry.name.lower() == part), None)
        return path if path is not None and path.is_file() else None

    def _name_of(self, path: Path) -> str:
        assert self.folder is not None
        return ".".join(path.relative_to(self.folder).with_suffix("").parts)

    @staticmethod
    def _read(path: Path) -> str:
        try:
            return read_text(path)
        except NotUtf8Error as fault:
            message = f"{path.name} is not UTF-8 text, at line {fault.line}."
            raise CfmlError(message, "template", hint=say("hint.component.encoding")) from None
        except OSError as fault:
            raise CfmlError(f"{path.name} cannot be read: {fault.strerror}.", "template") from None

    def _compile(self, name: str, text: str) -> Definition:
        if (name, text) not in self._compiled:
            try:
                program = parse(Source(f"{name.replace('.', '/')}.cfc", clean(text)))
                self._compiled[name, text], spellings = compile_component(program, name)
            except ParseError as fault:
                raise template_error(fault) from None
            self.spellings.update(spellings)
        return self._compiled[name, text]

    def _files(self) -> list[Path]:
        if self.folder is None:
            return []
        patterns = ("*/" * depth + "*.[cC][fF][cC]" for depth in range(MOST_FOLDERS_DEEP + 1))
        found = (path for pattern in patterns for path in self.folder.glob(pattern))
        return [path for path in found if _DOTTED.fullmatch(self._name_of(path)) and path.is_file()]

    def names(self) -> list[str]:
        beside = [path.stem for path in self.folder.glob("*.cfc")] if self.folder else []
        return [each.name for each in self._cells.values()] + beside

    def sources(self) -> dict[str, str]:
        """Every component's text, by its file's path from the page's folder."""
        files = {self._name_of(path): path for path in self._files()}
        texts = {name: self._read(path) for name, path in files.items() if name.upper() not in self._cells}
        texts |= {each.name: self._texts[key] for key, each in self._cells.items()}
        return {f"{name.replace('.', '/')}.cfc": text for name, text in texts.items()}
