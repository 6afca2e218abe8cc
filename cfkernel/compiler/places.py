"""Variables, members and elements: reading them, and writing to them.

Each access has a fast path for when it cannot be a step, and otherwise asks the machine.
"""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Literal, NamedTuple

from cfkernel.compiler.casts import spell, text
from cfkernel.compiler.writer import Operand, Writer, compile_expression
from cfkernel.messages import Words
from cfkernel.runtime.paths import CONTEXT_SCOPES
from cfkernel.syntax import nodes

SHARED_SCOPES = ("REQUEST", "APPLICATION", "SESSION", "SERVER", "URL", "FORM", "COOKIE")
UNSUPPORTED_SCOPES = ("CLIENT", "CLUSTER")
# What may be missing: nothing, the last link (`a.b?.c` for `a.b`), or any link (`a.b.c ?: x`).
Lenience = Literal["none", "last", "all"]


def is_name(node: nodes.Node, key: str) -> bool:
    return isinstance(node, nodes.Name) and node.name.upper() == key


def is_variable(node: nodes.Name) -> bool:
    """Whether a name never means a scope."""
    return node.name.upper() not in (*SHARED_SCOPES, *UNSUPPORTED_SCOPES, *CONTEXT_SCOPES, "VARIABLES", "STATIC", "CGI")


def _scope(writer: Writer, name: str) -> Operand | None:
    """A name that is sure to mean a scope here."""
    key = name.upper()
    if key in UNSUPPORTED_SCOPES:
        writer.refuse(Words("feature.scope", name=key.lower()))
        return Operand("None")
    if key == "STATIC" and writer.unit.in_component:
        return static_owner(writer, nodes.Name(writer.at, name), "")
    if key == "CGI":
        return writer.store("Cgi(T)")
    if key == "SESSION":
        return writer.store("session_of(T)")
    if key in SHARED_SCOPES:
        return writer.store(f"T.request.scopes[{key.lower()!r}]")
    if key == "VARIABLES" or (key in ("LOCAL", "ARGUMENTS") and writer.mode in ("sealed", "open")):
        return writer.store(f"F.{key.lower()}")
    return None


def is_static(writer: Writer, node: nodes.Expression) -> bool:
    return isinstance(node, nodes.Statics) or (writer.unit.in_component and is_name(node, "STATIC"))


def static_owner(writer: Writer, node: nodes.Expression, name: str) -> Operand:
    """The scope that `static.name` or `A::name` reaches."""
    writer.line(f"T.site = {writer.site()}")
    if isinstance(node, nodes.Statics):
        return writer.store(f"yield from statics_of(T, F, {spell(node)!r}, {writer.unit.imports!r}, {name.upper()!r})")
    return writer.store(f"yield from static_scope(T, D, {name.upper()!r})")


def _name(writer: Writer, name: str, slow: str) -> Operand:
    """Tries the places that need no step, then `slow`."""
    if (scope := _scope(writer, name)) is not None:
        return scope
    key = writer.unit.key(name)
    if held := writer.held.get(name.upper()):
        # Any other operand may be cast where it is.
        return held if held.kind == "number" else writer.store(held.code)
    further = f"find_name(F.outer, {key})" if writer.nested else f"V.get({key})"
    if name.upper() == "THIS":
        fast = "F.variables.partner"
    elif name.upper() in CONTEXT_SCOPES:
        fast = f"context_scope(T, F, {key})"
    elif writer.mode == "unknown":
        return writer.store(f"yield from {slow}")
    elif writer.mode == "page":
        fast = f"None if M.tracking else {further}"
    elif name.upper() in writer.declared:
        fast = f"L.get({key})"
    else:
        if writer.mode == "sealed":
            heard = f"idle_lookup(T, {further})" if name.upper() in writer.unit.callees else "None"
            further = f"{heard} if M.tracking else {further}"
        is_passed = writer.mode == "sealed" and name.upper() in writer.parameters
        fast = f"A[{key}]" if is_passed else f"A[{key}] if {key} in A else {further}"
        fast = f"L[{key}] if {key} in L else {fast}" if writer.may_have_locals else fast
    if writer.mode == "open" and name.upper() not in CONTEXT_SCOPES:
        fast = f"None if M.tracking else {fast}"
    result = writer.store(fast)
    writer.line(f"if {result.code} is None: {result.code} = yield from {slow}")
    return result


class Slot(NamedTuple):
    """While `test` holds, a write is just an assignment to `target`."""

    test: str
    target: str


def _shares(scope: str, value: Operand) -> str:
    """The end of a slot's test, which marks the value as shared if it is about to be."""
    return "" if value.kind != "any" else f" and (type({value.code}) in SIMPLE or entrust({scope}, {value.code}))"


def _write(writer: Writer, slots: list[Slot], slow: str, value: Operand) -> None:
    for index, slot in enumerate(slots):
        writer.line(f"{'elif' if index else 'if'} {slot.test}: {slot.target} = {value.code}")
    with writer.under("else:") if slots else nullcontext():
        writer.line(slow)


@dataclass(frozen=True)
class NamePlace:
    """A bare name or, with `site` and the frame `F.outer`, a key of a closure's `variables`."""

    name: str
    site: str
    frame: str = "F"

    def read(self, writer: Writer, optional: bool = False, as_column: bool = False) -> Operand:
        if not (writer.unit.sees_columns and self.frame == "F" and is_variable(nodes.Name(writer.at, self.name))):
            return self._read_variable(writer, optional)
        result = writer.store("None")
        writer.line(f"if T.visits: {result.code} = yield from read_column_name(T, F, {self.site}, {as_column})")
        with writer.under(f"if {result.code} is None:"):
            writer.line(f"{result.code} = {self._read_variable(writer, optional).code}")
        return result

    def _read_variable(self, writer: Writer, optional: bool) -> Operand:
        slow = f"read_name(T, {self.frame}, {self.site}, {optional})"
        return _name(writer, self.name, slow) if self.frame == "F" else writer.store(f"yield from {slow}")

    def touch(self, writer: Writer) -> Operand:
        slow = f"touch_name(T, {self.frame}, {self.site})"
        return _name(writer, self.name, slow) if self.frame == "F" else writer.store(f"yield from {slow}")

    def slots(self, writer: Writer, value: Operand, where_found: bool = False) -> list[Slot]:
        key = writer.unit.key(self.name)
        if self.frame != "F" or writer.mode == "unknown":
            return []
        if writer.mode == "page":
            return [
                Slot(f"not M.tracking{f' and {key} in V' * where_found}{_shares('F.variables', value)}", f"V[{key}]")
            ]
        own = f"{key} in L" if writer.mode == "sealed" else f"not M.tracking and {key} in L{_shares('F.local', value)}"
        slots = [Slot(own, f"L[{key}]")] * writer.may_have_locals
        if self.name.upper() in writer.declared or not writer.writes_through:
            return slots
        if self.name.upper() in writer.parameters:
            shares = "" if writer.mode == "sealed" else _shares("F.arguments", value)
            return [*slots, Slot(f"not M.tracking and A.get({key}) is not None{shares}", f"A[{key}]")]
        if writer.nested:
            further = f"(B := holder_of(F.outer, {key}, {value.code})) is not None"
            return [*slots, Slot(f"not M.tracking and {key} not in A and {further}", f"B[{key}]")]
        return [
            *slots,
            Slot(
                f"not M.tracking and V.get({key}) is not None and {key} not in A{_shares('F.variables', value)}",
                f"V[{key}]",
            ),
        ]

    def slow_write(self, value: Operand, where_found: bool) -> str:
        return f"yield from write_name(T, {self.frame}, {self.site}, {value.code}, {where_found})"

    def write(self, writer: Writer, value: Operand, where_found: bool = False) -> None:
        if held := writer.held.get(self.name.upper()):
            data = "V" if writer.mode == "page" else "L"
            writer.line(f"{data}[{writer.unit.key(self.name)}] = {held.code} = {value.code}")
        else:
            _write(writer, self.slots(writer, value, where_found), self.slow_write(value, where_found), value)


@dataclass(frozen=True)
class MemberPlace:
    """`owner.name`, when `named`, or `owner[index]`. `private` is the dictionary of a sealed call's own scope.

    A `plain` owner is known to be one of `PLAIN`.
    """

    owner: str
    index: Operand
    site: str
    named: bool
    private: str = ""
    plain: bool = False

    @property
    def _if_plain(self) -> str:
        return "" if self.plain else f"type({self.owner}) in PLAIN and "

    def _is_position(self) -> str:
        owner, index = self.owner, self.index.code
        is_number = "" if self.index.kind == "number" else f" and type({index}) is float"
        return f"type({owner}) is Array{is_number} and {index} >= 1.0"

    @property
    def _may_be_position(self) -> bool:
        return self.index.kind in ("number", "any")

    def _try(self, writer: Writer, slow: str, optional: bool = False) -> Operand:
        owner, index = self.owner, self.index.code
        unseen = f"not (M.tracking and {owner}.shared)"
        if self.private:
            fast = f"{self.private}.get({index})"
        elif self.named:
            fast = f"{owner}.data.get({index}) if {self._if_plain}{unseen} else None"
        else:
            fast = f"peek({owner}, {index}, M.tracking)"
        result = Operand(writer.temporary())
        if not self.named and writer.may_repeat and self._may_be_position:
            element = f"{owner}.items[floor({index}) - 1] if {self._is_position()} and {unseen}"
            writer.line(f"try: {result.code} = {element} else {fast}")
            writer.line(f"except PAST_THE_END: {result.code} = None")
        else:
            writer.line(f"{result.code} = {fast}")
        # An ordinary struct has nothing but its keys, so that the first look was enough.
        doubt = f" and (M.tracking or type({owner}) is not Struct)" * (optional and self.named and not self.private)
        writer.line(f"if {result.code} is None{doubt}: {result.code} = yield from {slow}")
        return result

    def read(self, writer: Writer, optional: bool = False, as_column: bool = False) -> Operand:
        given = f"{self.site}, {self.owner}, {self.index.code}, {optional}, {as_column}"
        return self._try(writer, f"read_member(T, {given})", optional)

    def touch(self, writer: Writer) -> Operand:
        return self._try(writer, f"touch_member(T, {self.site}, {self.owner}, {self.index.code})")

    def slots(self, writer: Writer, value: Operand, where_found: bool = False) -> list[Slot]:
        owner, index = self.owner, self.index.code
        if self.private:
            return [Slot("True", f"{self.private}[{index}]")]
        if self.named:
            return [Slot(f"{self._if_plain}not M.tracking{_shares(owner, value)}", f"{owner}.data[{index}]")]
        if writer.may_repeat and self._may_be_position:
            test = f"not M.tracking and {self._is_position()} and {index} <= len({owner}.items){_shares(owner, value)}"
            return [Slot(test, f"{owner}.items[floor({index}) - 1]")]
        return []

    def slow_write(self, value: Operand, where_found: bool) -> str:
        place = f"{self.owner}, {self.index.code}, {value.code}"
        slow = f"yield from write_member(T, {self.site}, {place})"
        return slow if self.named else f"if M.tracking or not poke({place}): {slow}"

    def write(self, writer: Writer, value: Operand, where_found: bool = False) -> None:
        _write(writer, self.slots(writer, value), self.slow_write(value, where_found), value)


@dataclass(frozen=True)
class PathPlace:
    """A variable that is named by a string."""

    text: str
    site: str

    def read(self, writer: Writer, optional: bool = False, as_column: bool = False) -> Operand:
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
    if writer.nested and is_name(node.owner, "VARIABLES"):
        site = writer.site("variables", name)
        site = site if name else writer.store(f"named_site({site}, {text(writer, index).code}, 'variables')").code
        return NamePlace(name, site, "F.outer")
    site = writer.site(spell(node.owner), name)
    return MemberPlace(owner.code, index, site, bool(name), plain=is_name(node.owner, "VARIABLES"))


def _own_key(writer: Writer, node: nodes.Expression) -> MemberPlace | None:
    """`local.name` or `arguments.name` in a sealed call."""
    if writer.mode != "sealed" or not isinstance(node, nodes.Member):
        return None
    scope = next((each for each in ("LOCAL", "ARGUMENTS") if is_name(node.owner, each)), None)
    if scope is None:
        return None
    writer.at = node.at
    key, site = Operand(writer.unit.key(node.name), "string"), writer.site(spell(node.owner), node.name)
    return MemberPlace(f"F.{scope.lower()}", key, site, True, scope[0])


def place(writer: Writer, node: nodes.Expression, creates: bool = True) -> Place:
    """Evaluates all of a target but its last link. With `creates`, a missing link becomes a struct."""
    writer.at = node.at
    if own := _own_key(writer, node):
        return own
    if isinstance(node, nodes.Var):
        writer.declared.add(node.name.upper())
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
        return _link(writer, node, read(writer, node.owner, as_column=isinstance(node, nodes.Index)))
    return PathPlace(text(writer, writer.expression(node)).code, writer.site())


def read(writer: Writer, node: nodes.Expression, lenience: Lenience = "none", as_column: bool = False) -> Operand:
    """With `as_column`, as before an index or a key, `query.name` is the whole column and not its current cell."""
    if isinstance(node, nodes.Name) or (isinstance(node, nodes.Member) and is_static(writer, node.owner)):
        return place(writer, node).read(writer, lenience != "none", as_column)
    if not isinstance(node, nodes.Member | nodes.Index):
        return writer.expression(node)
    if writer.unit.in_component and spell(node).upper() == "VARIABLES.THIS":
        return read(writer, nodes.Name(node.at, "this"), lenience)
    safe = isinstance(node, nodes.Member) and node.safe
    if own := _own_key(writer, node):
        return own.read(writer, safe or lenience != "none")
    owner = read(writer, node.owner, "all" if lenience == "all" else "last" if safe else "none", as_column=True)
    if not (safe or lenience == "all"):
        return _link(writer, node, owner).read(writer, lenience != "none", as_column)
    result = writer.store("None")
    with writer.under(f"if {owner.code} is not None:"):
        writer.line(f"{result.code} = {_link(writer, node, owner).read(writer, True, as_column).code}")
    return result


@compile_expression.register
def _read(node: nodes.Name | nodes.Member | nodes.Index, writer: Writer) -> Operand:
    return read(writer, node)
