"""Every built-in says what it does to the containers that it is given."""

import pytest

import cfkernel.compiler  # noqa: F401 (it registers evaluate and its kin)
from cfkernel.library.registry import FUNCTIONS, MEMBERS, TAGS, Builtin
from cfkernel.values.containers import Array, Scope, Struct
from cfkernel.values.effects import Atomicity, Audit, Changes, Effect, Kind, Reads

BUILTINS = [*FUNCTIONS.values(), *MEMBERS.values(), *(tag.builtin for tag in TAGS.values() if tag.builtin)]


def test_whatever_can_take_a_container_declares_what_it_reads():
    takers = [each for each in BUILTINS if any(parameter.takes_containers for parameter in each.parameters)]
    assert {each.name for each in takers if each.reads is None} <= {"lock", "http"}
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
    ordered = Audit(Atomicity.SEVERAL_STEPS, "", (Kind.ORDERED_STRUCT,))
    effect = Effect("f", Reads.KEY, lucee=(ordered, Audit(Atomicity.ATOMIC, "", (Kind.STRUCT, Kind.SCOPE))))
    found = [effect.atomicity(each) for each in (Struct(ordered=True), Struct(), Scope("request"), Array())]
    assert found == [Atomicity.SEVERAL_STEPS, Atomicity.ATOMIC, Atomicity.ATOMIC, Atomicity.UNAUDITED]
