"""The one place where a page, a component or a mock file becomes text."""

from io import BytesIO, TextIOWrapper
from pathlib import Path


class NotUtf8Error(Exception):
    def __init__(self, line: int) -> None:
        super().__init__(line)
        self.line = line


def read_text(path: Path) -> str:
    """Raises NotUtf8Error or OSError."""
    return decode(path.read_bytes())


def decode(data: bytes) -> str:
    """Raises NotUtf8Error."""
    try:
        text = TextIOWrapper(BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise NotUtf8Error(error.object.count(b"\n", 0, error.start) + 1) from None
    # UTF-16 with no byte order mark can be valid UTF-8, and would be printed with no tag run.
    if "\0" in text:
        raise NotUtf8Error(text.count("\n", 0, text.index("\0")) + 1)
    return text
