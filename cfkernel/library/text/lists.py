"""Lists: strings of items between delimiters. Each character of `delimiters` is one, and empty items do not count."""

from __future__ import annotations

import re
from itertools import islice

from cfkernel.library.checks import aliases, check_size, invalid_argument, joined
from cfkernel.library.collections.arrays import mean
from cfkernel.library.registry import builtin
from cfkernel.messages import Words
from cfkernel.values.casts import parse_number
from cfkernel.values.containers import Array
from cfkernel.values.errors import CfmlError
from cfkernel.values.text import BLANKS, units

DELIMITER = aliases(delimiters="delimiter")


def fields(text: str, delimiters: str, keep_empty: bool = False, whole: bool = False) -> list[str]:
    """The text between delimiters. With `whole`, `delimiters` is one delimiter of several characters."""
    if not delimiters:
        items = [text]
    elif whole or len(delimiters) == 1:
        items = text.split(delimiters)
    else:
        items = re.split(f"[{re.escape(delimiters)}]", text)
    return items if keep_empty else [item for item in items if item]


def split(text: str, delimiters: str, keep_empty: bool = False, whole: bool = False) -> list[str]:
    """The items of a list, as `listToArray` sees them: none in an empty text, and with no delimiter its characters."""
    if not text:
        return []
    if delimiters:
        return fields(text, delimiters, keep_empty, whole)
    check_size(len(text))
    return ["", *units(text), ""] if keep_empty else list(units(text))


def _spans(text: str, delimiters: str, keep_empty: bool) -> list[tuple[int, int]]:
    """Where each item starts and ends, for edits that leave the other delimiters as they were."""
    spans, start = [], 0
    for item in fields(text, delimiters, keep_empty=True):
        if item or keep_empty:
            spans.append((start, start + len(item)))
        start += len(item) + 1
    return spans


@builtin("listLen", "string.listLen", aliases=DELIMITER)
def list_len(list_: str, delimiters: str = ",", include_empty_fields: bool = False) -> float:
    """Counts the items of a list."""
    return float(len(fields(list_, delimiters, include_empty_fields)))


@builtin("listToArray", "string.listToArray", aliases=DELIMITER, shown_as=("delimiter",))
def list_to_array(
    list_: str, delimiters: str = ",", include_empty_fields: bool = False, multi_character_delimiter: bool = False
) -> Array:
    """Gives the items of a list as an array; an empty delimiter gives its characters."""
    if not list_ and include_empty_fields:
        return Array([""])
    items = split(list_, delimiters, include_empty_fields, multi_character_delimiter)
    check_size(len(items))
    return Array(items)


def _leading(text: str, delimiters: str, keep_empty: bool, count: int) -> tuple[str, str]:
    """The first `count` items with the delimiters between them, and the rest. A run of delimiters keeps its last."""
    delimiters = delimiters or ","
    text = text if keep_empty else text.lstrip(delimiters)
    pieces, end = [], 0
    for cut in islice(re.finditer(f"[{re.escape(delimiters)}]{'' if keep_empty else '+'}", text), count):
        pieces += [text[end : cut.start()], cut[0][-1]]
        end = cut.end()
    return ("".join(pieces[:-1]), text[end:]) if len(pieces) == 2 * count else ("".join(pieces) + text[end:], "")


@builtin("listFirst", "string.listFirst", aliases=DELIMITER)
def list_first(list_: str, delimiters: str = ",", include_empty_fields: bool = False, count: int = 1) -> str:
    """Gives the first item of a list, or the first `count` items."""
    if count < 1:
        raise invalid_argument("ListFirst", 4, "count", "Argument count must be a positive value greater than 0")
    return _leading(list_, delimiters, include_empty_fields, count)[0]


@builtin("listLast", "string.listLast", aliases=DELIMITER)
def list_last(list_: str, delimiters: str = ",", include_empty_fields: bool = False, count: int = 1) -> str:
    """Gives the last item of a list, or the last `count` items."""
    return _leading(list_[::-1], delimiters, include_empty_fields, count)[0][::-1] if count > 0 else ""


@builtin("listRest", "string.listRest", aliases=DELIMITER)
def list_rest(list_: str, delimiters: str = ",", include_empty_fields: bool = False, offset: int = 1) -> str:
    """Gives a list without its first item, or its first `offset` items."""
    if offset < 1:
        raise invalid_argument("ListRest", 4, "offset", "Argument offset must be a positive value greater than 0")
    return _leading(list_, delimiters, include_empty_fields, offset)[1]


@builtin("listGetAt", "string.listGetAt", aliases=DELIMITER)
def list_get_at(list_: str, position: int, delimiters: str = ",", include_empty_fields: bool = False) -> str:
    """Gives the item at a position."""
    items = fields(list_, delimiters, include_empty_fields) if list_ else []
    if not 1 <= position <= len(items):
        raise invalid_argument("listGetAt", 2, "posNumber", f"invalid string list index [{position}]")
    return items[position - 1]


@builtin("listIndexExists", "string.listIndexExists")
def list_index_exists(list_: str, index: int, delimiter: str = ",", include_empty_fields: bool = False) -> bool:
    """Tells whether a list has an item at a position."""
    return 1 <= index <= len(split(list_, delimiter, include_empty_fields))


def _bad_index(position: int, count: int) -> str:
    return f"invalid string list index [{position}]" + (f", indexes go from 1 to {count}" if position > 0 else "")


@builtin("listSetAt", "string.listSetAt", aliases=DELIMITER)
def list_set_at(
    list_: str, position: int, value: str, delimiters: str = ",", include_empty_fields: bool = False
) -> str:
    """Gives a list with the item at a position replaced."""
    if not list_:
        raise invalid_argument("listSetAt", 1, "list", "can't be empty")
    if not delimiters and position > 0:
        raise CfmlError(Words("failure.list.delimiter"), "java.lang.ClassCastException")
    items = split(list_, delimiters, keep_empty=True)
    counted = [at for at, item in enumerate(items) if item or include_empty_fields]
    if not 1 <= position <= len(counted):
        raise invalid_argument("listSetAt", 2, "position", _bad_index(position, len(counted)))
    items[counted[position - 1]] = value
    return joined(items, delimiters)


@builtin("listInsertAt", "string.listInsertAt", aliases=DELIMITER)
def list_insert_at(
    list_: str, position: int, value: str, delimiters: str = ",", include_empty_fields: bool = False
) -> str:
    """Gives a list with a new item before the one at a position."""
    if not delimiters:
        raise invalid_argument("listInsertAt", 4, "delimiter", "invalid delimiter value, can't be an empty string")
    spans = _spans(list_, delimiters, include_empty_fields) or [(len(list_), len(list_))]
    if not 1 <= position <= len(spans):
        raise CfmlError(_bad_index(position, len(spans)))
    start = spans[position - 1][0]
    return joined((list_[:start], value, delimiters[0], list_[start:]))


@builtin("listDeleteAt", "string.listDeleteAt", aliases=DELIMITER)
def list_delete_at(list_: str, position: int, delimiters: str = ",", include_empty_fields: bool = False) -> str:
    """Gives a list without the item at a position."""
    if position < 1:
        raise invalid_argument("ListDeleteAt", 2, "index", "index must be greater than 0")
    spans = _spans(list_, delimiters, include_empty_fields) or [(0, 0)]
    if position == len(spans) + 1 and 0 < spans[-1][1] < len(list_):
        return list_.rstrip(delimiters)
    if position > len(spans):
        raise invalid_argument("ListDeleteAt", 2, "index", f"index must be an integer between 1 and {len(spans)}")
    start, end = spans[position - 1]
    if start == end:
        return list_.rstrip(delimiters)
    rest = list_[end:].lstrip(delimiters)
    return list_[:start] + rest if rest else list_[:start].rstrip(delimiters)


def _concatenated(first: str, second: str, delimiter: str, keep_empty: bool) -> str:
    parts = (first, second) if keep_empty else (delimiter.join(split(part, delimiter)) for part in (first, second))
    return joined(parts, delimiter)


@builtin("listAppend", "string.listAppend", aliases=DELIMITER)
def list_append(list_: str, value: str, delimiters: str = ",", include_empty_fields: bool = True) -> str:
    """Gives a list with one more item at its end."""
    if not delimiters:
        return list_
    return _concatenated(list_, value, delimiters[0], include_empty_fields) if list_ else value


@builtin("listPrepend", "string.listPrepend", aliases=DELIMITER)
def list_prepend(list_: str, value: str, delimiters: str = ",", include_empty_fields: bool = True) -> str:
    """Gives a list with one more item at its start."""
    return _concatenated(value, list_, delimiters[0], include_empty_fields) if list_ and delimiters else value


def _searched(text: str, delimiters: str, keep_empty: bool) -> list[str]:
    return split(text, delimiters, keep_empty=True) if keep_empty else fields(text, delimiters)


@builtin("listFind", "string.listFind", aliases=DELIMITER)
def list_find(list_: str, value: str, delimiters: str = ",", include_empty_fields: bool = False) -> float:
    """Gives the position of the first item that equals `value`, or 0; case matters."""
    items = _searched(list_, delimiters, include_empty_fields)
    return items.index(value) + 1.0 if value in items else 0.0


@builtin("listFindNoCase", "string.listFindNoCase", aliases=DELIMITER)
def list_find_no_case(list_: str, value: str, delimiters: str = ",", include_empty_fields: bool = False) -> float:
    """Gives the position of the first item that equals `value` in any case, or 0."""
    items, wanted = _searched(list_, delimiters, include_empty_fields), value.lower()
    return next((at + 1.0 for at, item in enumerate(items) if item.lower() == wanted), 0.0)


@builtin("listContains", "string.listContains", aliases=DELIMITER)
def list_contains(
    list_: str,
    substring: str,
    delimiters: str = ",",
    include_empty_fields: bool = False,
    multi_character_delimiter: bool = False,
) -> float:
    """Gives the position of the first item that has `substring` in it, or 0; case matters."""
    items = split(list_, delimiters, include_empty_fields, multi_character_delimiter)
    return next((at + 1.0 for at, item in enumerate(items) if substring and substring in item), 0.0)


@builtin("listContainsNoCase", "string.listContainsNoCase", aliases=DELIMITER)
def list_contains_no_case(
    list_: str,
    substring: str,
    delimiters: str = ",",
    include_empty_fields: bool = False,
    multi_character_delimiter: bool = False,
) -> float:
    """Gives the position of the first item that has `substring` in it in any case, or 0."""
    items, wanted = split(list_, delimiters, include_empty_fields, multi_character_delimiter), substring.lower()
    return next((at + 1.0 for at, item in enumerate(items) if wanted and wanted in item.lower()), 0.0)


@builtin("listValueCount", "string.listValueCount", aliases=DELIMITER, shown_as=("delimiter",))
def list_value_count(list_: str, value: str, delimiters: str = ",", include_empty_fields: bool = False) -> float:
    """Counts the items that equal `value`; case matters."""
    return float(split(list_, delimiters, include_empty_fields).count(value))


@builtin("listValueCountNoCase", "string.listValueCountNoCase", aliases=DELIMITER, shown_as=("delimiter",))
def list_value_count_no_case(
    list_: str, value: str, delimiters: str = ",", include_empty_fields: bool = False
) -> float:
    """Counts the items that equal `value` in any case."""
    return float([item.lower() for item in split(list_, delimiters, include_empty_fields)].count(value.lower()))


@builtin(
    "listChangeDelims",
    "string.listChangeDelims",
    "string.changeDelims",
    aliases=DELIMITER | aliases(newDelimiter="new_delimiter"),
    shown_as=("new_delimiter",),
)
def list_change_delimiters(
    list_: str,
    new_delimiter: str,
    delimiters: str = ",",
    include_empty_fields: bool = False,
    multi_character_delimiter: bool = False,
) -> str:
    """Gives a list with another delimiter between its items."""
    return joined(split(list_, delimiters, include_empty_fields, multi_character_delimiter), new_delimiter)


@builtin("listRemoveDuplicates", "string.listRemoveDuplicates", aliases=DELIMITER)
def list_remove_duplicates(list_: str, delimiters: str = ",", ignore_case: bool = False) -> str:
    """Gives a list with only the first of each item."""
    firsts: dict[str, str] = {}
    for item in split(list_, delimiters):
        firsts.setdefault(item.lower() if ignore_case else item, item)
    return joined(firsts.values(), delimiters)


@builtin("listGetDuplicates", "string.listGetDuplicates", aliases=DELIMITER)
def list_get_duplicates(
    list_: str, delimiters: str = ",", ignore_case: bool = False, include_empty_fields: bool = False
) -> str:
    """Gives a list of the items that come more than once, in the order of their second coming."""
    seen: set[str] = set()
    seconds: dict[str, str] = {}
    for item in split(list_, delimiters, include_empty_fields):
        if (key := item.lower() if ignore_case else item) in seen:
            seconds.setdefault(key, item)
        seen.add(key)
    return joined(seconds.values(), delimiters)


@builtin("listQualify", "string.listQualify", aliases=DELIMITER, in_sql="items")
def list_qualify(
    list_: str, qualifier: str, delimiters: str = ",", elements: str = "all", include_empty_fields: bool = False
) -> str:
    """Puts `qualifier` on both sides of each item; with `elements` "char", not round numbers."""
    skip_numbers = elements.lower() == "char"
    items = (split(list_, delimiters, include_empty_fields) or [""]) if list_ else []
    marked = (
        item if skip_numbers and parse_number(item) is not None else qualifier + item + qualifier for item in items
    )
    return joined(marked, delimiters)


@builtin("listCompact", "string.listCompact", also=["listTrim"], aliases=DELIMITER)
def list_compact(list_: str, delimiters: str = ",", multi_character_delimiter: bool = False) -> str:
    """Removes the empty items at both ends of a list."""
    if not multi_character_delimiter:
        return list_.strip(delimiters)
    items = split(list_, delimiters, keep_empty=True, whole=True)
    filled = [at for at, item in enumerate(items) if item]
    return delimiters.join(items[filled[0] : filled[-1] + 1]) if filled else ""


@builtin("listItemTrim", "string.listItemTrim", aliases=DELIMITER)
def list_item_trim(list_: str, delimiters: str = ",", include_empty_fields: bool = False) -> str:
    """Removes the white space round each item."""
    return joined((item.strip(BLANKS) for item in split(list_, delimiters, include_empty_fields)), delimiters)


@builtin("listAvg", "string.listAvg", aliases=DELIMITER)
def list_average(list_: str, delimiters: str = ",", multi_character_delimiter: bool = False) -> float:
    """Gives the mean of a list of numbers, or 0 for an empty list."""
    return mean(Array(split(list_, delimiters, whole=multi_character_delimiter)))
