"""Which Maven repository the jars come from."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

from cfkernel.cpython.downloads import without_password
from cfkernel.lucee.errors import Unavailable
from cfkernel.messages import say

MAVEN_CENTRAL = "https://repo.maven.apache.org/maven2"
VARIABLES = ("CFKERNEL_MAVEN_URL", "MVNW_REPOURL")


@dataclass(frozen=True, slots=True)
class Repository:
    url: str = field(repr=False)
    login: tuple[str, str] | None = field(default=None, repr=False)

    @property
    def shown(self) -> str:
        return without_password(self.url)


def find_repository() -> Repository:
    named = next((url for name in VARIABLES if (url := os.environ.get(name, "").strip())), None)
    found = Repository(named) if named else _mirror(Path.home() / ".m2" / "settings.xml") or Repository(MAVEN_CENTRAL)
    if urlsplit(found.url).scheme not in ("http", "https"):
        raise Unavailable(say("fetch.bad-url", url=found.shown))
    return found


def _mirror(path: Path) -> Repository | None:
    try:
        settings = ElementTree.parse(path).getroot()
    except FileNotFoundError:
        return None
    except (OSError, ElementTree.ParseError) as error:
        raise Unavailable(say("fetch.bad-settings", path=path, reason=error)) from None
    mirrors = [each for each in settings.findall("{*}mirrors/{*}mirror") if _covers_central(_text(each, "mirrorOf"))]
    if not mirrors:
        return None
    # As in Maven, a mirror of `central` alone comes before any pattern.
    mirror = min(mirrors, key=lambda each: _text(each, "mirrorOf") != "central")
    logins = {
        _text(server, "id"): (_text(server, "username"), _text(server, "password"))
        for server in settings.findall("{*}servers/{*}server")
        if _text(server, "username")
    }
    return Repository(_text(mirror, "url"), logins.get(_text(mirror, "id")))


def _covers_central(mirror_of: str) -> bool:
    patterns = {pattern.strip() for pattern in mirror_of.split(",")}
    return "!central" not in patterns and bool(patterns & {"central", "*", "external:*"})


def _text(parent: ElementTree.Element, name: str) -> str:
    text = parent.findtext(f"{{*}}{name}", "").strip()
    return re.sub(r"\$\{env\.(\w+)\}", lambda found: os.environ.get(found[1], ""), text)
