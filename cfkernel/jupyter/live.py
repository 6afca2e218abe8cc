"""A widget that stays on screen without leaving a reference to itself in the notebook.

A widget output is only a reference to a model in the kernel, and reopens as "model not found". So it is on show only
while its cell is busy. If threads or controls go on after that, two plain HTML outputs take its place: an empty slot,
into which `live.js` draws the widget, and a self-contained copy, which is hidden for as long as the slot is filled.
"""

from importlib.resources import files

from cfkernel.jupyter.frontend import Bundle
from cfkernel.messages import say
from cfkernel.view.embed import built
from cfkernel.view.widget import ControlWidget, KeyedWidget, RunWidget

_SCRIPT = built("player.js") + files("cfkernel.jupyter").joinpath("live.js").read_text(encoding="utf-8")


class _InSlot(KeyedWidget):
    def slot(self) -> Bundle:
        html = f'<cfkernel-live data-key="{self.key}" style="display:block;width:100%"></cfkernel-live>'
        return {"text/html": html, "text/plain": ""}

    def as_copy(self, saved: dict[str, str]) -> Bundle:
        html = f'<div data-cfkernel-copy="{self.key}" style="width:100%">{saved["text/html"]}</div>'
        return saved | {"text/html": html}

    def close(self) -> None:
        """ipywidgets leaves the layout's own model open."""
        if self.comm is not None:
            self.layout.close()
        super().close()


class LiveWidget(_InSlot, RunWidget):
    _esm = _SCRIPT + "export default () => alsoInSlots(cfkernelPlayer.widget());"

    def reference(self) -> Bundle:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        return {"application/vnd.jupyter.widget-view+json": view, "text/plain": say("notice.running")}


class LiveControls(_InSlot, ControlWidget):
    _esm = _SCRIPT + "export default () => whileKernelAnswers(cfkernelPlayer.controlWidget());"
