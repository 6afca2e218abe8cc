"""Moves the work of onSessionStart to where a session's other requests wait for it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cfkernel.analysis.findings.server_advice import starts_the_session
from cfkernel.analysis.fixes.case import Case
from cfkernel.analysis.fixes.code import Code, is_blank
from cfkernel.analysis.fixes.edits.edit import Cost, Edit, edit_of
from cfkernel.analysis.fixes.edits.guards import session_guard
from cfkernel.analysis.fixes.patch import Patch
from cfkernel.analysis.fixes.work import Keeps
from cfkernel.compiler.outline import attribute
from cfkernel.syntax import nodes
from cfkernel.syntax.extents import Span
from cfkernel.syntax.nodes import Node

_NAME = re.compile(r"""(?:function\s+|name\s*=\s*["']?)(onSessionStart)\b""", re.IGNORECASE)


def set_up_under_a_lock(case: Case) -> Iterator[Edit]:
    """A lock in onSessionStart itself would not do, since another request could take it first."""
    deeds = (deed for pair in case.first.pairs for deed in pair if deed.writes and starts_the_session(deed.spot))
    places = next(filter(None, (case.places(deed.spot) for deed in deeds)), None)
    if places is None:
        return
    code, patch = places[-1].code, Patch()
    declared = {str(node.function.name).lower(): node for node in code.nodes if isinstance(node, nodes.Declare)}
    start = declared.get("onsessionstart")
    if start is None or (named := _NAME.search(code.text, *code.spans[start])) is None:
        return
    name, in_tags = code.unused_name("setUpSession"), start in code.tags
    patch.replace(code, Span(*named.span(1)), name)
    for lock in code.outline.within(start.function):
        # Its caller now holds that lock.
        is_plain = nodes.is_tag(lock, "lock") and len(lock.attributes) == 2 and lock in code.bodies
        if is_plain and isinstance(lock, nodes.Tag) and session_guard(case).is_taken_by(code, lock):
            patch.unwrap(code, lock)
    # Lucee calls onSessionEnd only if there is an onSessionStart.
    added = _function("onSessionStart", [], code, in_tags) if "onsessionend" in declared else []
    if each_request := declared.get("onrequeststart"):
        first = next((each for each in each_request.function.body if not is_blank(each)), None)
        if first not in code.spans or first is None:
            return
        patch.insert_before(code, first, _once(case, code, name, code.whole(first, first)[1]))
    elif _inherits(code, start):
        return
    else:
        added += _function("onRequestStart", _once(case, code, name, in_tags), code, in_tags)
    if added:
        patch.insert_after(code, start, added)
    yield from edit_of(patch, "session-start", Cost.LOCK, Keeps.DATA)


def _inherits(code: Code, function: Node) -> bool:
    """A new function could then hide one of its base's."""
    return any(nodes.is_tag(each, "component") and attribute(each, "extends") for each in code.ancestors(function))


def _indented(lines: list[str], code: Code) -> list[str]:
    return [code.indent_unit + line for line in lines]


def _function(name: str, body: list[str], code: Code, in_tags: bool) -> list[str]:
    opener, closer = (
        (f'<cffunction name="{name}" output="false">', "</cffunction>") if in_tags else (f"function {name}() {{", "}")
    )
    return [opener, *_indented(body, code), closer] if body else [opener + closer]


def _once(case: Case, code: Code, function: str, in_tags: bool) -> list[str]:
    flag, head = code.unused_name("isSetUp"), session_guard(case).head(in_tags)
    test, work = f'structKeyExists(session, "{flag}")', [f"{function}()", f"session.{flag} = true"]
    if in_tags:
        # verbatim: it is CFML.
        check = [f"<cfif not {test}>", *_indented([f"<cfset {each}>" for each in work], code), "</cfif>"]
        return [f"<cflock {head}>", *_indented(check, code), "</cflock>"]
    check = [f"if (!{test}) {{", *_indented([f"{each};" for each in work], code), "}"]
    return [f"lock {head} {{", *_indented(check, code), "}"]
