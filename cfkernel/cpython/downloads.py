"""Fetches a pinned file into the user's cache."""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import platformdirs

PATIENCE_SECONDS = 60


class Pinned(Protocol):
    @property
    def size(self) -> int: ...

    @property
    def sha256(self) -> str: ...


class NotFetchedError(Exception):
    """Its text is the reason."""


class WrongChecksumError(Exception):
    pass


def cache_folder() -> Path:
    chosen = os.environ.get("CFKERNEL_CACHE_DIR")
    root = Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("cfkernel", appauthor=False)
    return root.absolute()


def without_password(url: str) -> str:
    return re.sub(r"(?<=//).*@", "", url)


def is_intact(path: Path, pin: Pinned) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == pin.sha256


def fetch(url: str, pin: Pinned, target: Path, received: Callable[[int], object], **httpx_options: Any) -> None:
    """The file gets its place only when it is whole, so two processes can fetch at once."""
    # It is slow to import, and most processes never fetch.
    import httpx

    with tempfile.TemporaryDirectory(dir=target.parent, prefix="partial-") as scratch:
        partial = Path(scratch, target.name)
        try:
            with (
                httpx.stream("GET", url, follow_redirects=True, timeout=PATIENCE_SECONDS, **httpx_options) as reply,
                partial.open("wb") as file,
            ):
                for chunk in reply.raise_for_status().iter_bytes(1 << 18):
                    received(file.write(chunk))
                    if file.tell() > pin.size:
                        break
        except httpx.HTTPStatusError as error:
            raise NotFetchedError(f"HTTP {error.response.status_code}") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise NotFetchedError(error) from None
        if not is_intact(partial, pin):
            raise WrongChecksumError
        if not is_intact(target, pin):
            partial.replace(target)
