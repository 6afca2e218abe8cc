"""Applications, sessions and redirects."""

from __future__ import annotations

from typing import NoReturn

from cfkernel.library.dispatch import unsupported
from cfkernel.library.registry import builtin, tag
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.runtime.locations import base_template
from cfkernel.runtime.looks import look
from cfkernel.runtime.settings import setting
from cfkernel.server import applications, sessions
from cfkernel.server.handlers import move
from cfkernel.server.lifecycle import front_of
from cfkernel.server.settings import CARRIED, DEFAULTS, OTHERS, adopt, setting_or_default
from cfkernel.values.casts import to_string
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.copying import duplicate
from cfkernel.values.effects import Changes, Effect, Reads
from cfkernel.values.errors import Abort, CfmlError
from cfkernel.values.functions import Function, Steps
from cfkernel.values.templates import name_of, path_of

_STOP, _INVALIDATE, _ROTATE = (
    Effect(name, Reads.TYPE, Changes.ALL) for name in ("applicationStop", "sessionInvalidate", "sessionRotate")
)
_SETTINGS = Effect("application", Reads.DEEP)
_USUAL: dict[str, Value] = {
    **dict.fromkeys(("sessionCluster", "clientManagement", "clientCluster", "setDomainCookies", "secureJson"), False),
    **dict.fromkeys(("invokeImplicitAccessor", "triggerDataMember", "preciseMath", "bufferOutput"), False),
    **dict.fromkeys(("enableNullSupport", "nullSupport", "localMode"), False),
    **dict.fromkeys(("setClientCookies", "typeChecking", "searchImplicitScopes", "searchResults"), True),
    "sessionStorage": "memory",
    "sessionType": "cfml",
    "loginStorage": "session",
    "scopeCascading": "standard",
    "scriptProtect": "all",
    "locale": "en_US",
    "timezone": "UTC",
    "datasource": "",
}
_MOVED = "<html>\n<head>\n\t<title>Document Moved</title>\n</head>\n<body>\n\t<h1>Object Moved</h1>\n</body>\n</html>"


@tag("application", variadic=True, reads=Reads.DEEP, assigns=())
def application_tag(thread: Thread, settings: Value) -> Steps:
    """Enters the application with this `name`, or with action="update" changes its settings. No function is called."""
    yield from look(thread, thread.site, [(settings, _SETTINGS)])
    action, name = (to_string(settings.get(key)).strip() for key in ("action", "name"))
    if action.lower() not in ("", "create", "update"):
        message = f"invalid action definition [{action}] for tag application, valid values are [create,update]"
        raise CfmlError(message, "application")
    updates = action.lower() == "update" and name.lower() in ("", sessions.application_name(thread).lower())
    if updates and setting(thread, "name") is None:
        # The notebook's own application keeps its scopes.
        settings.delete("name")
    adopt(thread, settings, update=updates)
    if setting(thread, "name") is not None:
        yield from applications.enter(thread)
    elif setting_or_default(thread, "sessionManagement") != ("session" in thread.request.scopes):
        move(thread, thread.request.moved_to(thread.request.scopes["application"], None, thread.request.visit))
        yield from sessions.enter_session(thread, None)


@builtin("applicationStop")
def application_stop(thread: Thread) -> Steps:
    """Calls onApplicationEnd and empties `application`, for every request. The next one starts it again."""
    yield from applications.stop(thread, _STOP)


@builtin("sessionInvalidate")
def session_invalidate(thread: Thread) -> Steps:
    """Calls onSessionEnd, empties the session, and gives this user a new one."""
    yield from sessions.renew_session(thread, _INVALIDATE, keeps_data=False)


@builtin("sessionRotate")
def session_rotate(thread: Thread) -> Steps:
    """Calls onSessionEnd, and gives this user a session with a new id and a copy of the data."""
    yield from sessions.renew_session(thread, _ROTATE, keeps_data=True)


@builtin("getApplicationMetadata")
def get_application_metadata(thread: Thread) -> Struct:
    """Gives the application's name and settings, and the other data in its `this`."""
    found = Struct(((name, setting_or_default(thread, name)) for name in DEFAULTS), ordered=True)
    found.set("name", sessions.application_name(thread))
    empties = {"mappings": Struct(), "datasources": Struct(), "mails": Array(), "componentPaths": Array()}
    given = [(name, setting(thread, name)) for name in CARRIED]
    others = setting(thread, OTHERS)
    for name, value in [*(_USUAL | empties).items(), *given, *(others.as_written() if others else ())]:
        if value is not None:
            found.set(name, duplicate(value))
    found.set("defaultDatasource", found.get("defaultDatasource") or found.get("datasource"))
    front = front_of(thread.job, name_of(base_template(thread)) or "")
    found.set("source", path_of(front) if front else base_template(thread))
    return found


@builtin("getApplicationSettings")
def get_application_settings(thread: Thread, suppress_function: bool = False, only_supported: bool = False) -> Struct:
    """As getApplicationMetadata."""
    if only_supported:
        raise unsupported(Words("feature.only-supported"))
    pairs = get_application_metadata(thread).as_written()
    return Struct((pair for pair in pairs if not (suppress_function and isinstance(pair[1], Function))), ordered=True)


def _redirect(thread: Thread, url: str, add_token: bool, status_code: int) -> str:
    if not 300 <= status_code <= 307:
        raise CfmlError(f"invalid value for attribute statuscode [{status_code}]", "application")
    thread.job.notify(say("notice.redirect", who=thread.shown_name, page=url.partition("?")[0][:200]))
    if not add_token or "session" not in thread.request.scopes:
        return url
    page, _, query = url.partition("?")
    cfid = thread.request.visit.cfid or sessions.cookie_of(thread, "")
    return f"{page}?CFID={cfid}&CFTOKEN=0&{query}".removesuffix("&")


@tag("location")
def location_tag(
    thread: Thread, url: str, add_token: bool = True, status_code: int = 302, encode: bool = False, abort: bool = False
) -> NoReturn:
    """Puts a redirect in place of the output so far, and ends the request. No browser follows it."""
    target = _redirect(thread, url, add_token, status_code)
    thread.output.clear()
    thread.plain_output.clear()
    if abort:
        raise CfmlError(f"abort redirect to {target}")
    captures, thread.captures = thread.captures, []
    try:
        thread.write(_MOVED)
    finally:
        thread.captures = captures
    for each in captures:
        each.clear()
    raise Abort


@builtin("location")
def location(
    thread: Thread, url: str, add_token: bool = False, status_code: int = 302, encode: bool = False
) -> NoReturn:
    """Ends the request with a redirect, which no browser follows. Unlike the tag, it leaves the output as it is."""
    _redirect(thread, url, add_token, status_code)
    raise Abort
