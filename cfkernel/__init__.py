"""A Jupyter kernel for teaching CFML concurrency. `cfkernel.session` is the Python API."""

from typing import Any


def load_ipython_extension(ipython: Any) -> None:
    """What `%load_ext cfkernel` calls. The import waits until now, so that commands start without IPython."""
    from cfkernel.jupyter.magics import load

    load(ipython)
