"""The public Python API: a notebook's state, and running CFML in it."""

from cfkernel.library.mocks import Mock
from cfkernel.session.notebook import Session
from cfkernel.session.options import Options, ThreadsAlive, UsageError
from cfkernel.session.rehearsal import Rehearsal
from cfkernel.session.run import Run
from cfkernel.session.tally import Outcome, Tally

__all__ = ["Mock", "Options", "Outcome", "Rehearsal", "Run", "Session", "Tally", "ThreadsAlive", "UsageError"]
