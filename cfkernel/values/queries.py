"""In-memory queries: named columns of equal length."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from cfkernel.values.containers import Array, Struct, Value, share
from cfkernel.values.errors import CfmlError, did_you_mean
from cfkernel.values.guards import Guard
from cfkernel.values.opaque import Opaque

# A column's key is in upper case, so none can be one of these.
COUNT, _TYPES = "recordCount", "types"


def database_error(message: str, hint: str = "") -> CfmlError:
    """Lucee gives a query's errors this type, though no database is near."""
    return CfmlError(message, "database", hint=hint)


def or_empty(cell: Value) -> Value:
    """A cell that holds null reads as an empty string."""
    return "" if cell is None else cell


class Query(Opaque):
    """Each column is an array in `data`, so a cell is shared, searched and raced for just as an array's item is.

    The current row is not here: each thread has its own.
    """

    __slots__ = ()

    title = "query"
    copied = True
    passes_for_object = False
    fits, may_fit = ("query",), ()

    def __init__(self, columns: Iterable[tuple[str, list[Value]]] = (), count: int = 0) -> None:
        super().__init__()
        self.data = {COUNT: count, _TYPES: ()}
        for name, cells in columns:
            if name.upper() in self.data:
                raise database_error(f"invalid parameter for query, ambiguous/duplicate column name [{name}]")
            self.add_column(name, cells)

    @property
    def guard(self) -> Guard:
        return Guard.QUERY

    @property
    def count(self) -> int:
        count: int = self.data[COUNT]
        return count

    def columns(self) -> list[tuple[str, Array]]:
        """Each with its name as it was spelled."""
        return [(self.spellings.get(key, key), each) for key, each in self.data.items() if type(each) is Array]

    def names(self) -> list[str]:
        return [name for name, _ in self.columns()]

    def find(self, name: str) -> Array | None:
        return self.data.get(name.upper())

    def column(self, name: str, complaint: str = "") -> Array:
        if (found := self.find(name)) is not None:
            return found
        complaint = complaint or f"not found in query, Columns are [{', '.join(self.names()).upper()}]"
        raise database_error(f"Column [{name}] {complaint}", did_you_mean(name, self.names()))

    def declared_type(self, name: str) -> str | None:
        types: dict[str, str] = dict(self.data[_TYPES])
        return types.get(name.upper())

    def declare(self, name: str, sql_type: str | None) -> None:
        others = tuple(pair for pair in self.data[_TYPES] if pair[0] != name.upper())
        self.data[_TYPES] = others if sql_type is None else (*others, (name.upper(), sql_type))

    def add_column(self, name: str, cells: list[Value]) -> None:
        """A longer column lengthens the query."""
        column = Array(cells)
        Struct.set(self, name, column)
        self.resize(max(self.count, len(cells)))
        if self.shared:
            share(column)

    def rename(self, old: str, new: str) -> None:
        """The column keeps its place and its type."""
        sql_type = self.declared_type(old)
        self.declare(old, None)
        self.declare(new, sql_type)
        self.spellings.pop(old.upper(), None)
        self.spellings[new.upper()] = new
        self.data = {new.upper() if key == old.upper() else key: value for key, value in self.data.items()}

    def resize(self, count: int) -> None:
        self.data[COUNT] = count
        for column in self.data.values():
            if type(column) is Array:
                column.items[count:] = ()
                column.items += [None] * (count - len(column.items))

    def row(self, number: int, *, ordered: bool = True) -> Struct:
        """A copy. Past either end, every value is empty."""
        inside = 1 <= number <= self.count
        pairs = ((name, or_empty(column.items[number - 1]) if inside else "") for name, column in self.columns())
        return Struct(pairs, ordered=ordered)

    def rows(self) -> list[Struct]:
        return [self.row(number) for number in range(1, self.count + 1)]

    def select(self, numbers: Iterable[int]) -> Query:
        """A new query of these rows. As on Lucee, it forgets the declared types."""
        places = [number - 1 for number in numbers]
        return Query(((name, [each.items[at] for at in places]) for name, each in self.columns()), len(places))

    def on_show(self) -> dict[str, Value]:
        return {key: value for key, value in self.data.items() if key != _TYPES}

    def items(self) -> list[tuple[str, Value]]:
        return list(self.columns())

    def keys(self) -> list[str]:
        return self.names()

    def size(self) -> int:
        """What `len` gives."""
        return self.count


@dataclass(frozen=True, slots=True)
class Column:
    """The `q.name` of `q.name[2]` or `valueList(q.name)`. No variable ever holds one."""

    query: Query
    name: str
    cells: Array
