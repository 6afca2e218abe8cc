"""Numbers and money as text and from text, in the request's locale or a given one."""

from __future__ import annotations

import re
from collections.abc import Sequence

from cfkernel.library.checks import aliases
from cfkernel.library.numbers._number_masks import masked_text, money_text, whole_text
from cfkernel.library.registry import builtin
from cfkernel.library.text._regions import chosen_locale
from cfkernel.machine.threads import Thread
from cfkernel.values.casts import to_string
from cfkernel.values.containers import Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Steps
from cfkernel.values.locales import Locale, lucee_name

# No-break spaces are not among them: some locales put those between thousands.
_SPACES_AND_PLUS = re.compile(r"[^\S\xa0\u2007\u202f]|\+")


@builtin("lsNumberFormat", reads=Reads.TEXT)
def ls_number_format(thread: Thread, number: Value, mask: str | None = None, locale: str | None = None) -> Steps:
    """Writes a number as `numberFormat` does, with a locale's marks for thousands and decimals."""
    place = yield from chosen_locale(thread, locale)
    return whole_text(number, place) if mask is None else masked_text(number, mask, place, "lsnumberFormat")


@builtin("lsCurrencyFormat", reads=Reads.TEXT, also=["lsEuroCurrencyFormat"], aliases=aliases(number="currency_number"))
def ls_currency_format(
    thread: Thread, number: Value, type_: str = "local", locale: str | None = None, use_brackets: bool = True
) -> Steps:
    """Writes a number as a locale's money: with its sign ("local"), its code ("international") or neither ("none")."""
    place = yield from chosen_locale(thread, locale)
    return money_text(number, type_, place, use_brackets)


def _read_start(text: str, marks: Sequence[str], affixes: Sequence[str], whole: bool) -> float | None:
    """The number that the text starts with or, with `whole`, is. Thousands marks may stand anywhere among digits."""
    group, point = map(re.escape, marks)
    number = rf"((?:{group}*+[0-9])*+)(?:{group}*+{point}([0-9]*+))?(E-?[0-9]+)?"
    for sign, start, end in (("-", *affixes[2:]), ("", *affixes[:2])):
        found = (re.fullmatch if whole else re.match)(re.escape(start) + number + re.escape(end), text)
        if found and (found[1] or found[2]):
            return float(f"{sign}0{found[1].replace(marks[0], '')}.{found[2] or 0}{found[3] or ''}")
    return None


def _read_number(text: str, locale: Locale, whole: bool) -> float | None:
    return _read_start(locale.plain_digits(text), locale.marks, ("", "", locale.minus, ""), whole)


def _read_money(text: str, locale: Locale, whole: bool) -> float | None:
    if locale.currency == "XXX":
        return None
    amount = _read_start(locale.plain_digits(text.strip()), locale.money_marks, locale.money_affixes, whole)
    bare = text.strip().replace(locale.currency_symbol, "").replace(locale.currency, "")
    return _read_number(bare, locale, whole) if amount is None else amount


@builtin("lsParseNumber", aliases=aliases(number="string"))
def ls_parse_number(thread: Thread, number: str, locale: str | None = None) -> Steps:
    """Reads a number that is written with a locale's marks."""
    place = yield from chosen_locale(thread, locale)
    text = _SPACES_AND_PLUS.sub("", number)
    if (value := _read_number(text, place, whole=True)) is None:
        raise CfmlError(f"can't parse String [{text}] against locale [{lucee_name(place.tag)}] to a number")
    return value


@builtin("lsIsNumeric", aliases=aliases(number="string"))
def ls_is_numeric(thread: Thread, number: str, locale: str | None = None) -> Steps:
    """Tells whether text is a number that is written with a locale's marks."""
    place = yield from chosen_locale(thread, locale)
    return _read_number(_SPACES_AND_PLUS.sub("", number), place, whole=True) is not None


@builtin("lsParseCurrency", aliases=aliases(string="currency number"))
def ls_parse_currency(thread: Thread, string: str, locale: str | None = None) -> Steps:
    """Reads the amount of a locale's money that text starts with, and gives it as text."""
    place = yield from chosen_locale(thread, locale)
    if (amount := _read_money(string, place, whole=False)) is None:
        raise CfmlError(f"Unparseable value [{string.strip()}] for currency {place.tag}")
    return to_string(amount)


@builtin("lsParseEuroCurrency", aliases=aliases(number="string currency_number currency"))
def ls_parse_euro_currency(thread: Thread, number: str, locale: str | None = None) -> Steps:
    """An older name for `lsParseCurrency`."""
    return (yield from ls_parse_currency(thread, number, locale))


@builtin("lsIsCurrency", aliases=aliases(number="string currency_number currency"))
def ls_is_currency(thread: Thread, number: str, locale: str | None = None) -> Steps:
    """Tells whether text is an amount of a locale's money. If a locale is given, text may follow the amount."""
    place = yield from chosen_locale(thread, locale)
    return _read_money(number, place, whole=locale is None) is not None
