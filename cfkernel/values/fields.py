"""Each kind of value and each part of the machine declares its fields once, as `__slots__ = {name: role}`.

Sharing, copies of the notebook's state and the search's key all follow from the roles. A field with no role can be
neither declared nor assigned.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple


class Role(NamedTuple):
    """`view` gives what counts of a field's value, where two different values can behave alike."""

    name: str
    view: Callable[[Any], Any] | None = None

    def seen_as(self, view: Callable[[Any], Any]) -> Role:
        return Role(self.name, view)


# The CFML values that a container holds, which steps read and write one by one.
CONTENTS = Role("contents")
# Another CFML value that it leads to. It is set once.
LINK = Role("link")
# Set once, so code may look at it with no step.
FIXED = Role("fixed")
# Whatever else its behaviour depends on. Any thread may see it.
STATE = Role("state")
# Of a thread: only its own steps depend on it, and nothing does once it has ended.
PRIVATE = Role("private")
# Of a thread: private until it ends, and then for all to see.
RESULT = Role("result")
# The search keys it apart, in a form of its own: times as differences, and a resource by its `state`.
APART = Role("apart")
# It belongs to the run, and is the same in every state of one search. A copy refers to the same thing.
GIVEN = Role("given")
# It follows from other fields, or only reports and limits read it. No outcome depends on it.
DERIVED = Role("derived")


class Declared:
    __slots__ = ()

    roles: ClassVar[dict[str, Role]]
    _chosen: ClassVar[dict[tuple[Role, ...], dict[str, Role]]]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.__dictoffset__:
            raise TypeError(f"{cls.__name__} must declare its fields in __slots__, and so must its bases")
        cls.roles, cls._chosen = {}, {}
        for base in reversed(cls.__mro__):
            slots = vars(base).get("__slots__") or {}
            if not (isinstance(slots, dict) and all(isinstance(role, Role) for role in slots.values())):
                raise TypeError(f"{base.__name__}.__slots__ must give each field one of the roles in values/fields.py")
            cls.roles |= slots

    @classmethod
    def fields_with(cls, *wanted: Role) -> dict[str, Role]:
        found = cls._chosen.get(wanted)
        if found is None:
            found = cls._chosen[wanted] = {name: role for name, role in cls.roles.items() if Role(role.name) in wanted}
        return found

    def views(self, *wanted: Role) -> list[Any]:
        """What counts of its fields in these roles."""
        fields = self._chosen.get(wanted) or self.fields_with(*wanted)
        return [view(getattr(self, name)) if view else getattr(self, name, None) for name, (_, view) in fields.items()]
