"""What the worker's JavaScript does for Python. web/engine/worker.js gives it."""

from typing import Protocol


class Buffer(Protocol):
    def to_bytes(self) -> bytes: ...


class Page(Protocol):
    def post(self, message: str) -> None:
        """A Jupyter message, as JSON."""

    def wants_stop(self) -> bool:
        """Whether Stop has been pressed for the request that is being answered. Asking is slow."""

    def pause(self, seconds: float) -> None: ...

    def memory(self, fresh: bool = False, /) -> float:
        """The bytes in use. Measuring is slow, so the answer may be a moment old unless it must be `fresh`."""
