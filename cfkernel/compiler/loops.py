"""Loops of every form."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

from cfkernel.compiler import fast_loops
from cfkernel.compiler.casts import site_of, spell, text
from cfkernel.compiler.jumps import barrier, block
from cfkernel.compiler.operators import combine
from cfkernel.compiler.places import is_name, is_variable, place
from cfkernel.compiler.writer import Barrier, Operand, Writer, compile_statement, number, whole
from cfkernel.messages import Words
from cfkernel.syntax import nodes
from cfkernel.syntax.settings import Settings
from cfkernel.syntax.source import ParseError
from cfkernel.values.errors import did_you_mean

# The attribute that picks a form of `cfloop`, and the others that the form allows.
_FORMS = {
    "file": ("index", "item", "charset", "characters", "from", "to", "startline", "endline"),
    "times": (),
    "from": ("to", "step", "index", "item"),
    "list": ("delimiters", "index", "item"),
    "array": ("index", "item"),
    "collection": ("index", "item"),
    "struct": ("index", "item"),
}
# What Lucee passes over, by form.
_IGNORED = {"list": "array", "from": "charset"}
_ORDERINGS = ("<", "<=", ">", ">=", "!=")
_ALIASES = {"key": "index", "value": "item"}
_DOTTED = re.compile(r"[A-Za-z_$][\w$]*(\.[A-Za-z_$][\w$]*)*")


def passes(
    writer: Writer, label: str | None, parts: Sequence[nodes.Node], one_pass: Callable[[], None], last_words: str = ""
) -> None:
    """`one_pass` writes a pass, and `parts` stand for all the CFML that it runs."""

    def afterwards(_: Barrier) -> None:
        if last_words:
            writer.line(last_words)
        writer.track_again()

    uses = None if writer.unit.sees_columns else fast_loops.plan(writer, parts)
    hopeful = writer.store("True").code if uses else ""
    with barrier(writer, "loop", label, afterwards):
        writer.line("T.fuel -= 1")
        writer.line("if T.fuel < M.least_fuel: yield from work(T)")
        if uses:
            fast_loops.write(writer, uses, hopeful, one_pass)
        one_pass()


@contextmanager
def visiting(writer: Writer) -> Iterator[None]:
    """However a loop over a query ends, the thread's current row goes back to what it was."""
    before = writer.store("T.visits").code
    with writer.under("try:"):
        yield
    writer.line(f"finally: T.visits = {before}")


def _as_statement(node: nodes.Expression) -> nodes.Evaluate:
    return nodes.Evaluate(node.at, node, in_tag=True)


def _setting(target: nodes.Expression, example: str | float) -> nodes.Evaluate:
    """Stands for a loop's giving its variable a value."""
    return _as_statement(nodes.Assign(target.at, target, nodes.Constant(target.at, example)))


def _may_only_wait(node: nodes.Loop) -> bool:
    """A loop that counts on every pass is working, and need not be watched for spinning."""
    every_pass = [node.update, *(each.expression for each in node.body if isinstance(each, nodes.Evaluate))]
    return not any(isinstance(each, nodes.Increment) for each in every_pass)


def _counter(node: nodes.Loop) -> tuple[nodes.Name, float] | None:
    """The `i` of `for (...; i < n; i++)`, and what each pass adds to it."""
    test, update = node.test, node.update
    if not (isinstance(test, nodes.Binary) and test.operator in _ORDERINGS and isinstance(test.left, nodes.Name)):
        return None
    if not isinstance(update, nodes.Increment | nodes.Assign) or not is_variable(test.left):
        return None
    key = test.left.name.upper()
    if not is_name(update.target, key):
        return None
    if isinstance(update, nodes.Increment):
        return test.left, float(update.by)
    operator, amount = update.operator, update.value
    if operator is None and isinstance(amount, nodes.Binary) and is_name(amount.left, key):
        operator, amount = amount.operator, amount.right
    if operator in ("+", "-") and isinstance(amount, nodes.Constant) and type(amount.value) is float:
        return test.left, amount.value if operator == "+" else -amount.value
    return None


@compile_statement.register
def _loop(node: nodes.Loop, writer: Writer) -> None:
    def test() -> None:
        if node.test is not None:
            writer.line(f"if not {writer.condition(node.test)}: break")

    def turn() -> None:
        with writer.under(f"if {again}:") if again else nullcontext():
            if node.update is not None:
                writer.statement(_as_statement(node.update))
            if not node.test_first:
                test()
        if again:
            writer.line(f"{again} = True")
        if lap:
            writer.line(f"if M.tracking: {lap} = yield from next_lap(T, F, {site}, {lap})")

    def count_and_test(variable: nodes.Name, amount: float) -> None:
        """While the counter is a number that needs no step, one look at it serves both the update and the test."""
        assert isinstance(node.test, nodes.Binary)
        in_use, key = writer.temporaries, writer.unit.key(variable.name)
        data = "V" if writer.mode == "page" else "L"
        unseen = "" if writer.mode == "sealed" and not lap else " and not M.tracking"
        count = writer.store(f"{data}.get({key}) if {again}{unseen} else None")
        step = writer.expression(nodes.Constant(node.at, amount)).code
        writer.line(f"if type({count.code}) is float: {data}[{key}] = {count.code} = {count.code} + {step}")
        with writer.under("else:"):
            turn()
            writer.line(f"{count.code} = {writer.expression(variable).code}")
        writer.temporaries, writer.at = in_use + 1, node.test.at
        holds = combine(writer, node.test.operator, count, writer.expression(node.test.right))
        writer.line(f"if not {writer.test_of(holds)}: break")
        writer.temporaries = in_use

    def one_pass() -> None:
        if counter is not None and not writer.held:
            count_and_test(*counter)
        else:
            turn()
            if node.test_first:
                test()
        block(writer, node.body)

    if node.start is not None:
        writer.statement(_as_statement(node.start))
    site = writer.site()
    lap = writer.store("None").code if _may_only_wait(node) else ""
    # What ends a pass stands at the top of the next, so that Python's own `continue` reaches it.
    again = writer.store("False").code if node.update or not node.test_first else ""
    knows_its_scopes = writer.mode != "unknown" and not writer.unit.sees_columns
    counter = _counter(node) if node.test_first and knows_its_scopes else None
    parts = [each for each in (node.test, node.update and _as_statement(node.update), *node.body) if each]
    passes(writer, node.label, parts, one_pass, lap and f"end_spin(T, {site})")


def _iterate(
    writer: Writer,
    subject: nodes.Expression,
    collection: str,
    variables: dict[str, nodes.Expression],
    body: nodes.Block,
    label: str | None,
    grows: bool = False,
) -> None:
    """`variables` maps `key` or `value` of the cursor to its target."""
    site = writer.site(spell(subject))
    writer.line(f"T.site = {site}")
    cursor = writer.temporary()
    if grows:
        writer.line(f"if type({collection}) is Array: {cursor} = growing_cursor({collection})")
    writer.line(f"{'else: ' * grows}{cursor} = yield from open_cursor(T, {collection}, {grows}, {len(variables) == 2})")
    entries = writer.store(f"{cursor}.entries").code
    # The fast path serves an array's values, with or without their positions, and a struct's keys.
    over = "is" if len(variables) == 2 else "is not" if "key" in variables else ""
    only_entries = over and f" and {entries} {over} {cursor}.collection"

    def one_pass() -> None:
        position = writer.store(f"{cursor}.position").code
        found = {field: writer.temporary() for field in variables}
        within = f"{position} < len({entries}.items)" + ("" if grows else f" and {position} < {cursor}.last")
        filled = f"({found.get('value') or found['key']} := {entries}.items[{position}]) is not None"
        quick = f"{cursor}.position = {position} + 1"
        if len(variables) == 2:
            quick += f"; {found['key']} = {position} + 1.0"
        writer.line(f"if not M.tracking and {within}{only_entries} and {filled}: {quick}")
        writer.line(f"elif not M.tracking and type({cursor}) is Cursor and {position} >= len({entries}.items): break")
        with writer.under("else:"):
            more = writer.store(f"yield from advance(T, {site}, {cursor}, {len(variables) == 2})")
            writer.line(f"if not {more.code}: break")
            writer.line("; ".join(f"{name} = {cursor}.{field}" for field, name in found.items()))
        for field, target in variables.items():
            place(writer, target).write(writer, Operand(found[field]))
        block(writer, body)

    passes(writer, label, [*(_setting(target, "") for target in variables.values()), *body], one_pass)


@compile_statement.register
def _for_in(node: nodes.ForIn, writer: Writer) -> None:
    collection = writer.expression(node.collection).code
    with visiting(writer):
        _iterate(writer, node.collection, collection, {"value": node.target}, node.body, node.label, grows=True)


def _target(name: nodes.Expression) -> nodes.Expression:
    """The variable that an attribute such as index="local.i" names."""
    if not (isinstance(name, nodes.Constant) and _DOTTED.fullmatch(str(name.value))):
        return nodes.Interpolation(name.at, (name,))
    first, *rest = str(name.value).split(".")
    target: nodes.Expression = nodes.Name(name.at, first)
    for part in rest:
        target = nodes.Member(name.at, target, part)
    return target


def _count(writer: Writer, given: dict[str, nodes.Expression], body: nodes.Block, label: str | None) -> None:
    """The loop keeps its own count: changing the index in the body does not steer it."""
    one = nodes.Constant(writer.at, 1.0)
    bounds = (given.get("from", one), given.get("to") or given["times"], given.get("step", one))
    current, last, step = (writer.store(number(writer.expression(each)), "number").code for each in bounds)
    variable = given.get("index") or given.get("item")
    again = writer.store("False").code

    def one_pass() -> None:
        writer.line(f"if {again}: {current} += {step}")
        writer.line(f"{again} = True")
        if variable is not None:
            place(writer, _target(variable)).write(writer, Operand(current, "number"))
        writer.line(f"if not ({current} <= {last} if {step} > 0.0 else {step} < 0.0 and {current} >= {last}): break")
        block(writer, body)

    passes(writer, label, body if variable is None else [_setting(_target(variable), 0.0), *body], one_pass)


def _check_form(node: nodes.Tag, form: str, given: dict[str, nodes.Expression]) -> None:
    for name in given:
        if name not in (form, _IGNORED.get(form), *_FORMS[form]):
            message = Words("syntax.loop.attribute", form=form, name=name)
            raise ParseError(message, node.at, did_you_mean(name, _FORMS[form]))
    if form == "from" and "to" not in given:
        raise ParseError(Words("syntax.loop.to"), node.at)
    if form == "from" and "index" in given and "item" in given:
        raise ParseError(Words("syntax.loop.index-and-item"), node.at)
    if form != "times" and "index" not in given and "item" not in given:
        raise ParseError(Words("syntax.loop.variable", form=form), node.at)


def loop_label(given: dict[str, nodes.Expression]) -> str | None:
    """Takes it out of the attributes."""
    named = given.pop("label", None)
    return None if named is None else Settings([nodes.Argument(named.at, "label", named)]).text("label")


def _reading_of_file(writer: Writer, path: str, given: dict[str, nodes.Expression]) -> str:
    # Most pages have no use for the library's files.
    from cfkernel.library.files.contents import parts_of_file

    charset = text(writer, writer.expression(given["charset"])).code if "charset" in given else "''"
    bounds = (
        given.get("from") or given.get("startline"),
        given.get("to") or given.get("endline"),
        given.get("characters"),
    )
    numbers = [writer.store(whole(writer.expression(each))).code if each else "0" for each in bounds]
    writer.line(f"T.site = {writer.site()}")
    return f"{writer.unit.constant(parts_of_file)}(T, {path}, {charset}, {', '.join(numbers)})"


def loop_tag(writer: Writer, node: nodes.Tag) -> None:
    names = [(attribute.name or "").lower() for attribute in node.attributes]
    given = {_ALIASES.get(name, name): each.value for name, each in zip(names, node.attributes, strict=True)}
    if "attributecollection" in given:
        writer.refuse(Words("feature.with", name="cfloop", attribute="attributecollection"))
        return
    label = loop_label(given)
    form, body = next((name for name in _FORMS if name in given), None), node.body or ()
    if form is None:
        fault = Words("syntax.loop.over"), Words("hint.loop.over")
        if not given.keys() <= {"index", "item", "step", "delimiters", "group"}:
            raise ParseError(fault[0], node.at, fault[1])
        # Lucee runs its body once.
        writer.expression(nodes.Refused(node.at, *fault))
        return
    _check_form(node, form, given)
    if form in ("times", "from"):
        _count(writer, given, body, label)
        return
    subject = writer.expression(given[form])
    collection = subject.code
    if form == "array":
        cast = f"yield from array_of(T, {site_of(writer, subject)}, {collection})"
        collection = f"{collection} if type({collection}) is Array else ({cast})"
    elif form == "file":
        collection = f"yield from {_reading_of_file(writer, text(writer, subject).code, given)}"
    elif form == "list":
        delimiters = text(writer, writer.expression(given["delimiters"])).code if "delimiters" in given else "','"
        collection = f"split_list({text(writer, subject).code}, {delimiters})"
    if "index" in given and "item" in given:
        variables = {"key": _target(given["index"]), "value": _target(given["item"])}
    else:
        variables = {
            "value" if form in ("list", "array", "file") else "key": _target(given.get("index") or given["item"])
        }
    _iterate(writer, given[form], writer.store(collection).code, variables, body, label)
