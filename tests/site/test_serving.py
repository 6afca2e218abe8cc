"""`cfkernel site --serve`."""

import argparse
import mimetypes
import re
import signal
import subprocess
import sys
import threading

import httpx
import pytest

from cfkernel.cli import main, site
from cfkernel.site import serving
from cfkernel.site.folder import RECORD

ENGINE = "engine/0123456789abcdef"
SCRIPT = "console.log(1);\n" * 100


@pytest.fixture
def folder(tmp_path):
    for name in (
        RECORD,
        "index.html",
        "course/index.html",
        f"{ENGINE}/a.js",
        f"{ENGINE}/a.pack",
        ".git/HEAD",
        "../out",
    ):
        path = tmp_path / "site" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(SCRIPT, newline="\n")
    (tmp_path / "site/link").symlink_to(tmp_path / "out")
    return tmp_path / "site"


@pytest.fixture
def client(folder):
    with serving.SiteServer(folder, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with httpx.Client(base_url=server.addresses()[0], trust_env=False, verify=False) as client:
            yield client
        server.shutdown()


def test_a_script_is_compressed_and_typed_whatever_the_system_says(client, monkeypatch):
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    reply = client.get(f"{ENGINE}/a.js")
    assert (reply.text, reply.headers["Content-Type"]) == (SCRIPT, "text/javascript; charset=utf-8")
    assert reply.num_bytes_downloaded < len(SCRIPT) / 10
    assert client.get(f"{ENGINE}/a.js", headers={"Accept-Encoding": "identity"}).num_bytes_downloaded == len(SCRIPT)
    assert "Content-Encoding" not in client.get(f"{ENGINE}/a.pack").headers


def test_only_files_named_by_their_contents_are_cached_unasked(client, folder):
    assert "immutable" in client.get(f"{ENGINE}/a.js").headers["Cache-Control"]
    first = client.get("/")
    assert first.headers["Cache-Control"] == "no-cache"
    known = {"If-None-Match": first.headers["ETag"]}
    assert client.get("/", headers=known).status_code == 304
    (folder / "index.html").write_text("new")
    assert client.get("/", headers=known).text == "new"


def test_a_folder_gets_its_slash(client):
    assert client.get("/course?path=a").headers["Location"] == "/course/?path=a"


@pytest.mark.parametrize("path", ["/.git/HEAD", "/%2egit/HEAD", "/engine/", "/link", "/%2e%2e/out", "/a%00", "/none"])
def test_nothing_hidden_or_outside_is_served_and_no_folder_is_listed(client, path):
    assert client.get(path).status_code == 404


def test_a_busy_port_is_refused_before_the_build(client, tmp_path, capsys):
    assert main(["site", str(tmp_path / "new"), "--serve", "--port", str(client.base_url.port)]) == 2
    assert f"cannot use port {client.base_url.port}" in capsys.readouterr().err


@pytest.mark.parametrize(("lan", "host"), [(False, "127.0.0.1"), (True, "0.0.0.0")])
def test_it_listens_beyond_loopback_only_when_asked(folder, monkeypatch, lan, host):
    monkeypatch.setattr(serving, "SiteServer", lambda _, *address: address)
    assert site._listen(folder, argparse.Namespace(lan=lan, port=None)) == (host, 8000)


def test_the_command_prints_an_address_that_works_and_stops_quietly(folder):
    command = [sys.executable, "-m", "cfkernel.cli", "site", folder, "--serve", "--no-build", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://127.0.0.1:\d+/", process.stdout.readline())[0]
            assert httpx.get(url, trust_env=False).text == SCRIPT
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == ("", 0)
