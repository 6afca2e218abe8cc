"""A component's file, and the expressions that make objects or start a listener."""

from __future__ import annotations

from collections.abc import Iterator

from cfkernel.compiler.calls import given_arguments
from cfkernel.compiler.casts import text
from cfkernel.compiler.functions import declared_code, in_same_frame
from cfkernel.compiler.jumps import block
from cfkernel.compiler.namespace import NAMESPACE
from cfkernel.compiler.programs import PROGRAM, imports_in
from cfkernel.compiler.query_loops import has_query_loop
from cfkernel.compiler.quirks import announce_notices
from cfkernel.compiler.traits import traits_of
from cfkernel.compiler.writer import Operand, Unit, Writer, compile_expression
from cfkernel.machine.schedule import fingerprint
from cfkernel.messages import Words, say
from cfkernel.syntax import nodes
from cfkernel.syntax.nodes import is_tag
from cfkernel.syntax.settings import Settings, literal_text
from cfkernel.syntax.source import ParseError, Position
from cfkernel.values.components import Definition, Method
from cfkernel.values.functions import Function

_KINDS = ("component", "interface")
_PREAMBLE = ("import", "pageencoding", "processingdirective")
# The further methods that a property's `fieldtype` gives it.
_RELATIONS = {
    **dict.fromkeys(("one-to-one", "many-to-one"), ("has",)),
    **dict.fromkeys(("one-to-many", "many-to-many"), ("has", "add", "remove")),
}


@compile_expression.register
def _new(node: nodes.New, writer: Writer) -> Operand:
    name = text(writer, writer.expression(node.name)).code
    given = given_arguments(writer, node.arguments)
    writer.line(f"T.site = {writer.site()}")
    result = writer.store(f"yield from new_object(T, F, {name}, {writer.unit.imports!r}, {given})")
    writer.track_again()
    return result


@compile_expression.register
def _inline(node: nodes.InlineComponent, writer: Writer) -> Operand:
    definition, spellings = compile_component(node.program, f"inline_{node.at.code_line}_{node.at.column}")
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


def _components_in(program: nodes.Program) -> tuple[list[nodes.Tag], list[nodes.Notice]]:
    """The file's own component, then its sub-components; and a notice of any code outside them."""
    code = [each for each in program.body if not isinstance(each, nodes.Text) and not is_tag(each, *_PREAMBLE)]
    tags = [each for each in code if is_tag(each, *_KINDS)]
    strays = [each for each in code if each not in tags]
    unnamed = [each for each in tags[1:] if Settings(each.attributes).get("name") is None]
    if unnamed or not tags:
        at = (unnamed or strays or [program])[0].at
        raise ParseError(Words("syntax.component.whole"), at, say("hint.component.whole"))
    return tags, [nodes.Notice(each.at, "notice.outside-component") for each in strays[:1]]


def _lacking(at: Position, what: Words) -> nodes.Block:
    return nodes.refusal(at, Words("refusal.unsupported", what=what), Words("hint.use-lucee"))


def _name_of(property_tag: nodes.Tag) -> str:
    if not (name := Settings(property_tag.attributes).text("name").strip()):
        raise ParseError(Words("syntax.property.name"), property_tag.at, say("hint.syntax.property.name"))
    return name


def _accessors(tag: nodes.Tag) -> Iterator[nodes.Function]:
    """`getName` and `setName`, written as the learner would have written them: a read, and a write, with no lock."""
    at, name, settings = tag.at, _name_of(tag), Settings(tag.attributes)
    stored = nodes.Member(at, nodes.Name(at, "variables"), name)
    if settings.lenient_flag("getter", True):
        value = nodes.Member(at, nodes.Name(at, "variables"), name, safe=True)
        yield nodes.Function(at, _accessor_name("get", name), (), (nodes.Return(at, value),))
    if settings.lenient_flag("setter", True):
        assign = nodes.Assign(at, stored, nodes.Member(at, nodes.Name(at, "arguments"), name))
        body: nodes.Block = (nodes.Evaluate(at, assign), nodes.Return(at, nodes.Name(at, "this")))
        if settings.get("validate") and literal_text(settings.get("validate")) != "":
            body = _lacking(at, Words("feature.property.validate"))
        parameter = nodes.Parameter(at, name, settings.text("type", "any").strip() or "any", True)
        yield nodes.Function(at, _accessor_name("set", name), (parameter,), body)
    relation = (literal_text(settings.get("fieldtype")) or "").lower()
    singular = literal_text(settings.get("singularname")) or name
    for verb in _RELATIONS.get(relation, ()):
        made = _accessor_name(verb, singular)
        yield nodes.Function(
            at, made, (), _lacking(at, Words("feature.property.relation", name=made, relation=relation))
        )


def _accessor_name(verb: str, name: str) -> str:
    return verb + name[:1].upper() + name[1:]


def _default(tag: nodes.Tag) -> nodes.Block:
    at, value = tag.at, Settings(tag.attributes).get("default")
    target = nodes.Index(at, nodes.Name(at, "variables"), nodes.Constant(at, _name_of(tag)))
    return () if value is None else (nodes.Evaluate(at, nodes.Assign(at, target, value)),)


def _without_modifiers(tag: nodes.Tag) -> Iterator[nodes.Statement]:
    """The statements of a `static` block. Lucee lets a final static member change all the same."""
    if tag.attributes:
        raise ParseError(Words("syntax.static.member"), tag.at, say("hint.component.static"))
    for each in tag.body or ():
        if is_tag(each, "final", "public", "private"):
            yield from _without_modifiers(each)
        else:
            yield each


def _declared_by(tag: nodes.Tag, name: str, properties: list[nodes.Tag]) -> Definition:
    """What its attributes say."""
    definition = Definition(name, f"{name}#{fingerprint(tag.at.source.text)}".upper(), tag)
    settings = Settings(tag.attributes)
    if settings.get("initmethod"):
        raise ParseError(Words("syntax.init-method"), tag.at, say("hint.component.init"))
    listed = settings.text("extends" if definition.is_interface else "implements").split(",")
    definition.implements = tuple(filter(None, map(str.strip, listed)))
    definition.extends = "" if definition.is_interface else settings.text("extends").strip()
    definition.modifier = settings.choice("modifier", "abstract", "final", "none")
    fetched = (each for each in properties if Settings(each.attributes).lenient_flag("remotingfetch", True))
    definition.properties = tuple(map(_name_of, fetched))
    # With no ORM, that is all that `persistent` does.
    definition.accessors = settings.flag("accessors") | settings.flag("persistent")
    definition.silent = not settings.flag("output", True)
    return definition


def _refusals(tag: nodes.Tag) -> Iterator[nodes.Statement]:
    settings = Settings(tag.attributes)
    if settings.flag("synchronized"):
        yield from _lacking(tag.at, Words("feature.component.with", attribute="synchronized"))
    for name in ("javasettings", "implementsjava"):
        if settings.get(name):
            yield from _lacking(tag.at, Words("feature.component.with", attribute=name))


def compile_component(program: nodes.Program, name: str) -> tuple[Definition, dict[str, str]]:
    """The definition, and its names as they were typed. Sub-components cannot be made, and are only checked."""
    (own, *others), notices = _components_in(program)
    for other in others:
        _compile(program, other, name, ())
    return _compile(program, own, name, (*program.notices, *notices))


def _compile(
    program: nodes.Program, tag: nodes.Tag, name: str, notices: tuple[nodes.Notice, ...]
) -> tuple[Definition, dict[str, str]]:
    body = tag.body or ()
    properties = [each for each in body if is_tag(each, "property")]
    statics = [each for each in body if is_tag(each, "static")]
    definition = _declared_by(tag, name, properties)
    definition.imports = imports_in(program)
    functions = [function for each in properties if definition.accessors for function in _accessors(each)]
    apart = {*properties, *statics}
    rest = [each for each in body if each not in apart]
    # One inside an `if` is a method too, whether or not the `if` is taken.
    functions += [each.function for each in in_same_frame(rest) if isinstance(each, nodes.Declare)]

    unit = Unit(
        NAMESPACE | {PROGRAM: program, "D": definition}, in_component=True, sees_columns=has_query_loop(program)
    )
    unit.imports = definition.imports
    constructor = Writer(unit, tag.at, "page", outermost=False)
    announce_notices(constructor, notices)
    block(constructor, (*_refusals(tag), *(statement for each in properties for statement in _default(each)), *rest))
    codes = [declared_code(constructor, function) for function in functions]
    static_block = Writer(unit, tag.at, "unknown", outermost=False)
    announce_notices(static_block, notices)
    block(static_block, tuple(statement for each in statics for statement in _without_modifiers(each)))
    names = constructor.finish(), static_block.finish()

    loaded = unit.load()
    definition.construct = loaded[names[0]]
    definition.set_up_statics = loaded[names[1]] if statics else None
    for function, code in zip(functions, codes, strict=True):
        traits = traits_of(function)
        modifier = "abstract" if definition.is_interface else traits.modifier
        method = Method(Function(loaded[code]), traits.access, traits.static, modifier)
        definition.methods[loaded[code].name.upper()] = method
    return definition, unit.spellings
