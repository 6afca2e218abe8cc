"""Answers Jupyter's messages with the same magics as the ordinary kernel, and with no IPython."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from cfkernel.browser.sheets import run_sheet
from cfkernel.browser.shell import CHANNEL_TARGET, Shell
from cfkernel.jupyter import replies
from cfkernel.jupyter.failures import CellError, reported
from cfkernel.jupyter.magics import Magics
from cfkernel.machine.host import Host
from cfkernel.messages import say
from cfkernel.view.summary import Json

PROTOCOL = "5.3"


class Kernel:
    """One notebook's. It needs a running event loop. An interrupt may be raised only inside `stoppable()`."""

    def __init__(
        self,
        send: Callable[[Json], object],
        folder: Path,
        host: Host | None = None,
        stoppable: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        self._send, self._stoppable = send, stoppable
        self._name, self._numbers = uuid.uuid4().hex, count()
        self._shell = Shell(self._publish)
        self._magics = Magics(self._shell, None, folder=folder, host=host, refused={"%%lucee": say("engine.lucee")})

    def answer(self, request: Json) -> None:
        """The last message is always the status `idle`."""
        self._shell.request = request
        kind = request["header"]["msg_type"]
        self._publish("status", {"execution_state": "busy"})
        try:
            with reported():
                reply = self._reply_to(kind, request["content"])
        except CellError as error:
            reply = {"status": "error", **error.content}
        if kind.endswith("_request"):
            self._emit(request.get("channel", "shell"), kind.removesuffix("request") + "reply", reply)
        self._publish("status", {"execution_state": "idle"})

    def close(self) -> None:
        self._magics.close()
        for name in self._shell.comms:
            self._publish("comm_close", {"comm_id": name, "data": {}})
        self._send = lambda _message: None

    def _reply_to(self, kind: str, asked: Json) -> Json:
        session, comms = self._magics.session, self._shell.comms
        match kind:
            case "execute_request":
                return self._execute(asked)
            case "kernel_info_request":
                return {"status": "ok", "protocol_version": PROTOCOL, "help_links": [], **replies.about()}
            case "complete_request":
                return replies.completion(asked["code"], asked.get("cursor_pos"), session)
            case "inspect_request":
                return replies.inspection(asked["code"], asked["cursor_pos"], session)
            case "is_complete_request":
                return replies.is_complete(asked["code"])
            case "history_request":
                cells = [[1, number, text] for number, text in enumerate(self._shell.cells)][1:]
                return {"status": "ok", "history": cells[max(len(cells) - asked.get("n", len(cells)), 0) :]}
            case "comm_info_request":
                # The lab extension asks for widgets, since the channel is one in the ordinary kernel.
                return {"status": "ok", "comms": {name: {"target_name": CHANNEL_TARGET} for name in comms}}
            case "comm_msg" if asked["comm_id"] in comms:
                comms[asked["comm_id"]].hear(asked["data"])
            case "comm_open":
                self._publish("comm_close", {"comm_id": asked["comm_id"], "data": {}})
        return {"status": "error", "ename": "UnknownRequest", "evalue": kind, "traceback": []}

    def _execute(self, asked: Json) -> Json:
        code, silent = asked["code"], asked.get("silent", False)
        if not silent and asked.get("store_history", True) and code.strip():
            self._shell.remember(code)
        counted = {"execution_count": len(self._shell.cells) - 1}
        publish = (lambda _kind, _content: None) if silent else self._publish
        publish("execute_input", {"code": code, **counted})
        try:
            with reported(), self._stoppable():
                if not silent:
                    self._shell.announce(code)
                order = self._shell.request.get("metadata", {}).get("sheet")
                result = run_sheet(code, order, self._magics, self._shell) if order else self._magics.run_cell(code)
                values = replies.user_expressions(asked.get("user_expressions") or {}, self._magics)
        except CellError as error:
            publish("error", error.content)
            return {"status": "error", **error.content, **counted}
        if result is not None:
            forms = {"text/plain": repr(result), "text/html": result._repr_html_()}
            data = {kind: text for kind, text in forms.items() if text is not None}
            publish("execute_result", {"data": data, "metadata": {}, **counted})
        return {"status": "ok", "user_expressions": values, "payload": [], **counted}

    def _publish(self, kind: str, content: Json) -> None:
        self._emit("iopub", kind, content)

    def _emit(self, channel: str, kind: str, content: Json) -> None:
        """What background threads publish has the latest request for its parent."""
        parent = self._shell.request.get("header", {})
        header = {
            "msg_id": f"{self._name}-{next(self._numbers)}",
            "msg_type": kind,
            "session": parent.get("session", ""),
            "username": parent.get("username", ""),
            "date": datetime.now(UTC).isoformat(),
            "version": PROTOCOL,
        }
        envelope = {"channel": channel, "header": header, "parent_header": parent, "metadata": {}, "buffers": []}
        self._send(envelope | {"content": content})
