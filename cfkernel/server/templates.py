"""Finding the template that a path names, and running it inside other code."""

from __future__ import annotations

from cfkernel.machine.threads import Thread
from cfkernel.machine.timeouts import check_time
from cfkernel.messages import Words
from cfkernel.runtime.calls import MOST_DEPTH
from cfkernel.runtime.locations import current_template, is_file, mappings_of, own_page
from cfkernel.runtime.reporting import note_read
from cfkernel.server.files.access import content_of, files_of
from cfkernel.server.files.naming import advice_on_missing
from cfkernel.values.errors import CfmlError, Exit
from cfkernel.values.functions import Frame, Steps
from cfkernel.values.templates import Template, joined, mapped, name_of, parent_of, source_text

# Far fewer than calls, since includes run in one chain of generators.
MOST_NESTED_INCLUDES = 50


def _template_at(thread: Thread, path: str) -> Template | None:
    library, own, name = thread.job.components, thread.job.source, name_of(path)
    assert library is not None
    assert own is not None
    files = files_of(thread)
    note_read(thread, files, path)
    if path in files.data:
        is_a_file = files.kind_at(thread.job, path) is False
        return library.compiled(name or path, source_text(path, content_of(thread, path))) if is_a_file else None
    if name is None:
        return None
    # A cell has no file of its own, but onRequest includes it as if it had.
    if path == own_page(thread) and (
        is_file(own) or not library.has(name) or current_template(thread).lower().endswith("/application.cfc")
    ):
        return thread.job.staged or library.compiled(own.name, own.text, own)
    return library.template(name)


def find_template(thread: Thread, path: str) -> Template:
    from_root = path.startswith(("/", "\\"))
    folder = parent_of(current_template(thread))
    meaning = mapped(path, mappings_of(thread))[0] if from_root else joined(folder, f"./{path}")
    if found := _template_at(thread, meaning):
        return found
    asked = path if from_root or name_of(meaning) is None else f"/{name_of(meaning)}"
    error = CfmlError(f"Page [{asked}] [{meaning}] not found", "missinginclude", hint=advice_on_missing(meaning))
    error.fields = {"MissingFileName": asked}
    raise error


def include(thread: Thread, frame: Frame, path: str, once: bool = False) -> Steps:
    check_time(thread)
    template = find_template(thread, path)
    if not (once and template.key in thread.included):
        yield from run_template(thread, frame, template)


def run_template(thread: Thread, frame: Frame, template: Template) -> Steps:
    body = template.compiled("include" if frame.local is None else "inner")
    weight = MOST_DEPTH // MOST_NESTED_INCLUDES
    if thread.depth + weight > MOST_DEPTH:
        raise CfmlError(Words("failure.endless.include", name=template.name), "java.lang.StackOverflowError")
    thread.job.components_used.add(template.key)
    site = thread.site
    thread.depth += weight
    try:
        yield from body(thread, frame)
    except Exit:
        pass
    finally:
        thread.site = site
        thread.depth -= weight
        thread.included |= {template.key}
