"""A page's output and a cell's last value, as notebook outputs."""

from html import escape
from typing import cast

from cfkernel.library.dump import dump
from cfkernel.machine.threads import Thread
from cfkernel.session import Run
from cfkernel.values.casts import is_simple, to_string
from cfkernel.values.containers import Value
from cfkernel.view import output


def page_bundle(run: Run) -> dict[str, str]:
    """Each request's output starts a new line."""
    pages = [page for page in run.requests or [run.page] if page.output]
    return output.bundle("\n".join("".join(page.output) for page in pages), "\n".join(map(_as_text, pages)))


def _as_text(page: Thread) -> str:
    pieces = zip(page.output, page.plain_output, strict=False)
    return "".join(piece if piece == plain else _verbatim(plain) for piece, plain in pieces)


def value_bundle(value: Value) -> dict[str, str]:
    """A simple value is text. Any other is drawn as `writeDump` draws it."""
    if is_simple(value):
        return {"text/plain": output.remarks([to_string(value) or '""'])["text/plain"]}
    sink = _Sink()
    dump(cast(Thread, sink), value)
    return sink.bundle


class _Sink:
    """Stands in for the thread that a dump writes to."""

    def write(self, html: str, plain: str) -> None:
        self.bundle = output.bundle(html, _verbatim(plain))


def _verbatim(dump_text: str) -> str:
    """The rest of a page's output is HTML, but markup inside a dumped value is text."""
    return f"<pre>{escape(dump_text)}</pre>"
