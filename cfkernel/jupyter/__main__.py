"""`python -m cfkernel.jupyter -f CONNECTION_FILE`, as the kernelspec starts it."""

import gc
import sys
from pathlib import Path

# `-m` puts the notebook's folder first on the path, where a learner's random.py would hide Python's own.
if sys.path and Path(sys.path[0]) == Path.cwd():
    del sys.path[0]

# What start-up makes lives as long as the kernel, so looking there for garbage, now or later, is wasted time.
gc.disable()

from cfkernel.jupyter.kernel import CfmlKernelApp  # noqa: E402

app = CfmlKernelApp.instance()
app.initialize()  # type: ignore[no-untyped-call]
gc.freeze()
gc.enable()
app.start()  # type: ignore[no-untyped-call]
