"""What frameworks ask the server about itself, the request and the reply."""

from __future__ import annotations

from cfkernel.library.dispatch import unsupported
from cfkernel.library.java.host_facts import ADDRESS
from cfkernel.library.java.methods import JavaObject, Statics, method, table
from cfkernel.library.lucee_names import LUCEE_FUNCTIONS
from cfkernel.library.registry import builtin
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.environment import Cgi
from cfkernel.server.sessions import application_name
from cfkernel.values.containers import Struct, Value
from cfkernel.values.key_order import LINKED

_HEADERS = {"Host": "localhost"}


def _from_cgi(name: str, key: str) -> Value:
    return method(name)(lambda self, thread: Cgi(thread).get(key))


class ServletRequest(Statics):
    __slots__ = ()

    package, title = "lucee.runtime.net.http", "HTTPServletRequestWrap"
    verb, path = _from_cgi("getMethod", "request_method"), _from_cgi("getRequestURI", "script_name")
    root, client = _from_cgi("getContextPath", "context_path"), _from_cgi("getRemoteAddr", "remote_addr")
    url = method("getRequestURL")(lambda self, thread: Cgi(thread).get("request_url").partition("?")[0])
    headers = table(getHeader=(lambda name: _HEADERS.get(name.title()), "string"))


class ServletResponse(Statics):
    """As with cfheader, only the body is shown. So nothing that is set can be read back."""

    __slots__ = ()

    package, title = "org.apache.catalina.connector", "ResponseFacade"
    status = method("setStatus", "int")(lambda *_: None)
    header = method("setHeader addHeader", "string string")(lambda *_: None)
    content = method("setContentType setCharacterEncoding", "string")(lambda *_: None)


class ApplicationContext(JavaObject):
    __slots__ = ()

    package, title = "lucee.runtime.listener", "ModernApplicationContext"
    name = method("getName")(lambda self, thread: self.data["name"])


class PageContext(Statics):
    """It answers for the thread that calls it."""

    __slots__ = ()

    package, title = "lucee.runtime", "PageContextImpl"
    request = method("getRequest getHttpServletRequest")(lambda self, thread: ServletRequest())
    response = method("getResponse getHttpServletResponse")(lambda self, thread: ServletResponse())

    @method("getApplicationContext")
    def application(self, thread: Thread) -> ApplicationContext:
        made = ApplicationContext()
        made.data["name"] = application_name(thread)
        return made

    @method("setApplicationContext", "any")
    def enter(self, thread: Thread, context: Value) -> None:
        """Libraries hand a pool's thread the application of its task, which it has here already."""
        if not isinstance(context, ApplicationContext) or context.data["name"] != application_name(thread):
            raise unsupported(Words("feature.application-context"))


@builtin("getPageContext")
def get_page_context() -> Value:
    """Gives Java's view of the request, with a few of its methods."""
    return PageContext()


@builtin("getHttpRequestData")
def get_http_request_data(include_body: bool = True) -> Struct:
    """Describes the request, which is a GET with no body."""
    facts = {"headers": Struct(_HEADERS.items()), "protocol": "HTTP/1.1", "method": "GET"}
    return Struct((facts | ({"content": ""} if include_body else {})).items())


@builtin("getHttpRequestHeaders")
def get_http_request_headers() -> Struct:
    """Gives the request's headers."""
    return Struct(_HEADERS.items())


@builtin("getContextRoot")
def get_context_root() -> str:
    """Gives the path under which the site is served, which is empty."""
    return ""


@builtin("getLocalHostIP")
def get_local_host_ip() -> str:
    """Gives the server's own address."""
    return ADDRESS


@builtin("getFunctionList")
def get_function_list() -> Struct:
    """Lists Lucee's functions as keys. It has those that are refused here too, so that code takes Lucee's path."""
    return Struct(((name, "") for name in sorted(LUCEE_FUNCTIONS)), LINKED)
