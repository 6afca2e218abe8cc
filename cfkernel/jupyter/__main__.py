"""`python -m cfkernel.jupyter -f CONNECTION_FILE`, as the kernelspec starts it."""

import sys
from pathlib import Path

# `-m` puts the notebook's folder first on the path, where a learner's random.py would hide Python's own.
if sys.path and Path(sys.path[0]) == Path.cwd():
    del sys.path[0]

from cfkernel.jupyter.kernel import CfmlKernelApp

CfmlKernelApp.launch_instance()
