"""JupyterLab as a learner wants it: no network, no Node, and nothing in the terminal but its address and errors."""

import logging
import sys
from itertools import chain
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from jupyter_server.serverapp import ServerApp, flags
from jupyter_server.services.kernels.kernelmanager import MappingKernelManager
from jupyterlab_server import process

from cfkernel.messages import say

if TYPE_CHECKING:
    from jupyterlab.labapp import LabApp

DEFAULTS = {
    # These keep JupyterLab from reaching for the network.
    "--LabApp.news_url": "None",
    "--LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager": "readonly",
}
if hasattr(MappingKernelManager, "transport_encryption"):
    # Otherwise a Python kernel warns at every start.
    DEFAULTS["--MappingKernelManager.transport_encryption"] = "auto"
ANNOUNCEMENTS = "@jupyterlab/apputils-extension:announcements"


def _no_node(command: str, env: object = None) -> str:
    raise ValueError(command)


def _lab_app() -> "type[LabApp]":
    """JupyterLab runs Node, from its import on, only to build itself. It is content to find none.

    Its scripts are CommonJS, and Node refuses them if any folder above Python's has a package.json of type "module".
    """
    with patch.object(process, "which", _no_node):
        from jupyterlab.labapp import LabApp
    return LabApp


def switches() -> set[object]:
    """The options that take no value."""
    return {*flags, *_lab_app().flags}


def serve(options: list[str]) -> None:
    """Returns once the server has stopped."""
    wants_log = any(option.startswith("--debug") or "log_level" in option.replace("-", "_") for option in options)
    # A warning at the start is about the user's own options or settings. Later ones are about the page's requests.
    quiet = [] if wants_log else ["--Application.log_level=WARN"]
    server: ServerApp = _lab_app().initialize_server(quiet + options)  # type: ignore[no-untyped-call]
    server.web_app.settings["page_config_hook"] = _without_prompts
    if not wants_log:
        for app in chain([server], *server.extension_manager.extension_apps.values()):
            for handler in app.log.handlers:
                handler.addFilter(_is_fault)
    server.io_loop.add_callback(lambda: print(say("lab.ready", url=server.display_url), file=sys.stderr))
    server.start()
    print("\n" + say("lab.stopped"), file=sys.stderr)


def _is_fault(record: logging.LogRecord) -> bool:
    """The server logs its address, and a request to stop, as critical."""
    banner = record.funcName == "start_app" and record.getMessage().startswith("\n")
    return record.levelno >= logging.ERROR and not banner and record.funcName not in ("_signal_stop", "_confirm_exit")


def _without_prompts(_handler: object, page: dict[str, Any]) -> dict[str, Any]:
    # JupyterLab asks whether to fetch news even when it has none, and no option stops that.
    disabled = [*page.get("disabledExtensions", []), ANNOUNCEMENTS]
    return page | {"disabledExtensions": disabled, "buildAvailable": False, "buildCheck": False}
