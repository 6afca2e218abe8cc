"""A real JupyterLab or Notebook on loopback that neither reads nor changes the developer's own Jupyter settings.

with jupyter_server(tmp_path, app="lab", theme="dark") as server:
    page.goto(server.notebook_url(server.write_notebook("demo.ipynb", ["writeOutput(1);"])))
"""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx
import nbformat
import psutil

START_SECONDS = 120
MODULES = {"lab": "jupyterlab", "notebook": "notebook"}
THEMES = {"light": "JupyterLab Light", "dark": "JupyterLab Dark"}
KERNELSPECS = {
    "cfkernel": {"name": "cfkernel", "display_name": "CFML (cfkernel)", "language": "cfml"},
    "cfkernel-ms": {"name": "cfkernel-ms", "display_name": "CFML (cfkernel, Bahasa Melayu)", "language": "cfml"},
    "python3": {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"},
}
# Port 0 lets the system choose, so servers started at the same moment cannot collide.
LOOPBACK_OPTIONS = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]


@dataclass
class Server:
    url: str
    token: str
    root: Path
    log: Path
    app: str

    def get(self, path):
        headers = {"Authorization": f"token {self.token}"}
        return httpx.get(self.url + path, headers=headers, timeout=60, trust_env=False).raise_for_status()

    def notebook_url(self, name):
        route = "lab/tree" if self.app == "lab" else "notebooks"
        return f"{self.url}{route}/{quote(name)}?token={self.token}"

    def write_notebook(self, name, sources, kernel="cfkernel"):
        """Save a notebook with one code cell for each source in the served folder, and return its name."""
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNELSPECS[kernel]})
        nbformat.write(notebook, self.root / name)
        return name


def quiet_lines(server):
    """All that `cfkernel lab` should print, from its start to its end."""
    return [
        f"Your notebooks are in {server.root}",
        f"JupyterLab is at {server.url}lab/tree/en/00-index.ipynb?token={server.token}",
        "Keep this window open. To stop, save your notebooks and press Ctrl+C twice.",
        "",
        "JupyterLab has stopped.",
    ]


def private_environment(folder):
    """This process's environment, with every per-user Jupyter and IPython directory moved into `folder`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("JUPYTER")}
    return inherited | {
        "JUPYTER_CONFIG_DIR": str(folder / "config"),
        "JUPYTER_DATA_DIR": str(folder / "data"),
        "JUPYTER_RUNTIME_DIR": str(folder / "runtime"),
        "IPYTHONDIR": str(folder / "ipython"),
    }


def write_user_settings(folder, plugin, settings):
    """Set what a user would set in the settings editor; `plugin` is an id such as `@jupyterlab/package:name`."""
    package, name = plugin.split(":")
    path = folder / "config/lab/user-settings" / package / f"{name}.jupyterlab-settings"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings), encoding="utf-8")


@contextmanager
def jupyter_server(folder, app="lab", theme="light"):
    """Serve `folder/work` with JupyterLab (`app="lab"`) or Notebook (`app="notebook"`)."""
    root = folder / "work"
    root.mkdir(parents=True, exist_ok=True)
    write_user_settings(folder, "@jupyterlab/apputils-extension:themes", {"theme": THEMES[theme]})
    write_user_settings(
        folder, "@jupyterlab/apputils-extension:notification", {"fetchNews": "false", "checkForUpdates": False}
    )
    offline = ["--LabApp.extension_manager=readonly"]
    command = [sys.executable, "-m", MODULES[app], f"--ServerApp.root_dir={root}", *offline]
    with serve(command, folder, app=app) as server:
        yield server


@contextmanager
def serve(command, folder, app="lab"):
    """Run, in `folder`, any command that starts a Jupyter server and accepts its options."""
    log = folder / "server.log"
    with log.open("wb") as output:
        process = psutil.Popen(
            [*command, *LOOPBACK_OPTIONS],
            cwd=folder,
            env=private_environment(folder),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        yield _wait_until_serving(process, folder, log, app)
    finally:
        _stop(process)


def _wait_until_serving(process, folder, log, app):
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        for path in (folder / "runtime").glob("jpserver-*.json"):
            # The file may be half written, and it appears before the server answers.
            with suppress(json.JSONDecodeError, httpx.HTTPError):
                info = json.loads(path.read_text(encoding="utf-8"))
                server = Server(info["url"], info["token"], Path(info["root_dir"]), log, app)
                server.get("api/status")
                return server
        time.sleep(0.1)
    raise RuntimeError(f"Jupyter did not start:\n{log.read_text(encoding='utf-8', errors='replace')}")


def _stop(process):
    if process.poll() is not None:
        return
    family = [*process.children(recursive=True), process]
    process.terminate()
    _, survivors = psutil.wait_procs(family, timeout=15)
    for survivor in survivors:
        with suppress(psutil.NoSuchProcess):
            survivor.kill()
