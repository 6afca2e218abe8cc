"""Names the characters that word processors, web pages and other keyboards put in place of plain ones."""

import unicodedata

from cfkernel.messages import say

CURLY_QUOTES = tuple("\u2018\u2019\u201a\u201b\u201c\u201d\u201e\u201f")
# For a pattern's [ ]: a soft hyphen, zero-width spaces and joiners, direction marks and the byte order mark.
INVISIBLE = "\xad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
_OTHER_QUOTES = "\xab\xbb\u2039\u203a\xb4\u2032\u2033\u300c\u300d\u300e\u300f"
# Those that Unicode's own compatibility forms do not cover.
_PLAIN_SIGNS = {
    "\N{MULTIPLICATION SIGN}": "*",
    "\N{ASTERISK OPERATOR}": "*",
    "\N{DIVISION SIGN}": "/",
    "\N{LESS-THAN OR EQUAL TO}": "<=",
    "\N{GREATER-THAN OR EQUAL TO}": ">=",
    "\N{NOT EQUAL TO}": "!=",
    "\N{RIGHTWARDS DOUBLE ARROW}": "=>",
    "\N{IDEOGRAPHIC FULL STOP}": ".",
    "\N{IDEOGRAPHIC COMMA}": ",",
    "\N{ARABIC COMMA}": ",",
    "\N{ARABIC SEMICOLON}": ";",
    "\N{LEFT BLACK LENTICULAR BRACKET}": "[",
    "\N{RIGHT BLACK LENTICULAR BRACKET}": "]",
}


def is_dash(character: str) -> bool:
    return character != "-" and (unicodedata.category(character) == "Pd" or character == "\N{MINUS SIGN}")


def plain_form(character: str) -> str:
    """What was typed before it was made prettier or wider. Most characters are their own plain form."""
    if character in CURLY_QUOTES:
        return "'" if character in CURLY_QUOTES[:4] else '"'
    return "-" if is_dash(character) else _PLAIN_SIGNS.get(character) or unicodedata.normalize("NFKC", character)


def describe(character: str, language: str = "CFML") -> tuple[str, str] | None:
    """What is wrong with it outside a string, and a hint. None for plain ASCII."""
    if character.isascii() and (character.isprintable() or character in "\t\n"):
        return None
    name = f"U+{ord(character):04X} {unicodedata.name(character, 'with no name').lower()}"
    if character in CURLY_QUOTES:
        return f"{character} is a curly quote, which {language} does not take for a quote.", say("hint.paste.quote")
    if character in _OTHER_QUOTES:
        return f"{language} does not take {character} ({name}) for a quote.", say("hint.paste.quote")
    if unicodedata.category(character) == "Zs":
        kind = "a non-breaking space (U+00A0)" if character == "\xa0" else f"a special space ({name})"
        return f"This is {kind}, which {language} does not take for a space.", say("hint.paste.space")
    if not character.isprintable() or unicodedata.category(character) == "Mn":
        return f"There is an invisible character here ({name}).", say("hint.paste.invisible")
    if character == "\N{HORIZONTAL ELLIPSIS}":
        return f"{character} is an ellipsis, which stands for something left out.", say("hint.paste.ellipsis")
    if is_dash(character):
        return f"{language} does not take {character} ({name}) for a hyphen or a minus.", say("hint.paste.dash")
    plain = plain_form(character)
    if plain.isascii() and unicodedata.category(character) != "No":
        return f'{language} does not take {character} ({name}) for "{plain}".', say("hint.paste.plain", plain=plain)
    if character.isalnum() and language == "CFML":
        return f"A name cannot have {character} ({name}) in it.", say("hint.paste.name")
    return f"{character} ({name}) means nothing in {language} code.", say("hint.paste.stray")
