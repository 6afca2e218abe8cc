"""The fixtures of Chromium, driven by Playwright. A process can start Playwright only once, so all tests share them."""

import os
import shutil

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
LAN_NAME = "classroom.test"
ONLY_LOOPBACK = [
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {LAN_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


def executable(variable, *names):
    found = next(filter(None, map(shutil.which, [os.environ[variable]] if os.environ.get(variable) else names)), None)
    if found is None:
        reason = f"Put `{names[0]}` on PATH, or set {variable} to its executable"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return found


@pytest.fixture(scope="session")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def browser(playwright):
    chromium = playwright.chromium.launch(
        executable_path=executable("CHROMIUM", "chromium"), args=[*QUIET, *ONLY_LOOPBACK]
    )
    yield chromium
    chromium.close()


@pytest.fixture(scope="session")
def firefox_executable():
    return executable("FIREFOX", "firefox-esr", "firefox")
