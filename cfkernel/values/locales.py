"""The locales that we know: their words and patterns as Java has them, and the names that Lucee finds them by."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from importlib.resources import files
from typing import Any

from cfkernel.messages import Words, say
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.zones import ZoneNames, english_names

STYLES = ("full", "long", "medium", "short")
_ARABIC = {"AE": "united arab emirates", "BH": "bahrain", "EG": "egypt", "JO": "jordan", "SA": "saudi arabia"}
_ARABIC |= {"SY": "syria", "YE": "yemen"}
# Lucee's older names, of which `getLocale` gives the first.
_NICKNAMES = {
    "en_US": "english (us),english (usa),english (united states of america)",
    "en_GB": "english (uk),english (gb),english (great britan)",
    "en_AU": "english (australian)",
    "en_CA": "english (canadian)",
    "en_NZ": "english (new zealand)",
    "de_DE": "german (standard)",
    "de_AT": "german (austrian)",
    "de_CH": "german (swiss)",
    "fr_BE": "french (belgium),french (belgian)",
    "fr_CA": "french (canadian),french (canadia)",
    "fr_CH": "french (swiss)",
    "es_ES": "spanish (modern),spanish (standard)",
    "it_IT": "italian (standard)",
    "it_CH": "italian (swiss)",
    "nl_NL": "dutch (standard)",
    "nl_BE": "dutch (belgian)",
    "pt_PT": "portuguese (standard)",
    "pt_BR": "portuguese (brazilian)",
    "no_NO": "norwegian (bokmal),norwegian (nynorsk)",
    "zh_CN": "chinese (china)",
    "zh_HK": "chinese (hong kong)",
    "zh_SG": "chinese (singapore)",
    "zh_TW": "chinese (taiwan)",
    "ja_JP": "japanese",
    "sv_SE": "swedish",
    "ko": "korean",
    **{f"ar_{code}": f"arabic ({name})" for code, name in _ARABIC.items()},
    # Lucee gives this one a country that Java does not know, so it acts as plain French.
    "fr_FRA": "french (standard)",
}


class LocaleCode(str):
    """Text that has a locale's members too, as what `setLocale` gives does."""

    __slots__ = ()


@dataclass(frozen=True, eq=False)
class Locale:
    """Patterns are in the order of `STYLES`, weekdays start at Sunday, and marks are for thousands and decimals."""

    tag: str
    iso: list[str]
    names: dict[str, str]
    name_pattern: str
    dates: list[str]
    times: list[str]
    joins: list[str]
    months: list[str]
    short_months: list[str]
    weekdays: list[str]
    short_weekdays: list[str]
    halves: list[str]
    eras: list[str]
    first_weekday: int
    days_in_first_week: int
    marks: list[str]
    zero: str
    minus: str
    money_marks: list[str]
    money_affixes: list[str]
    money_places: int
    currency: str
    currency_symbol: str
    zones: dict[str, list[str]]

    @property
    def language(self) -> str:
        return self.tag[:2]

    @property
    def country(self) -> str:
        return self.tag[3:]

    @property
    def is_american(self) -> bool:
        return self.tag in ("en", "en_US")

    def own_digits(self, text: str) -> str:
        return text if self.zero == "0" else text.translate({ord("0") + n: ord(self.zero) + n for n in range(10)})

    def plain_digits(self, text: str) -> str:
        return text if self.zero == "0" else text.translate({ord(self.zero) + n: ord("0") + n for n in range(10)})

    def _named(self, code: str) -> str:
        if code not in self.names:
            raise Refusal(
                Words("refusal.locale.name", name=code.strip("_"), locale=self.tag), hint=say("hint.use-lucee")
            )
        return self.names[code]

    def language_in(self, reader: Locale) -> str:
        return reader._named(self.language)

    def country_in(self, reader: Locale) -> str:
        return reader._named(f"_{self.country}") if len(self.country) == 2 else self.country

    def name_in(self, reader: Locale) -> str:
        language = self.language_in(reader)
        return reader.name_pattern.format(language, self.country_in(reader)) if self.country else language

    def date_and_time(self, date_style: int, time_style: int) -> str:
        return self.joins[date_style].format(date=self.dates[date_style], time=self.times[time_style])

    def zone_names(self, zone: str) -> ZoneNames:
        english = english_names()
        if self.is_american:
            return english[zone]
        for known, names in self.zones.items():
            if english[known] == english[zone]:
                return ZoneNames(*names)
        raise Refusal(Words("refusal.locale.zone", zone=zone, locale=self.tag), hint=say("hint.use-lucee"))

    def day_of_week(self, day: datetime) -> int:
        return (day.isoweekday() + 1 - self.first_weekday) % 7 + 1

    def week_in(self, day: datetime, number: int) -> int:
        """The week of the month or year that it is day `number` of, or 0 if that period's first week is to come."""
        before = (self.day_of_week(day) - number) % 7
        return (number - 1 + before) // 7 + (7 - before >= self.days_in_first_week)

    def week_of_year(self, day: datetime) -> int:
        """A week that spans New Year belongs to just one of the years."""
        ordinal = day.toordinal() + 8 - self.days_in_first_week - self.day_of_week(day)
        deciding = datetime.min + timedelta(days=min(max(ordinal, 1), datetime.max.toordinal()) - 1)
        return (deciding.timetuple().tm_yday - 1) // 7 + 1


@cache
def _recorded() -> dict[str, Any]:
    found: dict[str, Any] = json.loads(files(__package__).joinpath("locales.json").read_text(encoding="utf-8"))
    return found


@cache
def locale_of(tag: str) -> Locale:
    recorded = _recorded()
    # In a country that Java does not know, weeks start on Monday.
    language, own = recorded["en"] | recorded[tag[:2]], recorded.get(tag, {"first_weekday": 2})
    tables = {key: language[key] | own.get(key, {}) for key in ("names", "zones")}
    return Locale(tag, **language | own | tables)


def american() -> Locale:
    return locale_of("en_US")


@cache
def _english_names() -> dict[str, str]:
    return {locale_of(tag).name_in(american()).lower(): tag for tag in _recorded() if tag and " " not in tag}


@cache
def _spellings() -> dict[str, str]:
    nicknames = {name: tag for tag, names in _NICKNAMES.items() for name in names.split(",")}
    return nicknames | {tag.lower(): tag for tag in (*_NICKNAMES, *_english_names().values())}


def _key(text: str) -> str:
    return re.sub(r" ?\( ?", " (", " ".join(text.lower().split())).replace(" )", ")").replace("-", "_")


def to_locale(text: str) -> Locale:
    key = _key(text)
    # Only Java's own names may be spaced freely.
    if tag := _english_names().get(key) or _spellings().get(text.strip().lower().replace("-", "_")):
        return locale_of(tag)
    language = re.split("[ _]", key)[0]
    if language in _recorded()["all languages"].split():
        raise Refusal(Words("refusal.locale", name=text), hint=say("hint.date.locale"))
    if len(key) in (0, 3):
        # Java takes any three characters for a language, and gives it the words and patterns of no language.
        return locale_of("")
    raise CfmlError(f"unsupported Locale [{text}]", hint=say("hint.date.locale"))


def lucee_name(text: str) -> str:
    """What `getLocale` calls a locale that was set by this text. A code that has no older name stays a code."""
    locale = to_locale(text)
    if locale.tag in _NICKNAMES:
        return _NICKNAMES[locale.tag].partition(",")[0]
    return locale.name_in(american()) if _key(text) in _english_names() else _key(text)
