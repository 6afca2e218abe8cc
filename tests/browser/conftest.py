"""Chromium, driven by Playwright."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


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
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def browser(playwright):
    chromium = playwright.chromium.launch(executable_path=executable("CHROMIUM", "chromium"), args=QUIET)
    yield chromium
    chromium.close()


@pytest.fixture
def page(browser):
    context = browser.new_context(
        viewport={"width": 1280, "height": 900}, permissions=["clipboard-read", "clipboard-write"]
    )
    yield context.new_page()
    context.close()


@pytest.fixture
def firefox_executable():
    return executable("FIREFOX", "firefox-esr", "firefox")
