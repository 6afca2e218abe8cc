"""`cfhttp` and `cfhttpparam`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal

from cfkernel.library.dispatch import unsupported
from cfkernel.library.http import credentials
from cfkernel.library.http.exchange import METHODS, Headers, Reply
from cfkernel.library.http.request import Draft, Param, finish
from cfkernel.library.http.result import Fields, conclude
from cfkernel.library.registry import TAGS, tag
from cfkernel.machine.coroutines import MS
from cfkernel.machine.steps import Mutate
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.runtime.paths import write_path
from cfkernel.runtime.reporting import report_change
from cfkernel.values.casts import is_simple, parse_number, to_boolean, to_int, to_string
from cfkernel.values.containers import Struct, Value, share
from cfkernel.values.dates import MS_PER_DAY, TimeSpan
from cfkernel.values.effects import Changes, Effect, Reads
from cfkernel.values.errors import CfmlError, RequestTimeout, did_you_mean
from cfkernel.values.functions import Frame, Steps

PARAM_TYPES = ("url", "header", "formfield", "body", "xml", "cookie", "cgi")
_PARAM_ALIASES = {"form": "formfield", "head": "header"}
# Lucee's other attributes. They are accepted only when empty or, for a switch, off.
_UNSUPPORTED_SWITCHES = "firstRowAsHeaders resolveUrl multipart addToken autoCert"
_UNSUPPORTED = (
    "file path name columns delimiter textQualifier multipartType proxyServer proxyPort proxyUser proxyPassword "
    "clientCert clientCertPassword workstation domain cachedWithin connectionTimeout socketTimeout "
) + _UNSUPPORTED_SWITCHES
_FILLS_RESULT = Effect("cfhttp", Reads.TYPE, Changes.ALL)


def _keep_secret(thread: Thread, found: Iterable[str]) -> None:
    assert thread.job.http is not None
    credentials.remember(thread.job.http.secrets, found)


def _keep_headers_secret(thread: Thread, headers: Headers) -> None:
    for name, value in headers:
        _keep_secret(thread, credentials.header_secrets(name, value))


def _as_boolean(text: str) -> bool | None:
    try:
        return to_boolean(text)
    except CfmlError:
        return None


def _refuse_unsupported(arguments: Mapping[str, Value]) -> None:
    given = {name.replace("_", ""): value for name, value in arguments.items()}
    for name in _UNSUPPORTED.split():
        value = given[name.lower()]
        harmless = ("", "false", "no", "0") if name in _UNSUPPORTED_SWITCHES.split() else ("",)
        if not (value is None or (is_simple(value) and to_string(value).strip().lower() in harmless)):
            raise unsupported(Words("feature.with", name="cfhttp", attribute=name))
    if to_string(given["getasbinary"]).strip().lower() in ("yes", "true"):
        raise unsupported(Words("feature.http.binary"))
    if not given["preauth"]:
        raise unsupported(Words("feature.with", name="cfhttp", attribute='preAuth="false"'))
    auth_type = given["authtype"].strip()
    if auth_type.lower() == "ntlm":
        raise unsupported(Words("feature.with", name="cfhttp", attribute='authType="ntlm"'))
    if auth_type.lower() not in ("", "basic"):
        raise _not_one_of(auth_type, "authType", "basic, ntlm")


def _not_one_of(value: str, attribute: str, choices: str) -> CfmlError:
    invalid = "Invalid" if attribute == "redirect" else "invalid"
    return CfmlError(
        f"{invalid} value [{value}] for attribute [{attribute}], value must be one of the following [ {choices} ]"
    )


def _method(text: str) -> str:
    method = text.strip().upper()
    if method == "QUERY":
        raise unsupported(Words("feature.http.query"))
    if method not in METHODS:
        message = f"invalid method type [{method}], valid types are [{','.join(METHODS)},QUERY]"
        raise CfmlError(message, "application", hint=did_you_mean(method, METHODS))
    return method


def _redirect(text: str) -> Literal["true", "false", "lax"]:
    if text.strip().lower() == "lax":
        return "lax"
    follows = _as_boolean(text)
    if follows is None:
        raise _not_one_of(text, "redirect", "true, false, lax")
    return "true" if follows else "false"


def _compression(text: str) -> bool:
    wanted = False if text.strip().lower() == "none" else _as_boolean(text.strip() or "true")
    if wanted is None:
        message = f"invalid value for attribute compression [{text}], valid values are: [true, false or none]"
        raise CfmlError(message, "application")
    return wanted


def _timeout_ms(timeout: Value) -> int:
    if isinstance(timeout, TimeSpan):
        return round(timeout * MS_PER_DAY)
    if isinstance(timeout, str) and timeout and parse_number(timeout) is None:
        raise CfmlError(f"cannot cast [{timeout}] string to a number value", hint=say("hint.http.timeout"))
    seconds = 0 if timeout == "" else to_int(timeout)
    if seconds < 0:
        rule = "value must be a positive integer greater or equal than 0"
        raise CfmlError(f"invalid value [{seconds}] for attribute timeout, {rule}", "application")
    return seconds * 1000


def _patience(thread: Thread, timeout_ms: int) -> int:
    """Lucee counts whole seconds here, and falls back on what is left of the request timeout."""
    left_ms = thread.time_left() // MS
    if left_ms <= 0:
        raise RequestTimeout(thread.timeout, say("hint.http.request-timeout"))
    return (timeout_ms if 0 < timeout_ms // 1000 <= left_ms // 1000 else left_ms) * MS


def _fill(thread: Thread, result: Struct, fields: Fields) -> Steps:
    machine = thread.machine
    if result.shared and machine.tracking and machine.preemptible:
        yield Mutate(thread.site, result, None, _FILLS_RESULT)
    for key, value in fields.items():
        if result.shared:
            share(value)
        result.set(key, value)
    if machine.tracking:
        report_change(thread, "mutate", thread.site, result, None, _FILLS_RESULT)


def _send(thread: Thread, frame: Frame, draft: Draft, completed: bool) -> Steps:
    thread.open_tags.pop()
    if not completed:
        return
    request = finish(draft)
    _keep_secret(thread, credentials.url_secrets(request.url))
    _keep_headers_secret(thread, request.headers)
    _keep_headers_secret(thread, tuple(("Cookie", "=".join(cookie)) for cookie in request.cookies))
    timeout = _patience(thread, draft.timeout_ms)
    # Lucee sets the variable before it sends, and fills the struct later. Threads that share the variable race on that.
    result = Struct([("errordetail", "")])
    if draft.result:
        yield from write_path(thread, frame, draft.result, result)
    assert thread.job.http is not None
    outcome = yield from thread.job.http.exchange(thread, request, timeout)
    if isinstance(outcome, Reply):
        _keep_headers_secret(thread, outcome.headers)
    fields, error = conclude(request, outcome, draft.charset, throws=draft.throw_on_error)
    if fields:
        yield from _fill(thread, result, fields)
    if error is not None:
        raise error


@tag(
    "http",
    {"method": tuple(method.lower() for method in METHODS), "redirect": ("true", "false", "lax")},
    leave=_send,
    aliases={"encoded": "encodeUrl", "encode": "encodeUrl"},
    reads=Reads.TEXT,
)
def http_tag(
    thread: Thread,
    url: str,
    method: str = "get",
    result: str = "cfhttp",
    timeout: Value = 0.0,
    throw_on_error: bool = False,
    redirect: str = "true",
    charset: str = "",
    user_agent: str = "Lucee (CFML Engine)",
    username: str | None = None,
    password: str = "",
    port: int = -1,
    encode_url: bool | None = None,
    compression: str = "",
    get_as_binary: str = "no",
    auth_type: str = "",
    pre_auth: bool = True,
    pooling: bool = True,
    file: Value = None,
    path: Value = None,
    name: Value = None,
    columns: Value = None,
    delimiter: Value = None,
    text_qualifier: Value = None,
    first_row_as_headers: Value = None,
    resolve_url: Value = None,
    multipart: Value = None,
    multipart_type: Value = None,
    add_token: Value = None,
    proxy_server: Value = None,
    proxy_port: Value = None,
    proxy_user: Value = None,
    proxy_password: Value = None,
    client_cert: Value = None,
    client_cert_password: Value = None,
    auto_cert: Value = None,
    workstation: Value = None,
    domain: Value = None,
    cached_within: Value = None,
    connection_timeout: Value = None,
    socket_timeout: Value = None,
) -> Draft:
    """Sends an HTTP request, waits up to `timeout` seconds, and puts the reply in `result`, or in `cfhttp`.

    A mock answers it or, with --network, the real server. A 4xx or 5xx reply throws only with `throwOnError`.
    """
    for secret in (password, proxy_password, client_cert_password):
        _keep_secret(thread, [to_string(secret)] if is_simple(secret) else [])
    _keep_secret(thread, [*credentials.url_secrets(url), *credentials.login_secrets(username or "", password)])
    _refuse_unsupported(locals())
    draft = Draft(
        url=url,
        method=_method(method),
        port=port,
        encode_url=encode_url,
        charset=charset.strip() or "UTF-8",
        user_agent=user_agent,
        compression=_compression(compression),
        login=None if username is None else (username, password),
        redirect=_redirect(redirect),
        timeout_ms=_timeout_ms(timeout),
        throw_on_error=throw_on_error,
        result=result.strip(),
    )
    thread.open_tags.append(draft)
    return draft


@tag("httpparam", {"type": PARAM_TYPES}, reads=Reads.TEXT)
def http_param(
    thread: Thread,
    type: str = "url",
    name: str = "",
    value: Value = "",
    encoded: bool | None = None,
    mime_type: str = "",
    file: str = "",
) -> None:
    """Adds a query field, header, form field, body or cookie to the `cfhttp` that it stands in."""
    kind = _PARAM_ALIASES.get(type.strip().lower(), type.strip().lower())
    binary = value if kind == "body" and isinstance(value, bytes) else None
    value = to_string(value) if binary is None else binary.decode(errors="replace")
    if kind in ("header", "cgi"):
        _keep_secret(thread, credentials.header_secrets(name.strip(), value))
    elif kind in ("url", "formfield"):
        _keep_secret(thread, credentials.field_secrets(name, value))
    else:
        _keep_secret(thread, [value] if kind == "cookie" else credentials.body_secrets(value))
    if kind == "file" or file:
        raise unsupported(Words("feature.with", name="cfhttpparam", attribute="file"))
    if kind not in PARAM_TYPES:
        message = f"invalid type [{type}], valid types are [body,cgi,cookie,file,form,head,url,xml]"
        raise CfmlError(message, "application", hint=did_you_mean(kind, PARAM_TYPES))
    if not name and kind not in ("body", "xml"):
        raise CfmlError("attribute [name] is required for tag [httpparam] if type is not [body or xml]", "application")
    draft = next((each for each in reversed(thread.open_tags) if isinstance(each, Draft)), None)
    if draft is None:
        hint = say("hint.http.param")
        raise CfmlError("Wrong Context, tag HttpParam must be inside a Http tag", "application", hint=hint)
    thread.progress()
    draft.params.append(Param(kind, name, value, encoded, mime_type, binary))


# Completion offers only what works.
for _entry, _hidden in ((TAGS["http"], _UNSUPPORTED), (TAGS["httpparam"], "file")):
    _entry.attributes = tuple(name for name in _entry.attributes if name not in _hidden.split())
