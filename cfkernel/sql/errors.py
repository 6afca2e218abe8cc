"""PostgreSQL's errors, which a program can catch, and our refusals, which it cannot."""

from __future__ import annotations

from typing import NamedTuple

from cfkernel.messages import Words

NO_OPERATOR = "No operator matches the given name and argument types. You might need to add explicit type casts."


class Failure(NamedTuple):
    state: str
    message: str
    detail: str = ""
    hint: str = ""
    # In the statement, counted from 1; or 0.
    position: int = 0

    @property
    def text(self) -> str:
        """As the JDBC driver words it."""
        notes = (("Detail", self.detail), ("Hint", self.hint), ("Position", self.position))
        return f"ERROR: {self.message}" + "".join(f"\n  {name}: {note}" for name, note in notes if note)


class SqlError(Exception):
    """Carries a failure to the end of the statement."""

    def __init__(self, state: str, message: str, detail: str = "", hint: str = "", position: int = 0) -> None:
        super().__init__(message)
        self.failure = Failure(state, message, detail, hint, position)


class Refused(Exception):  # noqa: N818
    """PostgreSQL would answer, and we cannot."""

    def __init__(self, words: Words) -> None:
        super().__init__(words)
        self.words = words


class Unsupported(Refused):
    """`feature` is a piece of SQL, so it reads the same in every language."""

    def __init__(self, feature: str, key: str = "sql.unsupported") -> None:
        self.feature = feature if len(feature) <= 80 else feature[:79] + "…"
        super().__init__(Words(key, feature=self.feature))


class OverLimit(Refused):
    def __init__(self, what: str, limit: int) -> None:
        super().__init__(Words(f"sql.limit.{what}", limit=f"{limit:,}"))
