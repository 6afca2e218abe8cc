"""The types and forms of `isValid` and `cfparam`."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from urllib.parse import unquote

from cfkernel.library.checks import aliases, invalid_argument
from cfkernel.library.language import decisions
from cfkernel.library.registry import builtin
from cfkernel.library.text._patterns import cfml_pattern, matches_whole
from cfkernel.library.text.json import is_json
from cfkernel.library.text.strings import length_of
from cfkernel.machine.threads import Thread
from cfkernel.values import casts
from cfkernel.values.containers import Value
from cfkernel.values.declared_types import fits
from cfkernel.values.effects import Reads
from cfkernel.values.errors import OUT_OF_STRING_BOUNDS, CfmlError
from cfkernel.values.text import units

_Check = Callable[[Value], bool]


def _text(value: Value) -> str:
    """What has no text matches no form."""
    return casts.to_string(value).strip() if fits(value, "string") else ""


def _written_as(pattern: str) -> _Check:
    return lambda value: re.fullmatch(pattern, _text(value), re.ASCII) is not None


def _of_type(name: str) -> _Check:
    return lambda value: fits(value, name)


def _number(value: Value) -> float:
    """Not a number, where it cannot be cast to one."""
    return casts.to_number(value) if value is not None and fits(value, "numeric") else math.nan


def _is_integer(value: Value) -> bool:
    if isinstance(value, bool) or (isinstance(value, str) and not decisions.is_numeric(value)):
        return False
    return _number(value) == casts.to_int(_number(value))


_MAILBOX = re.compile(
    r"""(?P<box>[^\0- \x7f()<>,;:\\"\[\]@]{1,64} | "[^"\r\n]{0,62}")
    @ (?P<domain>(?:[^\W_]|[.-]){1,255} | \[[0-9.]++\])""",
    re.VERBOSE,
)


def _is_email(value: Value) -> bool:
    """As a mail program reads it: it may have a name before it, or a comment."""
    text = re.sub(r"\A\([^()]*\)|\([^()]*\)\Z", "", _text(value)).strip(" ,")
    named = re.fullmatch(r'(?:"[^"]*+"|[^"<>,;:])*+<([^<>]*)>', text)
    found = _MAILBOX.fullmatch(named[1].strip() if named else text)
    if not found or ".." in found[0] or "." in (found["box"][0], found["box"][-1], found["domain"][0]):
        return False
    name, _, ending = found["domain"].rpartition(".")
    return bool(name) and len(ending) > 1


# What java.net.URI allows. `_PLAIN` is legal in every part.
_PLAIN = r"(?:[a-z0-9_!.~'()*,;:$&+=-]|%[0-9a-f]{2}|[^\0-\xa0\s])"
_ANY = rf"(?:{_PLAIN}|[?/@\[\]])"
_LABEL = r"[a-z0-9]++(?:-++[a-z0-9]++)*+"
_BYTE = r"(?:25[0-5]|2[0-4][0-9]|[01]?[0-9]?[0-9])"
_HOST = rf"(?:{_BYTE}(?:\.{_BYTE}){{3}}|(?:(?:{_LABEL}\.)+(?=[a-z]))?{_LABEL}\.?|\[[0-9a-f:.]++\])"
_URL = (
    rf"(?:(?:https?|ftp|file)://(?:{_PLAIN}*+@)?{_HOST}(?::[0-9]*+)?(?P<path>/(?:{_PLAIN}|[/@])*+)?(?:\?{_ANY}*+)?"
    rf"|(?:mailto|news|urn):{_ANY}++)(?:#{_ANY}*+)?"
)


def _is_url(value: Value) -> bool:
    found = re.fullmatch(_URL, _text(value).lower())
    return found is not None and not re.search(r'[?<>*|"]', unquote(found["path"] or ""))


# Visa, Diners, JCB, American Express, Mastercard and Discover, as far as Lucee knows their numbers.
_CARD = r"4\d{12}|(30[0-5]|3[68]\d)\d{11}|(1800|2131|3[47]\d\d)\d{11}|([34]\d{3}|5[1-5]\d\d|6011)\d{12}"
_CARD_WITH_NO_CHECK_DIGIT = r"(2014|2149)\d{11}"


def _card_digits(value: Value) -> str:
    return re.sub(r"[\s,+-]", "", _text(value)).lstrip("0")


def _is_card(value: Value) -> bool:
    digits = _card_digits(value)
    if not re.fullmatch(_CARD, digits, re.ASCII):
        return re.fullmatch(_CARD_WITH_NO_CHECK_DIGIT, digits, re.ASCII) is not None
    # Luhn's check: every second digit from the right counts double.
    return sum(sum(divmod(int(digit) << place % 2, 10)) for place, digit in enumerate(reversed(digits))) % 10 == 0


def _is_day(value: Value, day_first: bool) -> bool:
    from calendar import monthrange

    for mark in "./-":
        numbers = [casts.parse_number(part) for part in _text(value).split(mark) if part]
        if len(numbers) == 3 and None not in numbers:
            month, day, year = map(casts.to_int, numbers)
            month, day = (day, month) if day_first else (month, day)
            if 1 <= month <= 12 and 1 <= day <= monthrange(2000 + year % 400, month)[1]:
                return True
    return False


def _under(names: dict[str, _Check]) -> dict[str, _Check]:
    return {name: check for listed, check in names.items() for name in listed.split()}


_PATTERNS = _under(
    {
        "email": _is_email,
        "url": _is_url,
        "phone telephone": _written_as(
            r"(\+?1?[ .-]?\(?[1-9]\d\d\)?)?[ ,.-]?[^01]\d\d[ ,.-]?\d{4}( (x?\d{1,5})?)?",
        ),
        "ssn social_security_number": _written_as(r"\d{3}[-|]\d\d[-|]\d{4}"),
        "zip zipcode": _written_as(r"\d{5}([- ]\d{4})?"),
    }
)
_FORMS = _PATTERNS | _under(
    {
        **{name: _of_type(name) for name in ("any", "guid", "uuid", "function", "query")},
        "array": decisions.is_array,
        "binary": decisions.is_binary,
        "boolean float": decisions.is_boolean,
        "closure": decisions.is_closure,
        "component cfc class": _of_type("component"),
        "creditcard": _is_card,
        "date datetime": decisions.is_numeric_date,
        "eurodate": lambda value: _is_day(value, day_first=True),
        "fileobject image": decisions.is_file_object,
        "integer": _is_integer,
        "json": is_json,
        "lambda": lambda value: decisions.is_custom_function(value, "lambda"),
        "numeric number double": _of_type("numeric"),
        "simple": decisions.is_simple_value,
        "string": lambda value: value is None or fits(value, "string"),
        "struct": decisions.is_struct,
        "time": decisions.is_date,
        "usdate": lambda value: _is_day(value, day_first=False),
        "variablename": lambda value: casts.is_simple(value) and fits(casts.to_string(value), "variablename"),
        "xml node": decisions.is_xml,
    }
)
_LISTED_FORMS = (
    "any,array,binary,boolean,component,creditcard,date,time,email,eurodate,float,numeric,guid,integer,query,simple,"
    "ssn,string,struct,telephone,URL,UUID,USdate,variableName,zipcode"
)
_REGEX = ("regex", "regular_expression")


def _bound(value: Value, position: int, name: str) -> float:
    if not math.isfinite(number := _number(value)):
        raise invalid_argument("isValid", position, name, "value must be numeric")
    return number


def _is_within(form: str, value: Value, least: Value, most: Value) -> bool:
    """As on Lucee, an "integer" with bounds may have a fraction."""
    if form == "string":
        size = length_of(casts.to_string(value)) if fits(value, "string") else math.nan
    else:
        size = _number(value)
    if not math.isfinite(size):
        return False
    least, most = _bound(least, 3, "min"), _bound(most, 4, "max")
    return bool(least <= size <= most)


@builtin(
    "isValid",
    reads=Reads.TEXT,
    reads_in_v2=Reads.TYPE,
    shown_as=("min_or_pattern",),
    aliases=aliases(min="min_or_pattern pattern"),
)
def is_valid(thread: Thread, type_: str, value: Value, min_: Value = None, max_: Value = None) -> bool:
    """Tells whether a value has a type or form, such as "integer", "email", "url", "range" or "regex"."""
    form = type_.strip().lower()
    if max_ is not None and form in ("range", "integer", "float", "numeric", "number", "string"):
        return _is_within(form, value, min_, max_)
    if max_ is None and min_ is not None and form in _REGEX:
        pattern = casts.to_string(min_)
        return fits(value, "string") and matches_whole(cfml_pattern(pattern), units(casts.to_string(value)))
    if min_ is not None or max_ is not None:
        raise invalid_argument("isValid", 1, "type", f"wrong attribute count for type [{form}]")
    if form in _REGEX:
        raise invalid_argument("isValid", 1, "type", "for [regex] you have to define a pattern")
    if form == "range":
        raise invalid_argument("isValid", 1, "type", "for [range] you have to define a min and max value")
    if not form:
        raise CfmlError("Index 0 out of bounds for length 0", OUT_OF_STRING_BOUNDS)
    if form == "object":
        return decisions.is_object(thread, value)
    if form not in _FORMS:
        raise CfmlError(f"invalid type [{form}], valid types are [{_LISTED_FORMS}]")
    return _FORMS[form](value)


# What `cfparam` takes beside the types of an argument. It is laxer than `isValid` about cards and dates.
_PARAMETER_TYPES = _PATTERNS | _under(
    {
        "bigint double float long short decimal": _of_type("numeric"),
        "char nchar varchar nvarchar text base64": _of_type("string"),
        "creditcard": lambda value: abs(_number(_card_digits(value))) >= 1,
        "eurodate usdate": _of_type("date"),
        "node": _of_type("xml"),
        "other": _of_type("any"),
        "udf": _of_type("function"),
    }
)


def _in_range(number: float, least: float | None, most: float | None) -> float:
    shown = casts.to_string
    if least is None and most is None:
        raise CfmlError("you need to define one of the following attributes [min,max], when type is set to [range]")
    if least is not None and number < least:
        raise CfmlError(f"The number [{shown(number)}] is to small, the number must be at least [{shown(least)}]")
    if most is not None and number > most:
        raise CfmlError(f"The number [{shown(number)}] is to big, the number cannot be bigger than [{shown(most)}]")
    return number


def checked_parameter(
    value: Value, type_: str, least: float | None, most: float | None, pattern: str | None, longest: int | None
) -> Value:
    """The value as `cfparam` leaves it: a "range" makes it a number, and a "regex" a string."""
    form = type_.strip().lower()
    if form == "range":
        return _in_range(casts.to_number(value), least, most)
    if form in _REGEX:
        text = casts.to_string(value)
        if pattern is None:
            raise CfmlError("Missing attribute [pattern]")
        if not matches_whole(cfml_pattern(pattern), units(text)):
            raise CfmlError(f"The value [{text}] doesn't match the provided pattern [{pattern}]")
        return text
    if form in ("int", "integer"):
        if not _is_integer(value):
            raise CfmlError(f"The value [{_text(value) or casts.type_name(value)}] is not a valid integer")
        return value
    valid = _PARAMETER_TYPES.get(form, _of_type(form))(value)
    if longest is not None and longest >= 0 and form in ("string", "email", "url"):
        if not valid or length_of(casts.to_string(value)) > longest:
            raise CfmlError(f"{casts.cannot_cast(value, form).message} with a maximum length of {longest} characters")
    elif not valid:
        raise casts.cannot_cast(value, form)
    return value
