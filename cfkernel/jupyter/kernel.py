"""The CFML kernel: IPython's machinery for messages, outputs and widgets, with no way from a cell into Python."""

from importlib.metadata import version
from typing import Any

import traitlets
from ipykernel.displayhook import ZMQShellDisplayHook
from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelapp import IPKernelApp
from ipykernel.zmqshell import ZMQInteractiveShell

from cfkernel.jupyter.cells import completeness
from cfkernel.jupyter.completion import complete
from cfkernel.jupyter.failures import CellError
from cfkernel.jupyter.frontend import Shown
from cfkernel.jupyter.history import CellHistory, OneNameCompiler
from cfkernel.jupyter.inspection import explain
from cfkernel.jupyter.magics import Magics, is_silent
from cfkernel.messages import catalogue
from cfkernel.session.magic_lines import MagicCall, leading_magic


class CfmlDisplayHook(ZMQShellDisplayHook):
    def quiet(self) -> bool:
        """IPython would read the cell as Python, and take the `;` of `1 // note;` for its end."""
        return False


class CfmlShell(ZMQInteractiveShell):
    displayhook_class = traitlets.Type(CfmlDisplayHook)
    # No cell can reach `Out` or `_`, so results are not kept there.
    cache_size = traitlets.Integer(0)

    def init_instance_attrs(self) -> None:
        self.compiler_class = OneNameCompiler
        super().init_instance_attrs()  # type: ignore[no-untyped-call]

    def init_history(self) -> None:
        self.history_manager = CellHistory(self)

    def init_magics(self) -> None:
        super().init_magics()  # type: ignore[no-untyped-call]
        self.cfml = Magics(self, python_variables=None)

    def transform_cell(self, raw_cell: str) -> str:
        """IPython's own transforms would run `x = !done;` in a shell, and take `// why?` for a call for help."""
        return f"get_ipython().run_cfml({raw_cell!r})\n"

    def user_expressions(self, expressions: dict[str, str]) -> dict[str, Any]:
        return {name: self._user_expression(str(text)) for name, text in expressions.items()}

    def _user_expression(self, text: str) -> dict[str, Any]:
        try:
            return {"status": "ok", "data": dict(self.cfml.evaluate(text).bundle), "metadata": {}}
        except CellError as error:
            report = error.report.split("\n")
            return {"status": "error", "ename": type(error).__name__, "evalue": str(error), "traceback": report}

    def _showtraceback(self, etype: Any, evalue: Any, stb: Any) -> None:
        """A silent request has its error in the reply alone."""
        if is_silent(self):
            self._last_traceback = stb
        else:
            super()._showtraceback(etype, evalue, stb)  # type: ignore[no-untyped-call]

    def run_cfml(self, cell: str) -> Shown | None:
        """Line magics may stand at the top of a cell, above its CFML or its cell magic."""
        while (magic := leading_magic(cell)) and not magic.name.startswith("%%"):
            if (magic.name, magic.line) != ("%load_ext", "cfkernel"):
                self.cfml.call(magic)
            cell = magic.body
        if magic is None and not cell.strip():
            return None
        return self.cfml.call(magic or MagicCall("%%cfml", "", cell))


class CfmlKernel(IPythonKernel):
    shell_class = traitlets.Type(CfmlShell)
    shell: CfmlShell

    implementation = "cfkernel"
    implementation_version = version("cfkernel")
    # `say` would read every topic on its way to this one, while the learner waits for the kernel.
    banner = catalogue("usage")["kernel.banner"].format(version=implementation_version)
    help_links = traitlets.List[dict[str, str]]([])
    language_info = {  # noqa: RUF012
        "name": "cfml",
        "version": implementation_version,
        "mimetype": "text/x-cfml",
        "file_extension": ".cfm",
        "codemirror_mode": "cfml",
        "pygments_lexer": "cfs",
    }

    @property
    def kernel_info(self) -> dict[str, Any]:
        """Offers neither Python's debugger nor subshells, which would run two cells at once on one session."""
        info: dict[str, Any] = super().kernel_info
        return info | {"debugger": False, "supported_features": []}

    async def do_complete(self, code: str, cursor_pos: int | None) -> dict[str, Any]:
        cursor = len(code) if cursor_pos is None else cursor_pos
        start, matches = complete(code, cursor, self.shell.cfml.session)
        types = [{"start": start, "end": cursor, "text": text, "type": kind} for text, kind in matches.items()]
        return {
            "status": "ok",
            "matches": list(matches),
            "cursor_start": start,
            "cursor_end": cursor,
            "metadata": {"_jupyter_types_experimental": types},
        }

    async def do_inspect(
        self, code: str, cursor_pos: int, detail_level: int = 0, omit_sections: Any = ()
    ) -> dict[str, Any]:
        text = explain(code, cursor_pos, self.shell.cfml.session)
        return {"status": "ok", "found": bool(text), "data": {"text/plain": text} if text else {}, "metadata": {}}

    async def do_is_complete(self, code: str) -> dict[str, str]:
        status = completeness(code)
        return {"status": status, "indent": ""} if status == "incomplete" else {"status": status}


class CfmlKernelApp(IPKernelApp):
    kernel_class = traitlets.Type(CfmlKernel)

    def init_sockets(self) -> None:
        """ipykernel warns at every start of eavesdroppers on the network, also when it listens only on loopback."""
        if self.ip == "127.0.0.1":
            self.log.addFilter(lambda record: "TCP without encryption" not in str(record.msg))
        super().init_sockets()  # type: ignore[no-untyped-call]

    def init_path(self) -> None:
        """The notebook's folder stays off Python's path, where its files would hide packages that are imported late."""

    def init_code(self) -> None:
        """The start-up lines and files of the user's IPython profile are Python, and are not for this kernel."""
