"""`cfdump`: a value as nested tables, and as indented text for where there is no HTML."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape

from cfkernel.library.output import system_output
from cfkernel.library.registry import builtin, tag
from cfkernel.machine.threads import Thread
from cfkernel.messages import say
from cfkernel.values.casts import is_number, to_string
from cfkernel.values.containers import Array, Scope, Struct, Value
from cfkernel.values.dates import DateTime, TimeSpan
from cfkernel.values.errors import Abort, Refusal
from cfkernel.values.functions import Function
from cfkernel.values.opaque import Opaque
from cfkernel.values.queries import Query

# What lies beyond these is summed up in a line, since a browser cannot lay out much more.
MOST_LEVELS = 30
MOST_ROWS = 10_000


def _key_count(struct: Struct) -> int:
    return len(struct.items()) if isinstance(struct, Opaque) else struct.size()


@dataclass(frozen=True, slots=True)
class _Shown:
    """A simple value has `text`. A struct or array has `rows`, and `text` says what was left out."""

    style: str
    title: str
    text: str = ""
    rows: list[tuple[str, _Shown]] = field(default_factory=list)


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
        if isinstance(container, Query):
            return [(str(row), container.row(row)) for row in range(1, min(container.count, MOST_ROWS) + 1)]
        if isinstance(container, Array):
            return [(str(position), item) for position, item in enumerate(container.items[:MOST_ROWS], 1)]
        return [
            (key, value)
            for key, value in container.items()
            if key.upper() not in self.hide
            and (not self.show or key.upper() in self.show)
            and (self.functions or not isinstance(value, Function))
        ][: self.keys]

    def of(self, value: Value, path: str = "") -> _Shown:
        if not isinstance(value, Array | Struct):
            return _simple(value)
        style, size = ("array", len(value.items)) if isinstance(value, Array) else ("struct", _key_count(value))
        if id(value) in self.inside:
            return _Shown("simple", "reference", f"the {style} at {self.inside[id(value)] or 'the top'}")
        rows = []
        if len(self.inside) < self.levels:
            self.inside[id(value)] = path
            for key, item in self.entries(value):
                if self.rows_left <= 0:
                    break
                self.rows_left -= 1
                rows.append((key, self.of(item, f"{path}[{key}]")))
            del self.inside[id(value)]
        title = f"{value.name} scope" if isinstance(value, Scope) else style.title()
        left_out = f"{size - len(rows):,} not shown" if size > len(rows) else "" if size else "empty"
        return _Shown(style, title, left_out, rows)


def _html(shown: _Shown, label: str = "") -> str:
    if shown.style == "simple":
        caption, rows = label, [f"<tr><th>{shown.title}</th><td>{escape(shown.text)}</td></tr>"]
    else:
        caption = f"{label} ({shown.title})" if label else shown.title
        rows = [f"<tr><th>{escape(key)}</th><td>{_html(child)}</td></tr>" for key, child in shown.rows]
        rows += [f'<tr><td colspan="2">{shown.text}</td></tr>'] if shown.text else []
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


@tag("dump", {"format": ("html", "text"), "output": ("browser", "console")}, deep=True, prints=True)
@builtin("writeDump", also=["dump"], deep=True, prints=True)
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
) -> None:
    """Shows a value and what is in it, `top` levels deep; with `output` "console", in the run's log."""
    if eval_ is not None:
        raise Refusal("The eval attribute of a dump is not supported.", hint=say("hint.dump.var"))
    if output.lower() not in ("browser", "console"):
        raise Refusal(f"Dumping to {output} is not supported.", hint=say("hint.dump.output"))
    if not enabled:
        return
    shown = _Selection(min(top, MOST_LEVELS), max(keys, 0), _names(show) - {"ALL"}, _names(hide), show_udfs).of(var)
    plain = "\n".join(_lines(shown, label))
    if output.lower() == "console":
        system_output(thread, plain)
    else:
        html = f"<pre>{escape(plain)}</pre>" if format_.lower() == "text" else _html(shown, label)
        if not expand:
            html = f"<details><summary>{escape(label or shown.title)}</summary>{html}</details>"
        thread.write(html, plain + "\n")
    if abort:
        raise Abort
