"""Real requests give what real Lucee gave for the same page and the same server."""

import tomllib
from pathlib import Path

import pytest

from cfkernel.session import Options

from .loopback import closed_url

CASES = tomllib.loads(Path(__file__).with_name("recorded.toml").read_text(encoding="utf-8"))
PRELUDE = CASES.pop("prelude")


@pytest.mark.parametrize("name", CASES)
def test_page_gives_lucees_output(name, session, server, other_server):
    page, expected = PRELUDE + CASES[name]["page"], CASES[name]["output"].strip()
    for word, url in {"SERVER": server.url, "OTHER": other_server.url, "CLOSED": closed_url()}.items():
        port = url.rpartition(":")[2]
        page, expected = (text.replace(f"{word}_PORT", port).replace(word, url) for text in (page, expected))
    run = session.run(page, Options(seed=1, network=True))
    assert run.error is None, run.error.message
    assert " ".join(run.output.split()) == expected
