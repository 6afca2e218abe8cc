"""Made-up replies for `cfhttp`, so that lessons work offline."""

from __future__ import annotations

import difflib
import json
import re
from dataclasses import dataclass, fields
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from cfkernel.library.http.exchange import METHODS, Reply, address, without_query
from cfkernel.messages import Words, catalogue, say
from cfkernel.syntax.characters import describe
from cfkernel.values.errors import did_you_mean
from cfkernel.values.usage import UsageError

LONGEST_LATENCY = 86_400_000
EXAMPLE = '[{"url": "https://api.example/prices", "body": "3"}]'
_REASONS = {status.value: status.phrase for status in HTTPStatus}
_NUMBERS = ("status", "latency", "fail_first")
_HABITS = {"//": "hint.mocks.comment", "/*": "hint.mocks.comment", "'": "hint.mocks.quotes", "```": "hint.paste.fence"}

Place = tuple[str, str, int, str]
Query = tuple[tuple[str, str], ...]


def _target(url: str) -> tuple[Place, Query]:
    """The same for all spellings of one URL."""
    scheme, host, port, path = address(url.strip())
    query = parse_qsl(urlsplit(url.strip()).query, keep_blank_values=True)
    return (scheme, host, port, unquote(path)), tuple(sorted(query))


def _is_url(url: object) -> bool:
    try:
        return isinstance(url, str) and " " not in _target(url)[0][1]
    except ValueError:
        return False


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


@dataclass(frozen=True, slots=True)
class Mock:
    """`latency` is in ms. With no `method` it answers any."""

    url: str
    body: str
    method: str | None = None
    status: int = 200
    latency: float = 100
    fail_first: int = 0

    def __post_init__(self) -> None:
        known_method = self.method is None or (isinstance(self.method, str) and self.method.upper() in METHODS)
        timely = type(self.latency) in (int, float) and 0 <= self.latency <= LONGEST_LATENCY
        rules = {
            "url": (_is_url(self.url), Words("mocks.wanted.url")),
            "body": (isinstance(self.body, str), Words("mocks.wanted.body")),
            "method": (known_method, Words("mocks.wanted.method", methods=", ".join(METHODS))),
            "status": (type(self.status) is int and 200 <= self.status <= 599, Words("mocks.wanted.status")),
            "latency": (timely, Words("mocks.wanted.latency", limit=LONGEST_LATENCY)),
            "fail_first": (type(self.fail_first) is int and self.fail_first >= 0, Words("mocks.wanted.count")),
        }
        for name, (holds, wanted) in rules.items():
            if not holds:
                given = json.dumps(getattr(self, name), ensure_ascii=False, default=str)
                raise UsageError(say("mocks.value", name=name, wanted=wanted, given=given[:200]))

    def reply(self, method: str, earlier_requests: int) -> Reply:
        status, text = (503, _REASONS[503]) if earlier_requests < self.fail_first else (self.status, self.body)
        body = b"" if status in (204, 304) else text.encode(errors="replace")
        kind = "application/json" if _is_json(text) else "text/plain"
        headers = (("Content-Type", f"{kind}; charset=UTF-8"), ("Content-Length", str(len(body))))
        return Reply(status, _REASONS.get(status, ""), headers, b"" if method == "HEAD" else body)


def _from_json(entry: object) -> Mock:
    if not isinstance(entry, dict):
        raise UsageError(say("mocks.object"))
    known = [field.name for field in fields(Mock)]
    for key in entry:
        if key not in known:
            hint = say("hint.meant", name=key.lower()) if key.lower() in known else did_you_mean(key, known)
            raise UsageError(say("mocks.key", key=key, hint=hint or say("mocks.keys", keys=", ".join(known))))
    for key in ("url", "body"):
        if key not in entry:
            raise UsageError(say("mocks.needs", key=key))
    if isinstance(entry["body"], dict | list):
        entry = entry | {"body": json.dumps(entry["body"], ensure_ascii=False)}
    texts: dict[str, Any] = {key: value for key, value in entry.items() if key not in _NUMBERS}
    return Mock(**texts, **{key: _whole(entry[key]) for key in _NUMBERS if entry.get(key) is not None})


def _whole(value: object) -> Any:
    """Spreadsheets and forms write 200 as 200.0 or as "200"."""
    if isinstance(value, str) and re.fullmatch(" *[0-9]{1,15} *", value):
        return int(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _why_not_json(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not error.doc.strip():
        return say("mocks.empty", example=EXAMPLE)
    in_text = error.msg.startswith("Invalid")
    if rest and not in_text and (described := describe(rest[0], "JSON")):
        return " ".join(map(str, described))
    if "trailing comma" in error.msg or (before.endswith(",") and rest.startswith(("]", "}"))):
        hint = say("hint.mocks.comma")
    else:
        hint = next((say(key) for start, key in _HABITS.items() if rest.startswith(start)), "")
    # Python's messages have no codes, so their text is the key.
    cause = error.msg.removesuffix(" at")
    return f"{catalogue('refusals').get(f'mocks.json.{cause}', cause)}. {hint}".rstrip()


class Mocks:
    def __init__(self) -> None:
        self._mocks: dict[tuple[Place, Query], dict[str | None, Mock]] = {}

    def define(self, mock: Mock) -> None:
        """A mock for any method replaces all of its URL's mocks, or an old one would go on answering."""
        by_method = self._mocks.setdefault(_target(mock.url), {})
        if mock.method is None:
            by_method.clear()
        by_method[mock.method and mock.method.upper()] = mock

    def all(self) -> list[Mock]:
        """In an order in which defining them gives the same mocks."""
        return [mock for by_method in self._mocks.values() for mock in by_method.values()]

    def load(self, text: str) -> None:
        """Defines each mock of a JSON list or, if any is wrong, none."""
        try:
            entries = json.loads(text.removeprefix("\N{BYTE ORDER MARK}"))
        except json.JSONDecodeError as error:
            why = _why_not_json(error)
            raise UsageError(say("mocks.not-json", line=error.lineno, column=error.colno, why=why)) from None
        except (ValueError, RecursionError):
            raise UsageError(say("mocks.too-deep")) from None
        if not isinstance(entries, list):
            raise UsageError(say("mocks.list", example=EXAMPLE))
        mocks = []
        for number, entry in enumerate(entries, 1):
            try:
                mocks.append(_from_json(entry))
            except UsageError as error:
                raise UsageError(say("mocks.entry", number=number, error=error)) from None
        for mock in sorted(mocks, key=lambda mock: mock.method is not None):
            self.define(mock)

    def find(self, method: str, url: str) -> Mock | None:
        """The most exact one: a query counts for more than a method."""
        place, query = _target(url)
        for target in ((place, query), (place, ())):
            by_method = self._mocks.get(target, {})
            if mock := by_method.get(method) or by_method.get(None):
                return mock
        return None

    def at(self, url: str) -> list[Mock]:
        """Those for any method. A URL with no query stands for all its queries."""
        if not _is_url(url):
            return []
        place, query = _target(url)
        fitting = (each for target, each in self._mocks.items() if target[0] == place and query in ((), target[1]))
        return [mock for by_method in fitting for mock in by_method.values()]

    def nearest(self, url: str) -> Mock | None:
        def likeness(mock: Mock) -> float:
            return difflib.SequenceMatcher(None, without_query(url), without_query(mock.url)).ratio()

        return max((mock for mocks in self._mocks.values() for mock in mocks.values()), key=likeness, default=None)
