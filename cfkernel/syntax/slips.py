"""Finds where a missing end tag, slash or semicolon makes valid CFML that nobody means."""

import re
from collections.abc import Iterator, Sequence

from cfkernel.messages import say
from cfkernel.syntax import nodes
from cfkernel.syntax.attributes import Attribute
from cfkernel.syntax.nodes import Suspicion
from cfkernel.syntax.settings import Settings, literal_text
from cfkernel.syntax.source import Position, Slip
from cfkernel.syntax.tags import Element

_SPACED = re.compile(r"[\w$.]+[ \t]+=")
_INDENT = re.compile(r"[ \t]*")


def thread_action(settings: Settings) -> str | None:
    """None if it is computed."""
    if settings.get("action") is None:
        return None if settings.get("attributecollection") else "run"
    action = literal_text(settings.get("action"))
    return action and action.strip().lower()


def takes_no_body(tag: Element) -> bool:
    return tag.name == "thread" and thread_action(tag.settings) not in ("run", None)


def unended_thread(tag: Element, thief: Element | None) -> tuple[Suspicion, ...]:
    """For a tag that got no end tag. `thief` is a later one that needs none, and took one."""
    if tag.name != "thread" or thread_action(tag.settings) != "run":
        return ()
    if thief is None:
        return (Suspicion(Slip(tag.at, say("slip.thread.unended", line=tag.at.line))),)
    text = say("slip.thread.robbed", line=tag.at.line, action=thread_action(thief.settings), thief=thief.at.line)
    return (Suspicion(Slip(tag.at, text)),)


def dead_body(tag: Element, body: nodes.Block) -> tuple[Suspicion, ...]:
    """For a tag that `takes_no_body`, and got an end tag."""
    if all(isinstance(each, nodes.Text) and not (literal_text(each.value) or "?").strip() for each in body):
        return ()
    return (Suspicion(Slip(tag.at, say("slip.thread.body", line=tag.at.line, action=thread_action(tag.settings)))),)


def swallowed(tag: Position, name: str, attributes: Sequence[Attribute]) -> Iterator[Suspicion]:
    """The attributes of a script tag that start a later line, and are laid out as a statement would be."""
    first = next((index for index, each in enumerate(attributes) if each.value is not None), len(attributes))
    later = [(index, each) for index, each in enumerate(attributes) if index > first and each.at.line > tag.line]
    for index, each in later:
        line = each.at.source.line(each.at.line)
        if line[: each.at.column - 1].strip() or _follows_a_comma(each.at):
            continue
        flush = _indent(line) <= _indent(tag.source.line(tag.line))
        spaced = _is_spaced(each.at) and not _is_spaced(attributes[first].at)
        if flush or spaced:
            rest = attributes[index:]
            last = max(
                node.at.line for part in rest for node in ([part] if part.value is None else nodes.walk(part.value))
            )
            text = say("slip.semicolon", tag=name, line=tag.line, next=each.at.line)
            slip = Slip(tag, text, range(each.at.line, last + 1), frozenset(part.name.upper() for part in rest))
            yield Suspicion(slip, each.name.lower(), flush and (spaced or each.value is None))


def _indent(line: str) -> int:
    blanks = _INDENT.match(line)
    return len(blanks[0].expandtabs(4)) if blanks else 0


def _is_spaced(at: Position) -> bool:
    return bool(_SPACED.match(at.source.line(at.line), at.column - 1))


def _follows_a_comma(at: Position) -> bool:
    return at.source.line(at.line - 1).rstrip().endswith(",")
