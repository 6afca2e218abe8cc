"""Rewrites values/locales.json and zones.json from the Java under real Lucee: `python tests/library/record_regions.py`.

Use Java 25. Its names and patterns are the Unicode CLDR's, but a package of another CLDR release differs from them in
many details. A locale holds only what differs from its language, and a language only what differs from English.
"""

import json
from collections import defaultdict
from pathlib import Path

from cfkernel.lucee.engine import Lucee, Site

COUNTRIES = {
    "en": "US GB AU CA NZ IE IN MT MY SG ZA",
    "de": "DE AT CH",
    "fr": "FR BE CA CH",
    "es": "ES MX AR US BO CL CO PA PR VE",
    "it": "IT CH",
    "nl": "NL BE",
    "pt": "PT BR",
    "zh": "CN TW HK SG",
    "ms": "MY",
    "id": "ID",
    "ja": "JP",
    "ko": "KR",
    "sv": "SE",
    "no": "NO",
    "da": "DK",
    "fi": "FI",
    "pl": "PL",
    "ru": "RU",
    "tr": "TR",
    "ar": "AE BH EG JO SA SY YE",
    "bg": "BG",
    "cs": "CZ",
    "el": "GR",
    "ga": "IE",
    "hi": "IN",
    "hr": "HR",
    "hu": "HU",
    "lv": "LV",
    "mt": "MT",
    "ro": "RO",
    "sk": "SK",
    "sr": "RS ME",
    "uk": "UA",
    "vi": "VN",
}
TAGS = [tag for each, countries in COUNTRIES.items() for tag in (each, *(f"{each}_{c}" for c in countries.split()))]
# Java's root locale, which stands in for a language that it has no data for.
TAGS.append("")
# The locales whose names are kept in every language. The rest have only their own and their English ones.
KNOWN = ["en_US", "en_GB", "de_DE", "de_CH", "fr_FR", "es_ES", "it_IT", "nl_NL", "ja_JP", "ms_MY"]
# The zones whose names are kept in every locale. The rest have only their US English ones.
ZONES = ["UTC", "GMT", "CET", "Europe/London", "America/New_York", "America/Los_Angeles", "Asia/Kuala_Lumpur"]
PAGE = """<cfscript>
function java(name) { return createObject("java", "java." & name); }
function listed(items) { var all = []; for (var item in items) if (len(item)) all.append(item); return all; }
function zoneNames(id, place) {
    var zone = java("util.TimeZone").getTimeZone(id);
    return [[false, 0], [true, 0], [false, 1], [true, 1]].map((how) => zone.getDisplayName(how[1], how[2], place));
}
function localeOf(tag) { return java("util.Locale").forLanguageTag(tag.replace("_", "-")); }
function describe(place) {
    var formats = java("text.DateFormat"); var styles = [0, 1, 2, 3];
    var words = java("text.DateFormatSymbols").getInstance(place);
    var signs = java("text.DecimalFormatSymbols").getInstance(place);
    var money = java("text.NumberFormat").getCurrencyInstance(place);
    var calendar = java("util.Calendar").getInstance(place);
    var day = java("time.LocalDate").parse("2000-01-01");
    var names = [:]; var zones = [:];
    for (var tag in tags) {
        var other = localeOf(tag);
        if (!len(tag)) continue;
        if (!known.find(tag) && !["", "en", other.getLanguage()].find(place.getLanguage())) continue;
        names[other.getLanguage()] = other.getDisplayLanguage(place);
        if (len(other.getCountry())) names["_" & other.getCountry()] = other.getDisplayCountry(place);
    }
    for (var id in len(place.getLanguage()) ? common : ["UTC"]) zones[id] = zoneNames(id, place);
    return [
        "iso": [place.getISO3Language(), place.getISO3Country()],
        "names": names,
        "name_pattern": localeOf("de_CH").getDisplayName(place).replace(names.de, "{}").replace(names._CH, "{}"),
        "dates": styles.map((style) => formats.getDateInstance(style, place).toPattern()),
        "times": styles.map((style) => formats.getTimeInstance(style, place).toPattern()),
        "joins": styles.map((style) => formats.getDateTimeInstance(style, style, place).toPattern()
            .replace(formats.getDateInstance(style, place).toPattern(), "{date}")
            .replace(formats.getTimeInstance(style, place).toPattern(), "{time}")),
        "months": listed(words.getMonths()), "short_months": listed(words.getShortMonths()),
        "weekdays": listed(words.getWeekdays()), "short_weekdays": listed(words.getShortWeekdays()),
        "halves": listed(words.getAmPmStrings()),
        "eras": ["G", "GGGG"].map((era) => java("time.format.DateTimeFormatter").ofPattern(era, place).format(day)),
        "first_weekday": calendar.getFirstDayOfWeek(), "days_in_first_week": calendar.getMinimalDaysInFirstWeek(),
        "marks": [signs.getGroupingSeparator() & "", signs.getDecimalSeparator() & ""],
        "zero": signs.getZeroDigit() & "",
        "minus": java("text.NumberFormat").getInstance(place).getNegativePrefix(),
        "money_marks": [signs.getMonetaryGroupingSeparator() & "", signs.getMonetaryDecimalSeparator() & ""],
        "money_affixes": [
            money.getPositivePrefix(), money.getPositiveSuffix(), money.getNegativePrefix(), money.getNegativeSuffix()
        ],
        "money_places": money.getMaximumFractionDigits(),
        "currency": money.getCurrency().getCurrencyCode(), "currency_symbol": money.getCurrency().getSymbol(place),
        "zones": zones
    ];
}
result = ["locales": [:], "zones": [:], "languages": listed(java("util.Locale").getISOLanguages())];
for (tag in tags) result.locales[tag] = describe(localeOf(tag));
for (id in java("util.TimeZone").getAvailableIDs()) result.zones[id] = zoneNames(id, localeOf("en_US"));
for (place in java("util.Locale").getAvailableLocales())
    result.languages.append([place.getLanguage(), place.getDisplayLanguage(localeOf("en")).lCase()], true);
writeOutput(serializeJSON(result));
</cfscript>"""


def write(name, entries):
    lines = [f" {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in entries.items()]
    path = Path(__file__).parents[2] / "cfkernel" / "values" / name
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def own_part(tag, locales):
    inherited = {} if tag == "en" else locales[tag[:2] if "_" in tag else "en"]
    own = {key: value for key, value in locales[tag].items() if inherited.get(key) != value}
    for key in own.keys() & {"names", "zones"} if "_" in tag else ():
        own[key] = {name: value for name, value in own[key].items() if inherited[key][name] != value}
    return own


if __name__ == "__main__":
    with Lucee() as lucee:
        answer = lucee.run(Site(f"<cfset tags = {TAGS}><cfset known = {KNOWN}><cfset common = {ZONES}>{PAGE}"))
    assert not answer.error, answer.error
    found = json.loads(answer.output)
    languages = " ".join(sorted({name.split()[0] for name in found["languages"] if name}))
    write("locales.json", {tag: own_part(tag, found["locales"]) for tag in TAGS} | {"all languages": languages})
    by_names = defaultdict(list)
    for zone, names in sorted(found["zones"].items()):
        by_names["|".join(names)].append(zone)
    write("zones.json", {names: " ".join(zones) for names, zones in by_names.items()})
