"""The Java methods that CFML code calls on its numbers, dates and timespans."""

from __future__ import annotations

from cfkernel.library.language._java import java_method
from cfkernel.library.time.dates import epoch_milliseconds
from cfkernel.values.casts import to_int
from cfkernel.values.containers import Value
from cfkernel.values.dates import MS_PER_DAY, DateTime, TimeSpan
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError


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
        raise CfmlError("Only a timespan has getMillis and getSeconds.")
    return float(round(timespan * MS_PER_DAY))


@java_method("numeric.getSeconds", reads=Reads.TEXT)
def get_seconds(timespan: Value) -> float:
    """Gives the length of a timespan in whole seconds."""
    return float(int(get_millis(timespan) / 1000))
