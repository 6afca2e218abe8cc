import gc
import math
import signal

import pytest

pytest_plugins = ["chromium"]

# A shell starts a background job with Ctrl+C ignored, and the tests of interrupts would then wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _stories_take_their_time(monkeypatch):
    """On a busy machine, a story would be cut short."""
    monkeypatch.setattr("cfkernel.view.story.STORY_SECONDS", math.inf)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    """The whole suite runs on every core. Chosen tests run in this process, which is quicker than starting workers."""
    option = config.option
    whole_suite = not (option.file_or_dir or option.keyword or option.usepdb)
    unset = config.pluginmanager.hasplugin("xdist") and option.numprocesses is None
    if whole_suite and unset and not hasattr(config, "workerinput"):
        # Each worker takes a run of neighbours, so few modules start their kernels twice.
        option.numprocesses, option.dist = "auto", "worksteal"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("browser")


def pytest_collection_finish():
    # Otherwise each full collection walks thousands of tests, and all that they import.
    gc.collect()
    gc.freeze()
