"""The cookies of one request and its redirects, kept as Lucee's HTTP client keeps them."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass
from http.cookiejar import http2time  # type: ignore[attr-defined]

from cfkernel.library.http.exchange import HttpRequest, address, same_server


@dataclass(frozen=True, slots=True)
class _Cookie:
    value: str
    secure: bool = False
    for_subdomains: bool = False
    from_page: bool = False


class Jar:
    """A cookie is known by its name, domain and path. The page's own have the request's host, and the path `/`."""

    def __init__(self, request: HttpRequest) -> None:
        self._first_url = request.url
        host = address(request.url)[1]
        self._cookies = {(name, host, "/"): _Cookie(value, from_page=True) for name, value in request.cookies}

    def take(self, url: str, line: str) -> None:
        """Follows a Set-Cookie line of the reply from `url`, unless it is malformed or for another domain."""
        _, host, _, path = address(url)
        (name, equals, value), *rest = ([each.strip() for each in part.partition("=")] for part in line.split(";"))
        settings = {key.lower(): setting for key, _, setting in rest}
        domain = settings.get("domain", host).lower().removeprefix(".")
        lifetime = _seconds_left(settings)
        its_own = host == domain or ("." in domain and _under(host, domain))
        if not (name and equals and its_own) or lifetime is None:
            return
        key = (name, domain, settings.get("path", path.rpartition("/")[0]) or "/")
        if lifetime > 0:
            self._cookies[key] = _Cookie(value.strip('"'), "secure" in settings, "domain" in settings)
        else:
            self._cookies.pop(key, None)

    def header(self, url: str) -> str:
        """Longer paths come first, and then names in their order."""
        scheme, host, _, asked = address(url)
        return "; ".join(
            f"{name}={_quoted(cookie.value)}"
            for (name, domain, path), cookie in sorted(self._cookies.items(), key=lambda x: (-len(x[0][2]), x[0]))
            if (host == domain or (cookie.for_subdomains and _under(host, domain)))
            and f"{asked}/".startswith(f"{path.removesuffix('/')}/")
            and (scheme == "https" or not cookie.secure)
            and (same_server(self._first_url, url) or not cookie.from_page)
        )


def _under(host: str, domain: str) -> bool:
    return host.endswith(f".{domain}") and not host.replace(".", "").isdigit()


def _seconds_left(settings: dict[str, str]) -> float | None:
    """None for a date that cannot be read."""
    if re.fullmatch(r"-?[0-9]+", settings.get("max-age", "")):
        return float(settings["max-age"])
    if not settings.get("expires"):
        return float("inf")
    ends: float | None = http2time(settings["expires"])
    return None if ends is None else ends - time.time()


def _quoted(value: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"' if re.search(r'[ ",\\]', value) else value
