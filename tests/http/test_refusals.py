"""What Lucee can do and we cannot stops the run by name, before anything is sent."""

import pytest

from cfkernel.library.registry import TAGS
from cfkernel.session import Options


def refusal(session, code):
    error = session.run(f"try {{ {code} }} catch (any e) {{}}", Options(network=True)).error
    assert error.type == "unsupported"
    return error.message


@pytest.mark.parametrize(
    "attribute",
    [
        'file="saved.txt"',
        'path="folder"',
        'name="rows"',
        'name="no"',
        'file="false"',
        'columns="a,b"',
        'proxyServer="127.0.0.1"',
        'clientCert="me.p12"',
        'getAsBinary="yes"',
        "multipart=true",
        "cachedWithin=createTimeSpan(0, 1, 0, 0)",
        "socketTimeout=1",
        "preAuth=false",
        'authType="ntlm"',
        'method="query"',
    ],
)
def test_attribute(session, server, attribute):
    assert attribute.partition("=")[0] in refusal(session, f'cfhttp(url="{server.url}", {attribute});')
    assert server.seen == []


@pytest.mark.parametrize(
    ("param", "named"),
    [('type="file", name="f", file="notes.txt"', "`file`"), ('type="header", name="Accept:", value="x"', '"Accept:"')],
)
def test_param(session, server, param, named):
    assert named in refusal(session, f'cfhttp(url="{server.url}", method="post") {{ cfhttpparam({param}); }}')
    assert server.seen == []


def test_only_http_urls(session, tmp_path):
    file = tmp_path / "notes.txt"
    file.write_text("private")
    for url in (file.as_uri(), "http://127.0.0.1:99999/", "http://[127.0.0.1/"):
        assert f"only well-formed http:// and https:// URLs, and not {url}" in refusal(session, f'cfhttp(url="{url}");')


@pytest.mark.parametrize("kind", ["image/png", "application/octet-stream"])
def test_binary_reply(session, server, kind):
    assert f"is binary ({kind})" in refusal(session, f'cfhttp(url="{server.url}/reply?hex=00ff&type={kind}");')


def test_completion_offers_only_what_works():
    assert "throwOnError" in TAGS["http"].attributes
    assert not {"file", "proxyServer"} & {*TAGS["http"].attributes, *TAGS["httpparam"].attributes}
