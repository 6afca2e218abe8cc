"""Fetching Pyodide through npm's settings. Every registry and proxy here is a server on loopback."""

import base64
import hashlib
import os
import shutil
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from cfkernel.site import npm, pyodide
from cfkernel.values.usage import UsageError

CONTENT = bytes(range(256)) * 100
RELEASE = pyodide.Release("1.0", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())
PATH = "/npm/pyodide/-/pyodide-1.0.tgz"
BASIC = base64.b64encode(b"me:hunter2").decode()


class Registry(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append((self.path, self.headers["Authorization"]))
        self.send_response(server.status)
        self.send_header("Location", server.elsewhere)
        self.send_header("Content-Length", str(len(server.content)))
        self.end_headers()
        self.wfile.write(server.content)

    def log_message(self, *_):
        pass


@contextmanager
def serving(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.asked, server.status, server.content, server.elsewhere = [], 200, CONTENT, ""
        server.host = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def npmrc(tmp_path, monkeypatch):
    """The place of the user's settings, on a machine that has no others."""
    for name in list(os.environ):
        if name.lower().startswith("npm_config_") or name.lower().endswith("_proxy") or name == "NODE_EXTRA_CA_CERTS":
            monkeypatch.delenv(name)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(pyodide, "RELEASE", RELEASE)
    monkeypatch.setenv("npm_config_globalconfig", str(tmp_path / "machine"))
    monkeypatch.setenv("CFKERNEL_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "project").mkdir()
    (tmp_path / "project/package.json").touch()
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / ".npmrc"


@pytest.fixture
def registry(npmrc):
    with serving() as server:
        npmrc.write_text(f"registry=http://{server.host}/npm/\n")
        yield server


def add(npmrc, text):
    npmrc.write_text(f"{npmrc.read_text()}{text}\n")


def test_it_is_fetched_once_with_a_bar_and_again_if_damaged(registry, capsys):
    path = pyodide.ensure_pyodide()
    assert "25.6kB / 25.6kB" in capsys.readouterr().err
    assert (pyodide.ensure_pyodide().read_bytes(), registry.asked) == (CONTENT, [(PATH, None)])
    path.write_bytes(CONTENT[1:])
    assert pyodide.ensure_pyodide().read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("status", "content", "message"), [(200, b"<h1>Log in</h1>", "wrong checksum"), (401, b"", "HTTP 401")]
)
def test_a_failure_leaves_nothing_and_shows_no_password(registry, npmrc, status, content, message):
    npmrc.write_text(f"registry=http://me:hunter2@{registry.host}/npm")
    registry.status, registry.content = status, content
    with pytest.raises(UsageError, match=message) as failure:
        pyodide.ensure_pyodide()
    assert registry.asked == [(PATH, f"Basic {BASIC}")]
    assert "hunter2" not in str(failure.value)
    assert list(pyodide.cache_folder().iterdir()) == []


def test_the_nearest_setting_wins(npmrc, tmp_path, monkeypatch):
    from jupyter_builder.constants import JPBLD_NPM_URL

    assert npm.find_registry().url == JPBLD_NPM_URL
    for name, path in {"machine": tmp_path / "machine", "user": npmrc, "project": Path(".npmrc")}.items():
        path.write_text(f"registry=http://{name}.example/")
        assert npm.find_registry().url == f"http://{name}.example"
    monkeypatch.setenv("NPM_CONFIG_REGISTRY", "http://variable.example")
    assert npm.find_registry().url == "http://variable.example"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("value", ['"http://a.example/"', "http://a.example ; ours", "http://${NAME}.example"])
def test_settings_as_people_save_them(npmrc, monkeypatch, encoding, value):
    monkeypatch.setenv("NAME", "a")
    npmrc.write_bytes(f" registry = {value}\r\n; registry=http://old.example\r\nfund\r\n".encode(encoding))
    assert npm.find_registry().url == "http://a.example"


@pytest.mark.parametrize(
    ("settings", "header"),
    [
        ("//HOST/npm/:_authToken=abc", "Bearer abc"),
        ("//HOST/:_authToken=far\n//HOST/npm/:_authToken=near", "Bearer near"),
        (f"//HOST/:_auth={BASIC}", f"Basic {BASIC}"),
        ("//HOST/npm:username=me\n//HOST/npm:_password=aHVudGVyMg==", f"Basic {BASIC}"),
        ("//other.example/:_authToken=abc\n//HOST/npm/other/:_authToken=abc\n//127.0.0.1/:_authToken=abc", None),
    ],
)
def test_a_registry_gets_its_own_login_only(registry, npmrc, settings, header):
    add(npmrc, settings.replace("HOST", registry.host))
    pyodide.ensure_pyodide()
    assert registry.asked == [(PATH, header)]


def test_a_login_does_not_follow_a_redirect(registry, npmrc):
    add(npmrc, f"//{registry.host}/:_authToken=abc")
    with serving() as store:
        registry.status, registry.elsewhere = 302, f"http://{store.host}/file"
        pyodide.ensure_pyodide()
    assert store.asked == [("/file", None)]


@pytest.mark.parametrize("spared", [False, True])
@pytest.mark.parametrize("variable", [None, "HTTP_PROXY"])
def test_a_proxy_is_used_unless_the_registry_is_spared(registry, npmrc, monkeypatch, variable, spared):
    with serving() as proxy:
        monkeypatch.setenv(variable or "npm_config_https_proxy", f"http://{proxy.host}")
        add(npmrc, f"noproxy=a.example,{'127.0.0.1' * spared}")
        pyodide.ensure_pyodide()
    assert proxy.asked == ([] if spared else [(f"http://{registry.host}{PATH}", None)])


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_a_schools_own_authority_is_trusted_only_when_named(npmrc, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=school"
    names = "-addext subjectAltName=IP:127.0.0.1 -addext keyUsage=keyCertSign,digitalSignature"
    command = ["openssl", *request.split(), *names.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serving(tls) as registry:
        npmrc.write_text(mirror := f"registry=https://{registry.host}/npm\n")
        with pytest.raises(UsageError, match="CERTIFICATE_VERIFY_FAILED"):
            pyodide.ensure_pyodide()
        inline = certificate.read_text().replace("\n", "\\n")
        for setting in (f"cafile={certificate}", f'ca[]="{inline}"'):
            npmrc.write_text(mirror + setting)
            pyodide.ensure_pyodide().unlink()
    assert len(registry.asked) == 2


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("registry=me:hunter2@a.example", "`registry` must be"),
        ("registry=http://a.example:port", "`registry` must be"),
        ("proxy=socks5://me:hunter2@a.example", "`proxy` must be"),
        ("//HOST/:_authToken=hunter2 é", "login in npm's settings is malformed"),
        ("//HOST/:_password=hunter2!", "login in npm's settings is malformed"),
        ("cafile=missing.pem", "cannot load a certificate"),
        ("ca=é", "cannot load a certificate"),
    ],
)
def test_a_wrong_setting_is_named(registry, npmrc, setting, message):
    add(npmrc, setting.replace("HOST", registry.host))
    with pytest.raises(UsageError, match=message) as failure:
        npm.find_registry()
    assert "hunter2" not in str(failure.value)
