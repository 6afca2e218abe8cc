"""Every built-in says what it does to the containers that it is given."""

import ast
import re
import tomllib
from pathlib import Path

import pytest

import cfkernel.compiler  # It registers evaluate and its kin.
from cfkernel.library import java
from cfkernel.library.registry import FUNCTIONS, MEMBERS, TAGS, Builtin
from cfkernel.values.containers import Array, Scope, Struct
from cfkernel.values.effects import Atomicity, Audit, Changes, Effect, Reads
from cfkernel.values.guards import Guard

BUILTINS = [*FUNCTIONS.values(), *MEMBERS.values(), *(tag.builtin for tag in TAGS.values() if tag.builtin)]


def test_whatever_can_take_a_container_declares_what_it_reads():
    takers = [each for each in BUILTINS if any(parameter.takes_containers for parameter in each.parameters)]
    assert [each.name for each in takers if each.reads is None] == []
    assert all(len(each.effects) == len(each.parameters) for each in takers)


def test_a_declaration_covers_each_container_and_changes_only_the_first():
    def copy(target: "Array", place: "int", source: "Value"): ...  # noqa: F821

    effects = Builtin("copy", copy, reads=(Reads.SIZE, Reads.ITEMS), changes=Changes.INSERT).effects
    assert [(each.reads, each.changes) for each in effects] == [
        (Reads.SIZE, Changes.INSERT),
        (Reads.TEXT, Changes.NOTHING),
        (Reads.ITEMS, Changes.NOTHING),
    ]
    assert Builtin("copy", copy).effect.reads is Reads.DEEP
    with pytest.raises(ValueError, match="shorter"):
        _ = Builtin("copy", copy, reads=(Reads.SIZE,)).effects


def test_atomicity_depends_on_the_kind_of_container():
    ordered = Audit(Atomicity.SEVERAL_STEPS, "", (Guard.SYNCHRONIZED,))
    effect = Effect("f", Reads.KEY, lucee=(ordered, Audit(Atomicity.ATOMIC, "", (Guard.CONCURRENT,))))
    found = [effect.atomicity(each) for each in (Struct(ordered=True), Struct(), Scope("request"), Array())]
    assert found == [Atomicity.SEVERAL_STEPS, Atomicity.ATOMIC, Atomicity.ATOMIC, Atomicity.UNAUDITED]


# The properties of a query, which are syntax; a plain word; and a key of JupyterLab's.
NO_NAMES = {"countdown", "recordcount", "currentrow", "columnlist", "displayname"}


def distinctive_names():
    """Those of several words, which no string has by chance."""
    members = (member.partition(".")[2] for each in BUILTINS for member in each.members)
    methods = (each.name for name in java.CLASSES for each in java._class_named(name).methods.values())
    names = {*(each.name for each in BUILTINS), *members, *methods}
    return {name.lower() for name in names if re.search("[a-z][A-Z]", name)} - NO_NAMES


def names_listed_in(source, names):
    tree = ast.parse(source)
    declarations = [each for node in ast.walk(tree) for each in getattr(node, "decorator_list", ())]
    declared = {node for each in declarations for node in ast.walk(each)}
    texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and node not in declared]
    lists = [re.split(r"[ ,|]+", text.lower()) for text in texts if isinstance(text, str)]
    return [word for words in lists if 2 * len(names.intersection(words)) >= len(words) for word in words]


def test_nothing_outside_the_library_names_a_built_in():
    names, package = distinctive_names(), Path(cfkernel.__file__).parent
    assert names_listed_in('A = ("arrayPop", "pop"); b in "tryacquire get".split()', names)
    outside = [path for path in package.rglob("*.py") if path.relative_to(package).parts[0] != "library"]
    found = {path.name: names_listed_in(path.read_text(encoding="utf-8"), names) for path in outside}
    assert {name: listed for name, listed in found.items() if listed} == {}


def test_every_built_in_for_containers_is_audited():
    own = [each for each in BUILTINS if each.implementation.__module__.split(".")[-2] in ("collections", "query")]
    touching = [each for each in own if each.changes or each.effect.reads > Reads.TEXT]
    assert {each.name for each in touching if not each.lucee} == {"getMetadata", "query", "queryNew"}


def test_stress_found_faults_exactly_where_the_source_has_them():
    probes = tomllib.loads((Path(__file__).parents[1] / "stress.toml").read_text(encoding="utf-8"))
    assert [name for name, probe in probes.items() if probe["safe"] != (probe["lucee"]["faults"] == 0)] == []
