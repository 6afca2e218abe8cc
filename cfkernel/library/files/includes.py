"""Including a template, and asking where the running code stands."""

from __future__ import annotations

from cfkernel.library.dispatch import unsupported
from cfkernel.library.registry import builtin, tag
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.locations import base_template, current_template, source_path
from cfkernel.runtime.objects import current_component
from cfkernel.server.templates import include
from cfkernel.values.containers import Value
from cfkernel.values.effects import Reads
from cfkernel.values.functions import Frame, Steps


@tag("include", runs_code=True, reads=Reads.TYPE)
def include_tag(
    thread: Thread, frame: Frame, template: str, run_once: bool = False, cached_within: Value = None
) -> Steps:
    """Runs another file with this code's scopes. The path is from this file's folder or, after `/`, from the page's."""
    if cached_within is not None:
        raise unsupported(Words("feature.with", name="cfinclude", attribute="cachedWithin"))
    yield from include(thread, frame, template, run_once)


@builtin("getCurrentTemplatePath", only_borrows_frame=True)
def get_current_template_path(thread: Thread, frame: Frame) -> str:
    """The path of the file that this code stands in. The page's folder is `/srv/www`, and a cell is `page.cfm`."""
    instance = current_component(frame) if frame.local is not None else None
    paths = [source_path(thread, each.syntax.at.source) for each in instance.lineage] if instance else []
    # An inherited method gives the file of the component that inherits it.
    return paths[0] if current_template(thread) in paths else current_template(thread)


@builtin("getTemplatePath")
@builtin("getBaseTemplatePath")
def get_base_template_path(thread: Thread) -> str:
    """The path of the page that was asked for."""
    return base_template(thread)
