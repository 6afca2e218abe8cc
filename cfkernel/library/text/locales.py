"""The request's locale, and facts about locales."""

from __future__ import annotations

from cfkernel.library.checks import aliases
from cfkernel.library.registry import builtin
from cfkernel.library.text._regions import LOCALE, chosen_locale, locale_site, locale_text
from cfkernel.machine.threads import Thread
from cfkernel.runtime.access import write_member
from cfkernel.values.containers import Struct
from cfkernel.values.date_patterns import plain_spaces
from cfkernel.values.errors import ILLEGAL_ARGUMENT, CfmlError
from cfkernel.values.functions import Steps
from cfkernel.values.locales import LocaleCode, lucee_name, to_locale


@builtin("getLocale")
def get_locale(thread: Thread) -> Steps:
    """Gives the name of the request's locale, such as "english (us)"."""
    text = yield from locale_text(thread)
    return lucee_name(text)


@builtin("setLocale", aliases=aliases(newLocale="new_locale locale"), shown_as=("new_locale",))
def set_locale(thread: Thread, new_locale: str) -> Steps:
    """Sets the locale of the whole request, with all its threads, and gives the code of the former one."""
    to_locale(new_locale)
    site = locale_site(thread)
    former = yield from locale_text(thread)
    yield from write_member(thread, site, thread.request.settings, LOCALE, new_locale)
    return LocaleCode(to_locale(former).tag)


@builtin("getLocaleDisplayName", "locale.displayName", aliases=aliases(dspLocale="inLocale"))
def get_locale_display_name(thread: Thread, locale: str | None = None, dsp_locale: str | None = None) -> Steps:
    """Gives the name of a locale in its own language, or in that of `dspLocale`."""
    place = yield from chosen_locale(thread, locale)
    return place.name_in(place if dsp_locale is None else to_locale(dsp_locale))


@builtin("getLocaleInfo", "locale.info")
def get_locale_info(thread: Thread, locale: str | None = None, dsp_locale: str | None = None) -> Steps:
    """Gives a struct of a locale's codes, names, currency and date patterns."""
    place = yield from chosen_locale(thread, locale)
    reader = place if dsp_locale is None else to_locale(dsp_locale)
    if len(place.country) != 2:
        raise CfmlError(
            f'The country of the input locale: "{place.tag}" is not a valid ISO 3166 country code', ILLEGAL_ARGUMENT
        )
    facts = {
        "language": place.language,
        "country": place.country,
        "variant": "",
        "display": Struct([("language", place.language_in(reader)), ("country", place.country_in(reader))]),
        "iso": Struct(zip(("language", "country"), place.iso, strict=True)),
        "dateTimeFormat": Struct([("date", plain_spaces(place.dates[0])), ("time", plain_spaces(place.times[2]))]),
        "name": place.name_in(reader),
        "currency": Struct([("symbol", place.currency_symbol), ("code", place.currency)]),
    }
    return Struct(facts.items())
