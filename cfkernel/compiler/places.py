"""Variables, members and elements: reading them, and assigning to them.

Each access has a fast path for when it cannot be a step, and otherwise asks the machine.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from cfkernel.compiler.operators import combine
from cfkernel.compiler.writer import Operand, Writer, compile_expression, number, string
from cfkernel.machine.paths import CONTEXT_SCOPES
from cfkernel.syntax import nodes
from cfkernel.values.casts import to_string

SHARED_SCOPES = ("REQUEST", "APPLICATION", "SESSION", "SERVER", "URL", "FORM")
UNSUPPORTED_SCOPES = ("CGI", "COOKIE", "CLIENT", "CLUSTER")
# What may be missing: nothing, the last link (`a.b?.c` for `a.b`), or any link (`a.b.c ?: x`).
Lenience = Literal["none", "last", "all"]


def spell(node: nodes.Expression) -> str:
    """Short source text for what an expression refers to."""
    if isinstance(node, nodes.Name | nodes.Var):
        return node.name
    if isinstance(node, nodes.Member):
        return f"{spell(node.owner)}.{node.name}"
    if isinstance(node, nodes.Index):
        return f"{spell(node.owner)}[{spell(node.index)}]"
    if isinstance(node, nodes.Constant):
        return f'"{node.value}"' if isinstance(node.value, str) else to_string(node.value)
    if isinstance(node, nodes.Statics):
        return spell(node.owner)
    return f"{spell(node.callee)}()" if isinstance(node, nodes.Call) else "…"


def _is(node: nodes.Expression, key: str) -> bool:
    return isinstance(node, nodes.Name) and node.name.upper() == key


def _scope(writer: Writer, name: str) -> Operand | None:
    """A name that is sure to mean a scope here."""
    key = name.upper()
    if key in UNSUPPORTED_SCOPES:
        writer.line(f"raise unsupported({f'the {key.lower()} scope'!r})")
        return Operand("None")
    if key == "STATIC" and writer.unit.in_component:
        return static_owner(writer, nodes.Name(writer.at, name), "")
    if key in SHARED_SCOPES:
        return writer.store(f"T.request.scopes[{key.lower()!r}]")
    if key == "VARIABLES" or (key in ("LOCAL", "ARGUMENTS") and writer.mode in ("sealed", "open")):
        return writer.store(f"F.{key.lower()}")
    return None


def is_static(writer: Writer, node: nodes.Expression) -> bool:
    return isinstance(node, nodes.Statics) or (writer.unit.in_component and _is(node, "STATIC"))


def static_owner(writer: Writer, node: nodes.Expression, name: str) -> Operand:
    """The scope that `static.name` or `A::name` reaches."""
    definition = f"named_in(T, F, {spell(node)!r})" if isinstance(node, nodes.Statics) else "D"
    writer.line(f"T.site = {writer.site()}")
    return writer.store(f"yield from static_scope(T, {definition}, {name.upper()!r})")


def _name(writer: Writer, name: str, slow: str) -> Operand:
    """Tries the places that need no step, then `slow`."""
    if (scope := _scope(writer, name)) is not None:
        return scope
    key = writer.unit.key(name)
    shared = [] if writer.nested else [f"None if M.live else V.get({key})"]
    if name.upper() in CONTEXT_SCOPES:
        tries = [f"context_scope(T, F, {key})"]
    elif writer.mode == "sealed":
        tries = [f"L.get({key})", f"A.get({key})", *shared]
    elif writer.mode == "open":
        tries = [f"None if M.live else L.get({key})", f"None if M.live else A.get({key})", *shared]
    else:
        tries = shared if writer.mode == "page" else []
    first, *rest = [*tries, f"yield from {slow}"]
    result = writer.store(first)
    for attempt in rest:
        writer.line(f"if {result.code} is None: {result.code} = {attempt}")
    return result


@dataclass(frozen=True)
class NamePlace:
    """A bare name or, with `site` and the frame `F.outer`, a key of a closure's `variables`."""

    name: str
    site: str
    frame: str = "F"

    def read(self, writer: Writer, optional: bool = False) -> Operand:
        slow = f"read_name(T, {self.frame}, {self.site}, {optional})"
        return _name(writer, self.name, slow) if self.frame == "F" else writer.store(f"yield from {slow}")

    def touch(self, writer: Writer) -> Operand:
        slow = f"touch_name(T, {self.frame}, {self.site})"
        return _name(writer, self.name, slow) if self.frame == "F" else writer.store(f"yield from {slow}")

    def write(self, writer: Writer, value: Operand, where_found: bool = False) -> None:
        slow = f"yield from write_name(T, {self.frame}, {self.site}, {value.code}, {where_found})"
        key = writer.unit.key(self.name)
        unseen = "not M.live" + ("" if value.kind != "any" else f" and type({value.code}) in SIMPLE")
        if self.frame != "F" or writer.mode == "unknown":
            writer.line(slow)
            return
        if writer.mode == "page":
            data, test = "V", f"{unseen} and {key} in V" if where_found else unseen
        else:
            data, test = "L", f"{key} in L"
            test = test if writer.mode == "sealed" else f"{unseen} and {test}"
        writer.line(f"if {test}: {data}[{key}] = {value.code}")
        writer.line(f"else: {slow}")


@dataclass(frozen=True)
class MemberPlace:
    """`owner.name`, when `named`, or `owner[index]`. A `private` owner is a sealed call's own scope."""

    owner: str
    index: Operand
    site: str
    named: bool
    private: bool = False

    def _try(self, writer: Writer, slow: str) -> Operand:
        owner, index = self.owner, self.index.code
        unseen = f"not (M.live and {owner}.shared)"
        if self.named:
            fast = f"{owner}.data.get({index}) if type({owner}) in PLAIN and {unseen} else None"
        else:
            fast = f"peek({owner}, {index}, M.live)"
        result = writer.store(fast)
        writer.line(f"if {result.code} is None: {result.code} = yield from {slow}")
        return result

    def read(self, writer: Writer, optional: bool = False) -> Operand:
        return self._try(writer, f"read_member(T, {self.site}, {self.owner}, {self.index.code}, {optional})")

    def touch(self, writer: Writer) -> Operand:
        return self._try(writer, f"touch_member(T, {self.site}, {self.owner}, {self.index.code})")

    def write(self, writer: Writer, value: Operand, where_found: bool = False) -> None:
        owner, index = self.owner, self.index.code
        slow = f"yield from write_member(T, {self.site}, {owner}, {index}, {value.code})"
        if not self.named:
            writer.line(slow)
            return
        simple = "" if value.kind != "any" else f" and (not {owner}.shared or type({value.code}) in SIMPLE)"
        test = "True" if self.private else f"not M.live and type({owner}) in PLAIN{simple}"
        writer.line(f"if {test}: {owner}.data[{index}] = {value.code}")
        writer.line(f"else: {slow}")


@dataclass(frozen=True)
class PathPlace:
    """A variable that is named by a string."""

    text: str
    site: str

    def read(self, writer: Writer, optional: bool = False) -> Operand:
        writer.line(f"T.site = {self.site}")
        return writer.store(f"yield from read_path(T, F, {self.text})")

    touch = read

    def write(self, writer: Writer, value: Operand, where_found: bool = False) -> None:
        writer.line(f"T.site = {self.site}")
        writer.line(f"yield from write_path(T, F, {self.text}, {value.code})")


Place = NamePlace | MemberPlace | PathPlace


def _link(writer: Writer, node: nodes.Member | nodes.Index, owner: Operand) -> Place:
    name = node.name if isinstance(node, nodes.Member) else ""
    if isinstance(node, nodes.Member):
        index = Operand(writer.unit.key(name), "string")
    else:
        index = writer.expression(node.index)
    writer.at = node.at
    if writer.nested and _is(node.owner, "VARIABLES"):
        site = writer.site("variables", name)
        site = site if name else writer.store(f"named_site({site}, {string(index)}, 'variables')").code
        return NamePlace(name, site, "F.outer")
    private = writer.mode == "sealed" and (_is(node.owner, "LOCAL") or _is(node.owner, "ARGUMENTS"))
    return MemberPlace(owner.code, index, writer.site(spell(node.owner), name), bool(name), private)


def place(writer: Writer, node: nodes.Expression, creates: bool = True) -> Place:
    """Evaluates all of a target but its last link. With `creates`, a missing link becomes a struct."""
    writer.at = node.at
    if isinstance(node, nodes.Var):
        if writer.mode == "page":
            writer.line("raise var_on_page()")
        return place(writer, nodes.Member(node.at, nodes.Name(node.at, "local"), node.name))
    if isinstance(node, nodes.Name):
        return NamePlace(node.name, writer.site(name=node.name))
    if isinstance(node, nodes.Member) and is_static(writer, node.owner):
        return _link(writer, node, static_owner(writer, node.owner, node.name))
    if isinstance(node, nodes.Member | nodes.Index):
        if creates and isinstance(node.owner, nodes.Name | nodes.Var | nodes.Member | nodes.Index):
            return _link(writer, node, place(writer, node.owner).touch(writer))
        return _link(writer, node, writer.expression(node.owner))
    return PathPlace(writer.store(string(writer.expression(node))).code, writer.site())


def read(writer: Writer, node: nodes.Expression, lenience: Lenience = "none") -> Operand:
    if isinstance(node, nodes.Name) or (isinstance(node, nodes.Member) and is_static(writer, node.owner)):
        return place(writer, node).read(writer, lenience != "none")
    if not isinstance(node, nodes.Member | nodes.Index):
        return writer.expression(node)
    safe = isinstance(node, nodes.Member) and node.safe
    owner = read(writer, node.owner, "all" if lenience == "all" else "last" if safe else "none")
    if not (safe or lenience == "all"):
        return _link(writer, node, owner).read(writer, lenience != "none")
    result = writer.store("None")
    with writer.under(f"if {owner.code} is not None:"):
        writer.line(f"{result.code} = {_link(writer, node, owner).read(writer, True).code}")
    return result


@compile_expression.register
def _read(node: nodes.Name | nodes.Member | nodes.Index, writer: Writer) -> Operand:
    return read(writer, node)


@compile_expression.register
def _declare(node: nodes.Var, writer: Writer) -> Operand:
    place(writer, node).write(writer, Operand("''", "string"))
    return Operand("None")


@compile_expression.register
def _assign(node: nodes.Assign, writer: Writer) -> Operand:
    target = place(writer, node.target, creates=node.operator is None)
    at = writer.at
    value = writer.expression(node.value)
    writer.at = at
    if node.operator is not None:
        # Lucee evaluates the right side first, and only then reads the target.
        value = combine(writer, node.operator, target.read(writer), value)
    target.write(writer, value, node.operator == "&")
    return value


@compile_expression.register
def _increment(node: nodes.Increment, writer: Writer) -> Operand:
    target = place(writer, node.target, creates=False)
    before = writer.store(number(target.read(writer)), "number")
    after = writer.store(f"{before.code} + {float(node.by)}", "number")
    target.write(writer, after)
    return after if node.prefix else before
