"""The public Python API: a notebook's state, and running CFML in it."""

from cfkernel.library.http.mocks import Mock
from cfkernel.session.notebook import Session
from cfkernel.session.options import Options, ThreadsAlive, UsageError
from cfkernel.session.run import Run
from cfkernel.session.scenario import Scenario
from cfkernel.session.tally import Outcome, Tally

__all__ = ["Mock", "Options", "Outcome", "Run", "Scenario", "Session", "Tally", "ThreadsAlive", "UsageError"]
