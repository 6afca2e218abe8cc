"""The widgets: one sends a growing trace to the player in batches, and one carries the learner's moves back."""

import json
import uuid
from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from cfkernel.values.text import printable
from cfkernel.view.embed import built, player_messages
from cfkernel.view.summary import Json


def _sendable(state: Json | None, _widget: object = None) -> Json | None:
    """A run's values may hold half of an emoji, for which Jupyter would drop the whole message."""
    text = json.dumps(state, ensure_ascii=False)
    return state if (mended := printable(text)) == text else json.loads(mended)


class KeyedWidget(anywidget.AnyWidget):
    """A subclass gives its module as `_esm`. That travels as `code`, which `widget-loader.js` imports only once."""

    _esm: str
    code = traitlets.Unicode().tag(sync=True)
    key = traitlets.Unicode().tag(sync=True)
    messages = traitlets.Dict().tag(sync=True)

    def __init__(self, **state: Any) -> None:
        loading = {"code": self._esm, "_esm": built("widget-loader.js")}
        super().__init__(key=uuid.uuid4().hex, messages=player_messages(), **loading, **state)

    def close(self) -> None:
        """nbconvert saves a closed widget's last state, which would add a second player to each run."""
        if self.comm is not None:
            with self.hold_sync():
                self.code, self.messages = "", {}
        super().close()


class ControlWidget(KeyedWidget):
    """For `%%cfstep`, and with a `search` for `%%cfexplore`. It is of use only while its kernel answers."""

    search = traitlets.Dict(default_value=None, allow_none=True).tag(sync=True, to_json=_sendable)
    # The run on show: `{trace}`, and for a search the `outcome` that it belongs to.
    shown = traitlets.Dict().tag(sync=True, to_json=_sendable)

    def __init__(self, on_request: Callable[[Json], object], **state: Any) -> None:
        self._on_request = on_request
        super().__init__(**state)
        self.on_msg(self._receive)
        self.send({"type": "alive"})

    def _receive(self, _widget: object, content: object, _buffers: object) -> None:
        if content == {"type": "hello"}:
            self.send({"type": "alive"})
        elif isinstance(content, dict):
            self._on_request(content)


class RunWidget(KeyedWidget):
    _esm = built("player.js") + "export default cfkernelPlayer.widget;"

    # `{start, events, header}`: the events from index `start` on, and the trace's other fields.
    batch = traitlets.Dict().tag(sync=True, to_json=_sendable)

    def __init__(self) -> None:
        self._events: list[Json] = []
        self._header: Json = {}
        self._stop_callbacks: list[Callable[[], object]] = []
        super().__init__()
        self.on_msg(self._receive)

    def show(self, trace: Json) -> None:
        """Send what is new in `trace`, as one message."""
        start = len(self._events)
        events = trace["events"][start:]
        # A credential that has just come to light is masked in earlier events too.
        self._events = list(trace["events"])
        header = {name: value for name, value in trace.items() if name != "events"}
        header["sources"] = list(header["sources"])
        if not events and header == self._header:
            return
        unsent = dict(header)
        if header["sources"] == self._header.get("sources"):
            del unsent["sources"]
        self._header = header
        self.batch = {"start": start, "events": events, "header": unsent}

    def on_stop(self, callback: Callable[[], object]) -> None:
        """Call `callback`, with no arguments, when the viewer presses Stop."""
        self._stop_callbacks.append(callback)

    def close(self) -> None:
        """nbconvert saves a closed widget's last state, which may be from before a credential was known."""
        if self.comm is not None:
            self.batch = {}
        super().close()

    def get_state(self, key: Any = None, drop_defaults: bool = False) -> Json:
        """A browser that was reloaded asks for the whole state, and needs every event, not only the last batch."""
        state: Json = super().get_state(key, drop_defaults)
        if key is None and self._header:
            state["batch"] = _sendable({"start": 0, "events": list(self._events), "header": self._header})
        return state

    def _receive(self, _widget: object, content: object, _buffers: object) -> None:
        if content == {"type": "stop"}:
            for callback in self._stop_callbacks:
                callback()
        elif content == {"type": "resend"}:
            self.send_state()
