"""The ways in which Lucee guards a container against threads. docs/atomic.md says which container has which."""

from __future__ import annotations

from enum import StrEnum


# verbatim: each value is its name in the docs.
class Guard(StrEnum):
    # Each get, set, add and removal takes the array's monitor.
    ARRAY = "array"
    UNSYNCHRONIZED_ARRAY = "unsynchronized array"
    # It holds its monitor for a whole call, even one that makes it grow.
    GRID = "grid"
    # Its iterators carry on whatever changes.
    CONCURRENT = "concurrent struct"
    # Each get, put and removal takes the struct's monitor. Its iterators fail once its keys change.
    SYNCHRONIZED = "synchronized struct"
    UNSYNCHRONIZED = "unsynchronized struct"
    # These two go through a copy of their keys, and it is the copying that can fail. Only the first has a lock.
    WRAPPED = "wrapped struct"
    THIS = "`this`"
    QUERY = "query"
    JAVA = "Java object"


# Two changes of size at once can undo each other.
UNLOCKED = frozenset((Guard.UNSYNCHRONIZED_ARRAY, Guard.UNSYNCHRONIZED, Guard.THIS))
# A loop over their entries fails if its body adds or removes a key.
FAIL_FAST = frozenset((Guard.SYNCHRONIZED, Guard.UNSYNCHRONIZED))
COPY_THEIR_KEYS = frozenset((Guard.WRAPPED, Guard.THIS))
