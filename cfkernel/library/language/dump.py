"""`cfdump`: a value as nested tables, and as indented text for where there is no HTML."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape

from cfkernel.library.language.output import system_output
from cfkernel.library.registry import builtin, tag
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.values import audits
from cfkernel.values.casts import is_number, to_string, type_name
from cfkernel.values.components import Component
from cfkernel.values.containers import Array, Scope, Struct, Value
from cfkernel.values.dates import DateTime, TimeSpan
from cfkernel.values.effects import Reads
from cfkernel.values.errors import Abort, CfmlError, Refusal
from cfkernel.values.functions import Function
from cfkernel.values.opaque import Opaque
from cfkernel.values.queries import Query

# What lies beyond these is summed up in a line, since a browser cannot lay out much more.
MOST_LEVELS = 30
MOST_ROWS = 10_000
_FORMATS = ("simple", "text", "html", "classic", "javascript", "js")


def _size(container: Array | Struct) -> int:
    if isinstance(container, Array):
        return len(container.items)
    if isinstance(container, Query):
        return container.count
    return len(container.items()) if isinstance(container, Opaque) else container.size()


def _title(container: Array | Struct) -> str:
    if isinstance(container, Scope):
        return f"{container.name} scope"
    return type_name(container) if isinstance(container, Array | Query | Component) else "Struct"


@dataclass(frozen=True, slots=True)
class _Shown:
    """A simple value has `text`. Any other has `rows`, and `text` says what was left out. A query has `columns`."""

    style: str
    title: str
    text: str = ""
    rows: list[tuple[str, _Shown]] = field(default_factory=list)
    columns: tuple[str, ...] = ()


def _simple(value: Value) -> _Shown:
    if isinstance(value, Function):
        parameters = ", ".join(parameter.name for parameter in value.code.parameters)
        return _Shown("simple", value.code.kind, f"{value.code.name}({parameters})")
    if isinstance(value, bytes):
        return _Shown("simple", "binary", value[:MOST_ROWS].hex(" ").upper() + " …" * (len(value) > MOST_ROWS))
    if value is None:
        return _Shown("simple", "null")
    kinds = ((bool, "boolean"), (DateTime, "date"), (TimeSpan, "timespan"))
    title = next((name for kind, name in kinds if isinstance(value, kind)), "number" if is_number(value) else "string")
    return _Shown("simple", title, to_string(value))


def _names(listed: str) -> set[str]:
    return {name.strip().upper() for name in listed.split(",") if name.strip()}


@dataclass
class _Selection:
    """Chooses what to show."""

    levels: int
    keys: int
    show: set[str]
    hide: set[str]
    functions: bool
    rows_left: int = MOST_ROWS
    inside: dict[int, str] = field(default_factory=dict)

    def entries(self, container: Array | Struct) -> list[tuple[str, Value]]:
        if isinstance(container, Array):
            return [(str(position), item) for position, item in enumerate(container.items[:MOST_ROWS], 1)]
        return [
            (key, value)
            for key, value in container.items()
            if key.upper() not in self.hide
            and (not self.show or key.upper() in self.show)
            and (self.functions or not isinstance(value, Function))
        ][: self.keys]

    def grid(self, query: Query, path: str) -> list[tuple[str, _Shown]]:
        """As on Lucee, `top` counts a query's rows."""
        rows = []
        for number in range(1, min(query.count, self.levels if self.levels < MOST_LEVELS else MOST_ROWS) + 1):
            if self.rows_left <= 0:
                break
            cells = self.entries(query.row(number))
            self.rows_left -= max(len(cells), 1)
            shown = [(name, self.of(cell, f"{path}[{name}][{number}]")) for name, cell in cells]
            rows.append((str(number), _Shown("struct", "row", rows=shown)))
        return rows

    def of(self, value: Value, path: str = "") -> _Shown:
        if not isinstance(value, Array | Struct):
            return _simple(value)
        style, size = "array" if isinstance(value, Array) else "struct", _size(value)
        if id(value) in self.inside:
            # verbatim: a dump is output, which CFML can read.
            return _Shown("simple", "reference", f"the {style} at {self.inside[id(value)] or 'the top'}")
        rows = []
        if len(self.inside) < self.levels:
            self.inside[id(value)] = path
            if isinstance(value, Query):
                rows = self.grid(value, path)
            for key, item in () if isinstance(value, Query) else self.entries(value):
                if self.rows_left <= 0:
                    break
                self.rows_left -= 1
                rows.append((key, self.of(item, f"{path}[{key}]")))
            del self.inside[id(value)]
        columns = tuple(name for name, _ in self.entries(value)) if isinstance(value, Query) else ()
        # verbatim: a dump is output, which CFML can read.
        left_out = f"{size - len(rows):,} not shown" if size > len(rows) else "" if size else "empty"
        return _Shown(style, _title(value), left_out, rows, columns)


def _cells(row: _Shown) -> str:
    return "".join(f"<td>{escape(each.text) if each.style == 'simple' else _html(each)}</td>" for _, each in row.rows)


def _html(shown: _Shown, label: str = "") -> str:
    if shown.style == "simple":
        caption, rows = label, [f"<tr><th>{shown.title}</th><td>{escape(shown.text)}</td></tr>"]
    else:
        caption = f"{label} ({shown.title})" if label else shown.title
        if shown.columns:
            rows = [f"<tr>{''.join(f'<th>{escape(name)}</th>' for name in ('', *shown.columns))}</tr>"]
            rows += [f"<tr><th>{number}</th>{_cells(row)}</tr>" for number, row in shown.rows]
        else:
            rows = [f"<tr><th>{escape(key)}</th><td>{_html(child)}</td></tr>" for key, child in shown.rows]
        rows += [f'<tr><td colspan="{max(len(shown.columns), 1) + 1}">{shown.text}</td></tr>'] if shown.text else []
    heading = f"<caption>{escape(caption)}</caption>" if caption else ""
    return f'<table class="cf-dump cf-dump-{shown.style}">{heading}{"".join(rows)}</table>'


def _lines(shown: _Shown, label: str = "", indent: str = "") -> Iterator[str]:
    if shown.title == "string":
        summary = f'"{shown.text}"'
    elif shown.title in ("number", "boolean", "date"):
        summary = shown.text
    else:
        summary = f"{shown.title} ({shown.text})" if shown.text else shown.title
    yield f"{indent}{label}: {summary}" if label or indent else summary
    for key, child in shown.rows:
        yield from _lines(child, key, indent + "  ")


@tag(
    "dump",
    {"format": ("html", "text"), "output": ("browser", "console")},
    reads=Reads.DEEP,
    lucee=audits.SHOWS,
    shows=True,
    prints=True,
    assigns=(),
)
@builtin("writeDump", reads=Reads.DEEP, lucee=audits.SHOWS, shows=True, also=["dump"], prints=True)
def dump(
    thread: Thread,
    var: Value = None,
    expand: bool = True,
    format_: str = "html",
    hide: str = "",
    keys: int = MOST_ROWS,
    label: str = "",
    metainfo: bool = True,
    output: str = "browser",
    show: str = "all",
    show_udfs: bool = True,
    top: int = MOST_LEVELS,
    abort: bool = False,
    eval_: str | None = None,
    enabled: bool = True,
    flush: bool = False,
    async_: bool = False,
    context_level: int = 2,
) -> None:
    """Shows a value and what is in it, `top` levels deep; with `output` "console", in the run's log."""
    if eval_ is not None:
        raise Refusal(Words("refusal.dump.eval"), hint=say("hint.dump.var"))
    if format_.strip().lower() not in ("", *_FORMATS):
        message = f"format [{format_}] is not supported, supported formats are [{','.join(_FORMATS)}]"
        raise CfmlError(message, "application")
    output = output.strip() or "browser"
    if output.lower() not in ("browser", "console", "debug", "false"):
        raise Refusal(Words("refusal.dump.output", output=output), hint=say("hint.dump.output"))
    if not enabled:
        return
    shown = _Selection(min(top, MOST_LEVELS), max(keys, 0), _names(show) - {"ALL"}, _names(hide), show_udfs).of(var)
    plain = "\n".join(_lines(shown, label))
    if output.lower() == "console":
        system_output(thread, plain)
    elif output.lower() == "browser":
        html = f"<pre>{escape(plain)}</pre>" if format_.lower() == "text" else _html(shown, label)
        if not expand:
            html = f"<details><summary>{escape(label or shown.title)}</summary>{html}</details>"
        thread.write(html, plain + "\n")
    if abort:
        raise Abort
