"""The ways in which Lucee 7.0.2 carries out an operation on a container, for built-ins and loops to declare.

They are from its classes. docs/atomic.md lists who declares which, beside what stress showed.
"""

from __future__ import annotations

from dataclasses import replace

from cfkernel.values.effects import Atomicity, Audit
from cfkernel.values.guards import COPY_THEIR_KEYS, FAIL_FAST, Guard

_ARRAYS = (Guard.ARRAY, Guard.UNSYNCHRONIZED_ARRAY)
_ON_A_GRID = Audit(Atomicity.ATOMIC, "A grid holds its monitor for the whole call.", (Guard.GRID,))


def several(reason: str, simplified: str = "", *, unless_grid: bool = False) -> tuple[Audit, ...]:
    """With `unless_grid`, it is atomic on a grid."""
    return (_ON_A_GRID,) * unless_grid + (Audit(Atomicity.SEVERAL_STEPS, reason, simplified=simplified),)


ONE_CALL = (Audit(Atomicity.ATOMIC, "It is one call on the container."),)
ADDS = (Audit(Atomicity.ATOMIC, "One item is one call. The items of another array are a call each."),)
JUST_ONE_STEP = "Here it is one step. It is still reported as a race."
CHECKS_THE_SIZE = several(
    "It checks the size, and then reads in one call, which throws if that changed.", JUST_ONE_STEP
)
FINDS_AND_REMOVES = several("It finds a position, and then removes what is there by then.")
CHECKS_AND_SETS = several("It checks the key, and then sets it.")
SETS_EACH_KEY = several("It goes through the second struct as `structKeyList` does, and sets each key in turn.")
FINDS_THE_LAST_ROW = several("With no row number, it counts the rows first. Otherwise it is one step.")
SEARCHES_UNDER_THE_MONITOR = (Audit(Atomicity.ATOMIC, "It searches under the monitor."),)

_CONCURRENT = Audit(Atomicity.ITEM_BY_ITEM, "The table's iterator carries on.", (Guard.CONCURRENT,))
_LISTS_KEYS = Audit(Atomicity.LISTS_FIRST, "It copies the keys with no lock.", tuple(sorted(COPY_THEIR_KEYS)))
THROUGH_KEYS = (
    _CONCURRENT,
    Audit(Atomicity.FAILS_FAST, "It uses the map's iterator, with no lock.", tuple(sorted(FAIL_FAST))),
    _LISTS_KEYS,
)
# What a `for` loop does first.
KEYS_AT_ONCE = (
    _CONCURRENT,
    Audit(Atomicity.ATOMIC, "It copies the keys under the monitor.", (Guard.SYNCHRONIZED,)),
    replace(_LISTS_KEYS, guards=(Guard.UNSYNCHRONIZED, *_LISTS_KEYS.guards)),
)

BY_POSITION = (Audit(Atomicity.ITEM_BY_ITEM, "It reads the size, and then each position.", (*_ARRAYS, Guard.GRID)),)
BY_CELL = (Audit(Atomicity.ITEM_BY_ITEM, "It counts the rows, and then reads each cell.", (Guard.QUERY,)),)
ROW_BY_ROW = (Audit(Atomicity.ITEM_BY_ITEM, "It copies a row cell by cell.", (Guard.QUERY,)),)
FOR_EACH_ITEM = (
    Audit(
        Atomicity.SEVERAL_STEPS,
        "It asks whether there is another item and then fetches it, which throws if that has gone.",
        (*_ARRAYS, Guard.GRID),
        simplified="Lucee can also throw an IndexOutOfBoundsException.",
    ),
)
POSITIONS_FIRST = (
    Audit(Atomicity.LISTS_FIRST, "It lists the filled positions with an iterator, and no lock.", _ARRAYS),
    *BY_POSITION,
)
COMPARES = (*THROUGH_KEYS, *POSITIONS_FIRST)
COPIES = (*THROUGH_KEYS, _ON_A_GRID, POSITIONS_FIRST[0], *BY_CELL)
COPIES_THE_OUTERMOST = tuple(replace(each, only_outermost=True) for each in (*THROUGH_KEYS, *BY_POSITION))
SHOWS = (*THROUGH_KEYS, *BY_POSITION, *BY_CELL)
SERIALISES = (
    *THROUGH_KEYS,
    Audit(Atomicity.FAILS_FAST, "It uses the list's iterator, with no lock.", _ARRAYS),
    *BY_POSITION,
    *BY_CELL,
)
