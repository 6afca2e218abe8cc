"""Calls of built-ins, of functions and of members."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext

from cfkernel.compiler import shortcuts
from cfkernel.compiler.casts import site_of, spell
from cfkernel.compiler.entries import Passed, unless_entered, unless_plain
from cfkernel.compiler.places import is_static, read, static_owner
from cfkernel.compiler.purposes import note_purpose
from cfkernel.compiler.writer import Operand, Writer, compile_expression
from cfkernel.library.dispatch import bind
from cfkernel.library.lucee_names import LUCEE_FUNCTIONS
from cfkernel.library.registry import FUNCTIONS, Builtin
from cfkernel.library.shortcuts import Shortcut
from cfkernel.messages import Words, say
from cfkernel.runtime.paths import is_path
from cfkernel.syntax import nodes
from cfkernel.syntax.expressions import as_spelled
from cfkernel.syntax.source import ParseError, Position
from cfkernel.values.containers import Struct
from cfkernel.values.errors import CfmlError
from cfkernel.values.key_order import LINKED

# The call or the tag opens these, in the step that is taken for it here.
_COLLECTIONS = ("argumentcollection", "attributecollection")
_VARIABLES = (nodes.Name, nodes.Member, nodes.Index)
_NO_NAMES = (nodes.ArrayLiteral, nodes.StructLiteral, nodes.Function, nodes.Call)


def builtin_called(node: nodes.Node) -> Builtin | None:
    if isinstance(node, nodes.Call) and isinstance(node.callee, nodes.Name):
        return FUNCTIONS.get(node.callee.name.lower())
    return None


def named_values(writer: Writer, arguments: Sequence[nodes.Argument], lower: bool = False) -> str:
    """Code for a struct of named arguments or attributes."""
    return writer.store(_named(writer, arguments, lower, None).code).code


def _named(writer: Writer, arguments: Sequence[nodes.Argument], lower: bool, builtin: Builtin | None) -> Passed:
    pairs, values, collections = [], [], []
    for argument in arguments:
        name = argument.name or ""
        is_first = builtin is not None and builtin.places.get(name.lower()) == 0
        value = _argument(writer, argument.value, builtin if is_first else None)
        pairs.append(f"({name.lower() if lower else name!r}, {value.code})")
        values.append(value)
        collections += [value] if name.lower() in _COLLECTIONS else []
    for collection in collections:
        writer.line(f"if M.tracking: yield from look_at_items(T, {site_of(writer, collection)}, {collection.code})")
    keys = tuple((argument.name or "").upper() for argument in arguments)
    return Passed(f"Struct([{', '.join(pairs)}], LINKED)", values, None if collections else keys)


def check_names(builtin: Builtin, arguments: Sequence[nodes.Argument], noun: str, at: Position) -> None:
    """Lucee rejects a wrong name before the page runs."""
    names = Struct(((argument.name or "", True) for argument in arguments), LINKED)
    if not (names.has("argumentCollection") or names.has("attributeCollection")):
        try:
            bind(builtin, names, noun)
        except CfmlError as error:
            raise ParseError(error.message, at, error.hint) from None


def _argument(writer: Writer, node: nodes.Expression, builtin: Builtin | None) -> Operand:
    """As the first argument of a few built-ins, `query.name` stands for the whole column."""
    if builtin is None or not builtin.takes_column or not isinstance(node, nodes.Member | nodes.Index):
        return writer.expression(node)
    value = read(writer, node, as_column=True)
    if builtin.parameters[0].type == "array":
        with writer.under(f"if type({value.code}) is Column:"):
            writer.line(f"T.site = {writer.site(spell(node.owner))}")
            writer.line(
                f"{value.code} = yield from column_values(T, {value.code}, {writer.unit.constant(builtin.effect)})"
            )
    return value


def _evaluated(writer: Writer, arguments: Sequence[nodes.Argument], builtin: Builtin | None = None) -> Passed:
    if arguments and arguments[0].name is not None:
        return _named(writer, arguments, False, builtin)
    values = [_argument(writer, argument.value, builtin) for argument in arguments[:1]]
    values += [writer.expression(argument.value) for argument in arguments[1:]]
    return Passed(f"({''.join(value.code + ', ' for value in values)})", values, len(values))


def given_arguments(writer: Writer, arguments: Sequence[nodes.Argument]) -> str:
    """Code for the call that is written next."""
    return _evaluated(writer, arguments).code


def _check_count(builtin: Builtin, node: nodes.Call) -> None:
    count, usage = len(node.arguments), say("hint.call.signature", signature=builtin.signature)
    if count < builtin.fewest:
        # verbatim: Lucee's message.
        raise ParseError(f"Too few arguments in function call [{builtin.name}]", node.at, usage)
    if count > len(builtin.parameters):
        # verbatim: Lucee's message.
        raise ParseError(f"Too many arguments in function call [{builtin.name}]", node.at, usage)


def _check_as_lucee_does(builtin: Builtin, node: nodes.Call) -> None:
    """The few functions whose arguments Lucee looks at as it compiles."""
    usage = say("hint.call.signature", signature=builtin.signature)
    if not node.arguments:
        if builtin.variadic and builtin.fewest:
            # verbatim: Lucee's message.
            raise ParseError(f"Too few arguments in function call [{builtin.name}]", node.at, usage)
        return
    first = node.arguments[0]
    literal = first.value.value if isinstance(first.value, nodes.Constant) else None
    if builtin.refuses_named_path and first.name is not None and isinstance(literal, str) and is_path(literal):
        raise ParseError(Words("syntax.is-defined.named"), node.at, usage)
    is_plain = isinstance(literal, float | bool)
    if (
        builtin.takes_variable
        and builtin.parameters[0].type == "string"
        and (is_plain or isinstance(first.value, _NO_NAMES))
    ):
        raise ParseError(Words("syntax.takes-variable", name=builtin.name), node.at, usage)


def _with_spelled_numbers(builtin: Builtin, arguments: Sequence[nodes.Argument]) -> list[nodes.Argument]:
    found = list(arguments)
    for index, each in enumerate(arguments):
        place = index if each.name is None else builtin.places.get(each.name.lower())
        if place is not None and builtin.parameters[place].type == "string":
            found[index] = nodes.Argument(each.at, each.name, as_spelled(each.value))
    return found


def _ask_about_variable(writer: Writer, builtin: Builtin, variable: nodes.Expression) -> Operand:
    """As in `isNull(a.b)`, the variable need not exist."""
    value = writer.store(read(writer, variable, "all").code).code
    if builtin.asks != "empty":
        return writer.store(f"{value} is {'' if builtin.asks == 'null' else 'not '}None", "boolean")
    writer.line(f"T.site = {writer.site(spell(variable))}")
    return writer.store(f"yield from ask_if_empty(T, F, {value})")


def _call_builtin(writer: Writer, builtin: Builtin, node: nodes.Call) -> Operand:
    _check_as_lucee_does(builtin, node)
    if builtin.variadic:
        given = given_arguments(writer, node.arguments)
        writer.line(f"T.site = {writer.site('')}")
        return writer.store(f"yield from apply_variadic(T, F, {writer.unit.constant(builtin)}, {given})")
    named = bool(node.arguments) and node.arguments[0].name is not None
    if named:
        check_names(builtin, node.arguments, "function", node.at)
    else:
        _check_count(builtin, node)
    if builtin.takes_variable and (builtin.asks == "null" or isinstance(node.arguments[0].value, _VARIABLES)):
        return _ask_about_variable(writer, builtin, node.arguments[0].value)
    passed = _evaluated(writer, _with_spelled_numbers(builtin, node.arguments), builtin)
    given, values = passed.code, passed.positional
    entry = writer.unit.constant(builtin)
    set_site = f"T.site = {writer.site(spell(node.arguments[0].value) if node.arguments else '')}"
    stepped = f"yield from apply(T, F, {entry}, {given})"
    result = Operand(writer.temporary(), builtin.gives)
    if builtin.needs_thread or builtin.takes_steps or named:
        writer.line(set_site)
    quick = shortcuts.for_function(writer, builtin, values) if values is not None and writer.may_repeat else []
    if values is not None and not builtin.takes_steps:
        thread, frame = "T" if builtin.needs_thread else None, "F" if builtin.needs_frame else None
        plain = f"run_plain({thread}, {frame}, {entry}, {given})"
        quick.append(Shortcut(len(values), shortcuts.takes_no_step(builtin, values), plain))
    with shortcuts.unless(writer, quick, result.code):
        writer.line(f"{set_site}; {result.code} = {stepped}")
    if builtin.takes_steps or named:
        writer.track_again()
    return result


def _call_super(writer: Writer, node: nodes.Call, name: str) -> Operand:
    passed = _evaluated(writer, node.arguments)
    method, result = writer.store(f"super_method(T, D, {name!r})").code, writer.temporary()
    with unless_plain(writer, [], method, "F.variables", passed, result):
        writer.line(f"{result} = yield from invoke(T, {method}, {passed.code}, F.variables)")
    return Operand(result)


def _call_member(writer: Writer, node: nodes.Call, callee: nodes.Member) -> Operand:
    if is_static(writer, callee.owner):
        scope = static_owner(writer, callee.owner, callee.name).code
        given = given_arguments(writer, node.arguments)
        return writer.store(f"yield from call_static_member(T, F, {scope}, {callee.name!r}, {given})")
    if writer.unit.in_component and spell(callee.owner).upper() == "SUPER":
        return _call_super(writer, node, callee.name)
    owner = read(writer, callee.owner, "last" if callee.safe else "none")
    result = writer.store("None") if callee.safe else Operand(writer.temporary())
    with writer.under(f"if {owner.code} is not None:") if callee.safe else nullcontext():
        passed = _evaluated(writer, node.arguments)
        given, values = passed.code, passed.positional
        writer.at = callee.at
        site = writer.site(spell(callee.owner), callee.name)
        note_purpose(writer, node, site)
        writer.line(f"T.site = {site}")
        call = f"call_member(T, F, {site}, {owner.code}, {callee.name!r}, {given}, {callee.safe})"
        quick = (
            shortcuts.for_member(writer, owner, callee.name, values) if values is not None and writer.may_repeat else []
        )
        held = [
            f"type({owner.code}) in HOLD_FUNCTIONS",
            f"type(B := {owner.code}.data.get({callee.name.upper()!r})) is Function",
        ]
        context = f"{owner.code}.variables if type({owner.code}) is Component else T.context"
        with (
            shortcuts.unless(writer, quick, result.code),
            unless_plain(writer, held, "B", context, passed, result.code),
        ):
            writer.line(f"{result.code} = yield from {call}")
    return result


@compile_expression.register
def _call(node: nodes.Call, writer: Writer) -> Operand:
    callee = node.callee
    if builtin := builtin_called(node):
        return _call_builtin(writer, builtin, node)
    if isinstance(callee, nodes.Name) and callee.name.lower() in LUCEE_FUNCTIONS:
        writer.refuse(Words("feature.function", name=callee.name))
        return Operand("None")
    if isinstance(callee, nodes.Member):
        result = _call_member(writer, node, callee)
    elif isinstance(callee, nodes.Index):
        owner, index = writer.expression(callee.owner).code, writer.expression(callee.index).code
        given, site = given_arguments(writer, node.arguments), writer.site(spell(callee.owner))
        result = writer.store(f"yield from call_indexed(T, F, {site}, {owner}, {index}, {given})")
    else:
        writer.unit.callees.setdefault(spell(callee).upper(), None)
        function = read(writer, callee, "last" if isinstance(callee, nodes.Name) else "none").code
        passed = _evaluated(writer, node.arguments)
        writer.at, name = node.at, spell(callee)
        writer.line(f"if type({function}) is not Function: raise not_callable(T, F, {name!r}, {function})")
        result = Operand(writer.temporary())
        with (
            unless_plain(writer, [], function, "T.context", passed, result.code),
            unless_entered(writer, name, function, passed.positional if writer.may_repeat else None, result.code),
        ):
            writer.line(f"{result.code} = yield from invoke(T, {function}, {passed.code}, None, {name.upper()!r})")
    writer.track_again()
    return result
