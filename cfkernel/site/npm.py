"""The user's npm settings, read as npm reads them, so that a download needs no Node."""

import base64
import os
import re
import shutil
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx

from cfkernel.cpython.downloads import without_password
from cfkernel.messages import say
from cfkernel.messages.system import reason_of
from cfkernel.values.usage import UsageError

_VARIABLE_PREFIX = "npm_config_"
_UNSET = ("", "null", "false")


@dataclass(frozen=True, slots=True)
class Registry:
    url: str = field(repr=False)
    httpx_options: Mapping[str, Any] = field(repr=False)

    @property
    def shown(self) -> str:
        return without_password(self.url)


def find_registry() -> Registry:
    # npm's own default is in npm, which may not be installed.
    from jupyter_builder.constants import JPBLD_NPM_URL

    settings = read_settings()
    url = _web_address("registry", settings.get("registry") or JPBLD_NPM_URL).rstrip("/")
    login = _login(settings, url)
    options = {"headers": _authorization(login), "verify": _trust(settings, login), **_proxy(settings, url)}
    return Registry(url, options)


def read_settings() -> dict[str, str]:
    """Variables come first, then the files of the project, the user and the machine."""
    settings = {}
    for name, value in os.environ.items():
        if name.lower().startswith(_VARIABLE_PREFIX) and value:
            key = name[len(_VARIABLE_PREFIX) :]
            settings[key if key.startswith("//") else re.sub(r"(?<!^)_", "-", key.lower())] = value
    here = Path.cwd()
    project = next((folder for folder in (here, *here.parents) if (folder / "package.json").is_file()), here)
    settings = _read(project / ".npmrc") | settings
    settings = _read(Path(settings.get("userconfig") or Path.home() / ".npmrc")) | settings
    machines = settings.get("globalconfig") or _machines_file(settings)
    return (_read(Path(machines)) if machines else {}) | settings


def _machines_file(settings: Mapping[str, str]) -> Path | None:
    if prefix := settings.get("prefix"):
        return Path(prefix, "etc", "npmrc")
    if os.name == "nt":
        return Path(os.environ.get("APPDATA", ""), "npm", "etc", "npmrc")
    node = shutil.which("node")
    return Path(node).resolve().parent.parent / "etc" / "npmrc" if node else None


def _read(path: Path) -> dict[str, str]:
    try:
        data = path.expanduser().read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise UsageError(say("site.npm.unreadable", path=path, reason=reason_of(error))) from None
    # Windows PowerShell writes UTF-16.
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")
    settings: dict[str, str] = {}
    for line in text.splitlines():
        key, equals, value = (part.strip() for part in line.partition("="))
        if not equals or key.startswith(("#", ";")):
            continue
        quoted = re.fullmatch(r"""(["'])(.*)\1""", value)
        value = _expanded(quoted[2] if quoted else re.split("[#;]", value)[0].strip())
        if key == "ca[]":
            settings["ca"] = f"{settings.get('ca', '')}\n{value}"
        else:
            settings[_expanded(key)] = value
    return settings


def _expanded(text: str) -> str:
    return re.sub(r"\$\{(\w+)\??\}", lambda found: os.environ.get(found[1], ""), text)


def _web_address(key: str, url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass
    raise UsageError(say("site.npm.bad-url", key=key, url=re.sub(r"[^/]*@", "", without_password(url))))


def _login(settings: Mapping[str, str], url: str) -> dict[str, str]:
    """The settings of the longest `//host/path/:` that the registry starts with. No other host's are ever sent."""
    parts = urlsplit(without_password(url))
    place = f"//{parts.netloc.lower().removesuffix(':443' if parts.scheme == 'https' else ':80')}{parts.path}"
    while place != "/":
        login = {key.rpartition(":")[2]: value for key, value in settings.items() if _place_of(key) == place}
        if login.keys() & {"_authToken", "_auth", "_password", "certfile"}:
            return login
        place = place.rpartition("/")[0]
    return {}


def _place_of(key: str) -> str:
    return key.rpartition(":")[0].rstrip("/")


def _authorization(login: Mapping[str, str]) -> dict[str, str]:
    try:
        if token := login.get("_authToken"):
            header = f"Bearer {token}"
        elif pair := login.get("_auth"):
            header = f"Basic {pair}"
        elif password := login.get("_password"):
            both = f"{login.get('username', '')}:".encode() + base64.b64decode(password, validate=True)
            header = f"Basic {base64.b64encode(both).decode()}"
        else:
            return {}
    except ValueError:
        header = ""
    # httpx would quote a faulty header in its error.
    if not re.fullmatch(r"\w+ [!-~]+", header):
        raise UsageError(say("site.npm.bad-login"))
    return {"Authorization": header}


def _proxy(settings: Mapping[str, str], url: str) -> dict[str, Any]:
    """With no setting, httpx follows HTTPS_PROXY and the like, as npm does."""
    spared = settings.get("noproxy") or os.environ.get("NO_PROXY") or os.environ.get("no_proxy", "")
    host = f".{urlsplit(url).hostname}"
    if any(name == "*" or host.endswith(f".{name.lstrip('*.')}") for name in re.findall(r"[^,\s]+", spared.lower())):
        return {"trust_env": False}
    key = next((key for key in ("https-proxy", "proxy") if settings.get(key, "") not in _UNSET), None)
    return {"proxy": _web_address(key, settings[key])} if key else {}


def _trust(settings: Mapping[str, str], login: Mapping[str, str]) -> ssl.SSLContext:
    try:
        context = httpx.create_ssl_context(verify=settings.get("strict-ssl") != "false")
        # A school's own authority is usually in the system's store.
        context.load_default_certs()
        if (file := settings.get("cafile", "")) not in _UNSET:
            context.load_verify_locations(Path(file).expanduser())
        if (text := settings.get("ca", "")) not in _UNSET:
            context.load_verify_locations(cadata=text.replace("\\n", "\n"))
        if Path(extra := os.environ.get("NODE_EXTRA_CA_CERTS", "")).is_file():
            context.load_verify_locations(extra)
        if "certfile" in login:
            context.load_cert_chain(login["certfile"], login.get("keyfile"))
    except (OSError, TypeError, ValueError) as error:
        raise UsageError(say("site.npm.bad-certificate", reason=error)) from None
    return context
