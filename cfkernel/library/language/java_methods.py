"""The Java methods that CFML code calls on its numbers, dates and timespans."""

from __future__ import annotations

from cfkernel.library.java.hashes import content_hash
from cfkernel.library.java.methods import as_number, equals
from cfkernel.library.language._java import java_method
from cfkernel.library.time.dates import epoch_milliseconds
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.values.casts import to_int
from cfkernel.values.containers import Value
from cfkernel.values.dates import MS_PER_DAY, DateTime, TimeSpan
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.integers import to_long


@java_method("numeric.intValue")
def int_value(number: float) -> float:
    """Drops the fraction of a number."""
    return float(to_int(number))


@java_method("date.getTime")
def get_time(date: DateTime) -> float:
    """Gives the milliseconds since the start of 1970."""
    return float(epoch_milliseconds(date))


@java_method("numeric.getMillis", reads=Reads.TEXT)
def get_millis(timespan: Value) -> float:
    """Gives the length of a timespan in milliseconds."""
    if not isinstance(timespan, TimeSpan):
        raise CfmlError(Words("failure.timespan.units"))
    return float(round(timespan * MS_PER_DAY))


@java_method("numeric.getSeconds", reads=Reads.TEXT)
def get_seconds(timespan: Value) -> float:
    """Gives the length of a timespan in whole seconds."""
    return float(int(get_millis(timespan) / 1000))


@java_method("numeric.longValue")
def long_value(number: float) -> float:
    """Drops the fraction of a number, and keeps up to 64 bits of it."""
    return as_number(to_long(number))


@java_method("numeric.doubleValue")
def double_value(number: float) -> float:
    """Gives the number itself."""
    return float(number)


@java_method("boolean.booleanValue")
def boolean_value(flag: bool) -> bool:
    """Gives the boolean itself."""
    return flag


@java_method("numeric.equals", "boolean.equals", "date.equals", reads=Reads.TYPE)
def is_equal(value: Value, other: Value) -> bool:
    """Tells whether the other value is the same, and of the same type."""
    if isinstance(value, DateTime):
        return isinstance(other, DateTime) and value.moment == other.moment
    return equals(value, other)


@java_method("numeric.compareTo")
def compare_numbers(number: float, other: float) -> float:
    """Gives -1, 0 or 1 as a number is below, at or above the other."""
    return float((number > other) - (number < other))


@java_method("date.compareTo")
def compare_dates(date: DateTime, other: DateTime) -> float:
    """Gives -1, 0 or 1 as a date is before, at or after the other."""
    return float((date.moment > other.moment) - (date.moment < other.moment))


@java_method("numeric.hashCode", "boolean.hashCode", reads=Reads.TYPE)
def hash_code(thread: Thread, value: Value) -> float:
    """Gives Java's 32-bit hash of a number or a boolean."""
    return float(content_hash(thread, value))
