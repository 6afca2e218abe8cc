"""How a cell fails: with a report that IPython shows in place of a Python traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

from cfkernel.messages import say
from cfkernel.session import UsageError
from cfkernel.trace.masking import Mask
from cfkernel.values.errors import CfmlError
from cfkernel.view import errors
from cfkernel.view.wording import harmless, one_line


class CellError(Exception):
    def __init__(self, message: str, report: str) -> None:
        super().__init__(message)
        self.report = report

    def _render_traceback_(self) -> list[str]:
        return self.report.split("\n")

    @property
    def content(self) -> dict[str, object]:
        """As Jupyter's messages have an error."""
        return {"ename": type(self).__name__, "evalue": str(self), "traceback": self._render_traceback_()}


def failure(name: str, message: str, report: str | None = None) -> CellError:
    """IPython sends an exception's class name as the error's name, so each name gets a class."""
    named: type[CellError] = type(one_line(name), (CellError,), {})
    return named(harmless(message), harmless(message) if report is None else report)


def cfml_failure(error: CfmlError, mask: Mask = str) -> CellError:
    report = errors.report(error, emphasis=True, mask=mask)
    return failure(mask(error.type), one_line(mask(error.shown_message)), report)


@contextmanager
def reported() -> Iterator[None]:
    """Turns whatever goes wrong into a `CellError`."""
    try:
        yield
    except CellError:
        raise
    except UsageError as error:
        raise failure("UsageError", str(error)) from None
    except KeyboardInterrupt:
        raise failure("KeyboardInterrupt", say("error.interrupted")) from None
    except Exception as fault:
        raise failure("InternalError", one_line(str(fault)), errors.bug_report(fault)) from fault
