"""The CFML kernel: IPython's machinery for messages, outputs and widgets, with no way from a cell into Python."""

from typing import Any

import traitlets
from ipykernel.displayhook import ZMQShellDisplayHook
from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelapp import IPKernelApp
from ipykernel.zmqshell import ZMQInteractiveShell

from cfkernel.jupyter import replies
from cfkernel.jupyter.frontend import Shown
from cfkernel.jupyter.history import CellHistory, OneNameCompiler
from cfkernel.jupyter.magics import Magics, is_silent

_ABOUT = replies.about()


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
        return replies.user_expressions(expressions, self.cfml)

    def _showtraceback(self, etype: Any, evalue: Any, stb: Any) -> None:
        """A silent request has its error in the reply alone."""
        if is_silent(self):
            self._last_traceback = stb
        else:
            super()._showtraceback(etype, evalue, stb)  # type: ignore[no-untyped-call]

    def run_cfml(self, cell: str) -> Shown | None:
        return self.cfml.run_cell(cell)


class CfmlKernel(IPythonKernel):
    shell_class = traitlets.Type(CfmlShell)
    shell: CfmlShell

    implementation = _ABOUT["implementation"]
    implementation_version = _ABOUT["implementation_version"]
    banner = _ABOUT["banner"]
    help_links = traitlets.List[dict[str, str]]([])
    language_info = _ABOUT["language_info"]

    @property
    def kernel_info(self) -> dict[str, Any]:
        """Offers neither Python's debugger nor subshells, which would run two cells at once on one session."""
        info: dict[str, Any] = super().kernel_info
        return info | {"debugger": False, "supported_features": []}

    async def do_complete(self, code: str, cursor_pos: int | None) -> dict[str, Any]:
        return replies.completion(code, cursor_pos, self.shell.cfml.session)

    async def do_inspect(
        self, code: str, cursor_pos: int, detail_level: int = 0, omit_sections: Any = ()
    ) -> dict[str, Any]:
        return replies.inspection(code, cursor_pos, self.shell.cfml.session)

    async def do_is_complete(self, code: str) -> dict[str, str]:
        return replies.is_complete(code)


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
