"""`cfquery`, `cfqueryparam` and `queryExecute`."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from cfkernel.library.database import _parameters as parameters
from cfkernel.library.database import _results as results
from cfkernel.library.database._parameters import Entries, Item
from cfkernel.library.dispatch import open_tag
from cfkernel.library.http.credentials import remember
from cfkernel.library.registry import TAGS, builtin, tag
from cfkernel.machine.coroutines import MS, SECOND
from cfkernel.machine.threads import Thread
from cfkernel.messages import Caveat, Words, say
from cfkernel.runtime.access import bind
from cfkernel.runtime.caching import cached_query
from cfkernel.runtime.looks import look
from cfkernel.runtime.paths import write_path
from cfkernel.runtime.settings import setting
from cfkernel.server.database.commands import Command
from cfkernel.server.database.connection import block_of, execute
from cfkernel.values.casts import is_simple, to_int, to_number, to_string
from cfkernel.values.containers import Array, Struct, Value
from cfkernel.values.dates import MS_PER_DAY, TimeSpan
from cfkernel.values.effects import Effect, Reads
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.functions import Frame, Steps
from cfkernel.values.queries import Query, database_error

RETURN_TYPES = ("query", "array", "struct")
_NO_SQL = "The required sql string is not defined in the body of the query tag, and not in a sql attribute"
_NO_VALUE = "Attribute [value] from tag [queryparam] is required when attribute [null] is false"
_COLUMN_KEY = dict.fromkeys(("keyColumn", "columnName", "column"), "columnKey")
_OTHER_DATABASES = {
    **dict.fromkeys(("mssql", "sqlserver", "jtds"), "SQL Server"),
    **{name.lower(): name for name in ("MySQL", "MariaDB", "Oracle", "DB2", "H2", "HSQLDB", "SQLite")},
}
_DRIVER = re.compile(rf"(?:jdbc:|(?:\w+\.)*)({'|'.join(_OTHER_DATABASES)})", re.IGNORECASE)


@dataclass(slots=True, eq=False)
class Draft:
    """A query whose body is being written. `entries` come from `params`, and `items` from `cfqueryparam`."""

    name: str
    result: str
    sql: str
    datasource: str
    is_of_queries: bool
    return_type: str
    column_key: str
    max_rows: int
    timeout: int | None
    cached_within: Value
    entries: Entries | None
    items: list[Item] = field(default_factory=list)


def _text_of(draft: Draft, body: str) -> tuple[str, list[Item]]:
    body, given = body.strip(), draft.sql.strip()
    if not (body or given):
        raise database_error(_NO_SQL)
    if body and given and body != given:
        both = "Defining SQL in the body and as an attribute at the same time is not permitted"
        raise database_error(f"{both} [{body},{draft.sql}]")
    if draft.entries is None:
        return body or given, draft.items
    if draft.items:
        raise database_error("You cannot use the attribute [params] and sub tags queryparam at the same time")
    return parameters.placed(body or given, draft.entries)


def _ask_the_database(thread: Thread, draft: Draft, sql: str, items: list[Item]) -> Steps:
    """Gives the rows, the generated keys and the number of changes, as an array that a cache can keep."""
    params, shown, block = tuple(item.param for item in items), parameters.filled_in(sql, items), block_of(thread)
    parameters.check_count(sql, items)
    if block is not None:
        block.datasource, block.is_open = draft.datasource, True
    isolation, return_keys = None if block is None else block.isolation, bool(draft.result)
    command = Command("statement", parameters.unescaped(sql), shown, params, isolation, return_keys, draft.timeout)
    answer = yield from execute(thread, command)
    if answer.failure is not None:
        raise results.error_for(answer.failure, draft.datasource, shown, had_params=bool(items))
    rows, keys, changed = results.sorted_out(answer.results, command.return_keys)
    return Array([results.query_of(rows, draft.max_rows), results.query_of(keys), float(changed)])


def _ask_queries(thread: Thread, frame: Frame, draft: Draft, sql: str, items: list[Item]) -> Steps:
    # It imports sqlglot, which is slow.
    from cfkernel.library.query._of_queries import query_of_queries

    rows = yield from query_of_queries(thread, frame, sql, items, draft.max_rows)
    return Array([rows, Query(), 0.0])


def _note_time(thread: Thread, frame: Frame) -> None:
    """Lucee's own `cfquery`. A statement takes no virtual time, so an earlier one's struct can stay."""
    scope = frame.local or frame.variables
    before = scope.data.get("CFQUERY")
    is_ours = type(before) is Struct and "EXECUTIONTIME" in before.data
    bind(thread, scope, "cfquery", before if is_ours else Struct([("executionTime", 0.0)]))


def _run(thread: Thread, frame: Frame, draft: Draft, body: str, *, sets_name: bool) -> Steps:
    site = thread.site
    sql, items = _text_of(draft, body)
    asking = (
        _ask_queries(thread, frame, draft, sql, items)
        if draft.is_of_queries
        else _ask_the_database(thread, draft, sql, items)
    )
    cached = False
    if draft.cached_within in (None, ""):
        reply = yield from asking
    else:
        key = repr((draft.datasource.upper(), draft.max_rows, draft.return_type, [item.param for item in items]))
        reply, cached = yield from cached_query(thread, draft.cached_within, sql, key, asking)
    rows, keys, changed = reply.items
    value = results.in_form(rows, draft.return_type, draft.column_key)
    summary = results.summary_of(rows, keys, changed, sql, items, cached) if draft.result else None
    if summary is None:
        _note_time(thread, frame)
    if sets_name and draft.name and rows.names():
        yield from write_path(thread, frame, draft.name, value)
    if summary is not None:
        thread.site = site
        yield from write_path(thread, frame, draft.result, summary)
    return value


def _close(thread: Thread) -> str:
    thread.open_tags.pop()
    return "".join(thread.captures.pop())


def _leave(thread: Thread, frame: Frame, draft: Draft, completed: bool) -> Steps:
    body = _close(thread)
    if completed:
        yield from _run(thread, frame, draft, body, sets_name=True)


def _timeout(given: Value) -> int | None:
    """The driver counts whole seconds."""
    seconds = to_number(given) * MS_PER_DAY * MS / SECOND if isinstance(given, TimeSpan) else to_int(given)
    if seconds < 0:
        raise CfmlError(f"Invalid value [{to_string(given)}] for attribute [timeout]", "application")
    return int(seconds + 1e-6) * SECOND or None


def _datasource(thread: Thread, given: Value) -> str:
    given = setting(thread, "datasource") or setting(thread, "defaultDatasource") if given in (None, "") else given
    name = to_string(given) if is_simple(given) else ""
    defined = setting(thread, "datasources")
    definition = defined.get(name) if name and isinstance(defined, Struct) else given
    for key in ("type", "class", "connectionString", "url", "driver") if isinstance(definition, Struct) else ():
        text = definition.get(key)
        if isinstance(text, str) and (found := _DRIVER.match(text)):
            thread.job.notify(Caveat(say("notice.other-database", product=_OTHER_DATABASES[found[1].lower()])))
            break
    return name


@tag(
    "query",
    {"returnType": RETURN_TYPES, "dbtype": ("query",)},
    leave=_leave,
    assigns=("name", "result"),
    aliases={"variable": "name", **_COLUMN_KEY},
    reads=(Reads.DEEP, Reads.ITEMS, Reads.TEXT, Reads.TEXT),
)
def query_tag(
    thread: Thread,
    name: str = "",
    params: Value = None,
    datasource: Value = None,
    timeout: Value = 0.0,
    cached_within: Value = None,
    result: str = "",
    return_type: str = "query",
    column_key: str = "",
    max_rows: int = -1,
    dbtype: str = "",
    sql: str = "",
    username: str = "",
    password: str = "",
    block_factor: int = 1,
    debug: bool = True,
) -> Draft:
    """Runs its body as SQL, and puts the rows in `name`. Every datasource reaches the one database."""
    if (kind := return_type.strip().lower().replace("array_of_entity", "array")) not in RETURN_TYPES:
        raise CfmlError("Attribute [returntype] of tag [query] has an invalid value", "application")
    if (engine := dbtype.strip().lower()) in ("orm", "hql"):
        raise Refusal(Words("refusal.lucee-has", what=Words("feature.dbtype", type=engine)))
    if password and thread.job.http is not None:
        remember(thread.job.http.secrets, [password])
    entries = None if params is None else parameters.entries_of(params)
    source, limit = _datasource(thread, datasource), _timeout(timeout)
    draft = Draft(
        name, result, sql, source, engine == "query", kind, column_key, max_rows, limit, cached_within, entries
    )
    thread.open_tags.append(draft)
    thread.captures.append([])
    return draft


@tag("queryparam", reads=Reads.DEEP, aliases={"sqlType": "cfsqltype"}, assigns=())
def query_param(
    thread: Thread,
    value: Value = None,
    cfsqltype: str = "char",
    null: bool = False,
    list_: bool | None = None,
    separator: str = ",",
    max_length: int = -1,
    scale: int = 0,
) -> None:
    """Stands for a value in the SQL of its `cfquery`. With no `cfsqltype`, the value is sent as text."""
    type = parameters.type_named(cfsqltype)
    draft = next((each for each in reversed(thread.open_tags) if isinstance(each, Draft)), None)
    if draft is None:
        hint = say("hint.db.queryparam")
        raise CfmlError("Wrong Context, tag QueryParam must be inside a Query tag", "application", hint=hint)
    if value is None and not null:
        raise CfmlError(_NO_VALUE, "application")
    is_list = None if list_ is None else list_ and value != ""
    items = parameters.items_of(None if null else value, type, is_list, separator, max_length)
    draft.items += items
    thread.write(",".join("?" * len(items)))


@builtin(
    "queryExecute",
    reads=(Reads.DEEP, Reads.DEEP),
    aliases={"param": "params", "option": "options", "queryOptions": "options", "queryName": "name"},
)
def query_execute(
    thread: Thread,
    frame: Frame,
    effect: Effect,
    sql: str,
    params: Value = None,
    options: Struct | None = None,
    name: str = "",
) -> Steps:
    """Runs SQL, and gives its rows. `params` fill its `?` or `:name`, and `options` are the attributes of `cfquery`."""
    site, entry = thread.site, TAGS["query"].builtin
    assert entry is not None
    yield from look(thread, site, [(options, effect.reading(Reads.ITEMS))])
    attributes = Struct([*(options.items() if options else ()), ("params", params)])
    draft = yield from open_tag(thread, frame, entry, attributes)
    _close(thread)
    thread.site = site
    return (yield from _run(thread, frame, draft, sql, sets_name=False))
