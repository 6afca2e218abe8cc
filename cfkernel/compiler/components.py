"""A component's file, and the expressions that make objects or start a listener."""

from __future__ import annotations

from collections.abc import Iterator

from cfkernel.compiler.calls import given_arguments
from cfkernel.compiler.functions import declared_code, setting
from cfkernel.compiler.jumps import block
from cfkernel.compiler.programs import PROGRAM, imports_in
from cfkernel.compiler.query_loops import has_query_loop
from cfkernel.compiler.runtime import NAMESPACE
from cfkernel.compiler.writer import Operand, Unit, Writer, compile_expression, string
from cfkernel.machine.schedule import fingerprint
from cfkernel.messages import say
from cfkernel.syntax import nodes
from cfkernel.syntax.attributes import truth_of
from cfkernel.syntax.source import ParseError
from cfkernel.values.components import Definition, Method
from cfkernel.values.functions import Function

_KINDS = ("component", "interface")
_PREAMBLE = ("import", "pageencoding", "processingdirective")
_REFUSED = ("synchronized", "persistent", "initmethod", "javasettings", "implementsjava")


@compile_expression.register
def _new(node: nodes.New, writer: Writer) -> Operand:
    name = writer.store(string(writer.expression(node.name))).code
    given = given_arguments(writer, node.arguments)
    writer.line(f"T.site = {writer.site()}")
    result = writer.store(f"yield from new_object(T, F, {name}, {writer.unit.imports!r}, {given})")
    writer.track_again()
    return result


@compile_expression.register
def _inline(node: nodes.InlineComponent, writer: Writer) -> Operand:
    definition, spellings = compile_component(node.program, f"inline_{node.at.line}_{node.at.column}")
    writer.unit.spellings = spellings | writer.unit.spellings
    writer.line(f"T.site = {writer.site()}")
    result = writer.store(f"yield from instantiate(T, {writer.unit.constant(definition)})")
    writer.track_again()
    return result


@compile_expression.register
def _listen(node: nodes.Listen, writer: Writer) -> Operand:
    call, listener = writer.expression(node.call), writer.expression(node.listener)
    writer.line(f"T.site = {writer.site()}")
    return writer.store(f"yield from listen(T, F, {call.code}, {listener.code})")


def _is_tag(node: nodes.Node, *names: str) -> bool:
    return isinstance(node, nodes.Tag) and node.name in names


def _only_component(program: nodes.Program) -> nodes.Tag:
    code = [each for each in program.body if not isinstance(each, nodes.Text) and not _is_tag(each, *_PREAMBLE)]
    if len(code) == 1 and isinstance(code[0], nodes.Tag) and code[0].name in _KINDS:
        return code[0]
    stray = next((each for each in code if not _is_tag(each, *_KINDS)), code[-1] if code else program)
    hint = say("hint.component.whole")
    raise ParseError("This must hold one component, and nothing else.", stray.at, hint)


def _text(tag: nodes.Tag, name: str, default: str = "") -> str:
    value = next((each.value for each in tag.attributes if (each.name or "").lower() == name), None)
    if value is None:
        return default
    if not isinstance(value, nodes.Constant):
        raise ParseError(f"The attribute {name} cannot be computed.", value.at, say("hint.component.plain"))
    return str(value.value).strip()


def _accessors(tag: nodes.Tag) -> Iterator[nodes.Function]:
    """`getName` and `setName`, written as the learner would have written them: a read, and a write, with no lock."""
    at, name = tag.at, _text(tag, "name")
    stored = nodes.Member(at, nodes.Name(at, "variables"), name)
    suffix = name[:1].upper() + name[1:]
    if truth_of(_text(tag, "getter", "true")):
        value = nodes.Member(at, nodes.Name(at, "variables"), name, safe=True)
        yield nodes.Function(at, f"get{suffix}", (), (nodes.Return(at, value),))
    if truth_of(_text(tag, "setter", "true")):
        assign = nodes.Assign(at, stored, nodes.Member(at, nodes.Name(at, "arguments"), name))
        body = (nodes.Evaluate(at, assign), nodes.Return(at, nodes.Name(at, "this")))
        yield nodes.Function(at, f"set{suffix}", (nodes.Parameter(at, name, _text(tag, "type", "any"), True),), body)


def _default(tag: nodes.Tag) -> nodes.Block:
    at, name = tag.at, _text(tag, "name")
    if not name:
        raise ParseError("A property needs a name.", at, 'Write property name="total";')
    given = (each.value for each in tag.attributes if (each.name or "").lower() == "default")
    target = nodes.Index(at, nodes.Name(at, "variables"), nodes.Constant(at, name))
    return tuple(nodes.Evaluate(at, nodes.Assign(at, target, value)) for value in given)


def _without_modifiers(tag: nodes.Tag) -> Iterator[nodes.Statement]:
    """The statements of a `static` block. Lucee lets a final static member change all the same."""
    if tag.attributes:
        raise ParseError("A static member is set inside a block.", tag.at, say("hint.component.static"))
    for each in tag.body or ():
        if isinstance(each, nodes.Tag) and each.name in ("final", "public", "private"):
            yield from _without_modifiers(each)
        else:
            yield each


def _declared_by(tag: nodes.Tag, name: str, properties: list[nodes.Tag]) -> Definition:
    """What its attributes say."""
    definition = Definition(name, f"{name}#{fingerprint(tag.at.source.text)}".upper(), tag)
    listed = _text(tag, "extends" if definition.is_interface else "implements").split(",")
    definition.implements = tuple(filter(None, map(str.strip, listed)))
    definition.extends = "" if definition.is_interface else _text(tag, "extends")
    definition.modifier = _text(tag, "modifier").lower()
    definition.properties = tuple(_text(each, "name") for each in properties)
    definition.accessors = bool(truth_of(_text(tag, "accessors")))
    definition.silent = not truth_of(_text(tag, "output", "true"))
    return definition


def compile_component(program: nodes.Program, name: str) -> tuple[Definition, dict[str, str]]:
    """The definition, and its names as they were typed."""
    tag = _only_component(program)
    for attribute in _REFUSED:
        if _text(tag, attribute, "false").lower() not in ("false", "no"):
            raise ParseError(f"A component with `{attribute}` is not supported.", tag.at, say("hint.component.lucee"))
    body = tag.body or ()
    properties = [each for each in body if isinstance(each, nodes.Tag) and each.name == "property"]
    statics = [each for each in body if isinstance(each, nodes.Tag) and each.name == "static"]
    definition = _declared_by(tag, name, properties)
    definition.imports = imports_in(program)
    functions = [function for each in properties if definition.accessors for function in _accessors(each)]
    functions += [each.function for each in body if isinstance(each, nodes.Declare)]
    apart = {*properties, *statics}
    rest = [each for each in body if not isinstance(each, nodes.Declare) and each not in apart]

    unit = Unit(
        NAMESPACE | {PROGRAM: program, "D": definition}, in_component=True, sees_columns=has_query_loop(program)
    )
    unit.imports = definition.imports
    constructor = Writer(unit, tag.at, "page", outermost=False)
    block(constructor, (*(statement for each in properties for statement in _default(each)), *rest))
    codes = [declared_code(constructor, function) for function in functions]
    static_block = Writer(unit, tag.at, "unknown", outermost=False)
    block(static_block, tuple(statement for each in statics for statement in _without_modifiers(each)))
    names = constructor.finish(), static_block.finish()

    loaded = unit.load()
    definition.construct = loaded[names[0]]
    definition.set_up_statics = loaded[names[1]] if statics else None
    for function, code in zip(functions, codes, strict=True):
        modifier = "abstract" if definition.is_interface else setting(function, "modifier") or ""
        private, static = setting(function, "access") == "private", "static" in (modifier, setting(function, "static"))
        definition.methods[loaded[code].name.upper()] = Method(Function(loaded[code]), private, static, modifier)
    return definition, unit.spellings
