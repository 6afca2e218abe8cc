"""Made-up replies for `cfhttp`, so that lessons work offline."""

from __future__ import annotations

import json
from dataclasses import dataclass, fields
from urllib.parse import parse_qsl, urlsplit


def _address(url: str) -> tuple[str, str, int, str]:
    parts = urlsplit(url.strip())
    return parts.scheme, parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80), parts.path or "/"


def _query(url: str) -> list[tuple[str, str]]:
    return sorted(parse_qsl(urlsplit(url.strip()).query, keep_blank_values=True))


@dataclass(frozen=True, slots=True)
class Mock:
    url: str
    body: str
    method: str | None = None
    status: int = 200
    latency: float = 100
    fail_first: int = 0


class Mocks:
    def __init__(self) -> None:
        self._mocks: dict[object, Mock] = {}

    def define(self, mock: Mock) -> None:
        self._mocks[_address(mock.url), tuple(_query(mock.url)), (mock.method or "").upper()] = mock

    def load(self, text: str) -> None:
        known = {field.name for field in fields(Mock)}
        for entry in json.loads(text):
            self.define(Mock(**{name: value for name, value in entry.items() if name in known}))
