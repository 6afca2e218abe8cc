"""The kernel's one widget, which carries the players' messages. It is never displayed, so no notebook refers to it."""

import json
import uuid
from collections.abc import Callable

import anywidget
import traitlets

from cfkernel.values.text import printable
from cfkernel.view.embed import built
from cfkernel.view.summary import Json


class Channel(anywidget.AnyWidget):
    _esm = built("widget.js")
    name = traitlets.Unicode().tag(sync=True)

    def __init__(self, on_request: Callable[[Json], object]) -> None:
        # The lab extension knows a channel by the start of its id, which also names the version of the messages.
        name = f"cfkernel-1-{uuid.uuid4().hex}"
        super().__init__(model_id=name, name=name)
        self.on_msg(lambda _widget, content, _buffers: isinstance(content, dict) and on_request(content))

    def tell(self, message: Json) -> None:
        """A run's values may hold half of an emoji, for which Jupyter would drop the whole message."""
        text = json.dumps(message, ensure_ascii=False)
        self.send(message if (mended := printable(text)) == text else json.loads(mended))
