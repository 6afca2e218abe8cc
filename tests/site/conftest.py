"""One site for the whole run, on a plain static server, and a browser that may reach nothing else."""

import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from chromium import LAN_NAME

from cfkernel.site.build import build_site

SUB_PATH = "/some/where/"
OWN_HOSTS = {"127.0.0.1", LAN_NAME}


class UnderSubPath(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        inside = path.startswith(SUB_PATH)
        return super().translate_path(f"/{path.removeprefix(SUB_PATH)}" if inside else "/outside-the-site")

    def log_message(self, *_):
        pass


class QuietServer(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        """A page that is closed drops its downloads."""


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory):
    """With the solutions. CFKERNEL_SITE names one that is built already."""
    if built := os.environ.get("CFKERNEL_SITE"):
        return Path(built)
    folder = tmp_path_factory.mktemp("site")
    build_site(folder, solutions=True)
    return folder


@pytest.fixture(scope="session")
def site_url(site_folder):
    with QuietServer(("127.0.0.1", 0), partial(UnderSubPath, directory=site_folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        server.shutdown()


@pytest.fixture(scope="session")
def lan_url(site_url):
    """The same site under a name that is not localhost, and so is not a secure context."""
    return site_url.replace("127.0.0.1", LAN_NAME)


@pytest.fixture(scope="session")
def engine_url(site_folder, site_url):
    newest = max((site_folder / "engine").iterdir(), key=lambda folder: folder.stat().st_mtime)
    return f"{site_url}engine/{newest.name}/"


def pages_of(browser):
    """Each page has its own storage and cache. A request to another host fails, and so does the test."""
    contexts, strays = [], []

    def note(request):
        url = urlsplit(request.url)
        if url.scheme not in ("blob", "data") and url.hostname not in OWN_HOSTS:
            strays.append(request.url)

    def new_page(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 900}, **options}))
        contexts[-1].on("request", note)
        return contexts[-1].new_page()

    yield new_page
    for context in contexts:
        context.close()
    assert strays == []


@pytest.fixture
def new_page(browser):
    yield from pages_of(browser)


@pytest.fixture(scope="module")
def new_module_page(browser):
    """For a page that a module's tests share, so that Python starts once."""
    yield from pages_of(browser)


@pytest.fixture
def page(new_page):
    return new_page()
