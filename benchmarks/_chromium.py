"""The browser that the benchmarks drive."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from chromium import QUIET
from playwright.sync_api import Browser, sync_playwright


@contextmanager
def chromium() -> Iterator[Browser]:
    executable = shutil.which(os.environ.get("CHROMIUM") or "chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=QUIET)
