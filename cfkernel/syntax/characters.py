"""Names the characters that word processors, web pages and other keyboards put in place of plain ones."""

import unicodedata

from cfkernel.messages import Words, say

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


def describe(character: str, language: str | Words = "CFML") -> tuple[Words, str] | None:
    """What is wrong with it outside a string, and a hint. None for plain ASCII."""
    if character.isascii() and (character.isprintable() or character in "\t\n"):
        return None
    code, known_as = ord(character), unicodedata.name(character, "").lower()
    name = f"U+{code:04X} {known_as}" if known_as else Words("syntax.character.nameless", code=code)
    it = {"character": character, "name": name}
    if character in CURLY_QUOTES:
        return Words("syntax.character.curly", character=character, language=language), say("hint.paste.quote")
    if character in _OTHER_QUOTES:
        return Words("syntax.character.quote", language=language, **it), say("hint.paste.quote")
    if unicodedata.category(character) == "Zs":
        kind = (
            Words("syntax.character.no-break")
            if character == "\xa0"
            else Words("syntax.character.special-space", name=name)
        )
        return Words("syntax.character.space", kind=kind, language=language), say("hint.paste.space")
    if not character.isprintable() or unicodedata.category(character) == "Mn":
        return Words("syntax.character.invisible", name=name), say("hint.paste.invisible")
    if character == "\N{HORIZONTAL ELLIPSIS}":
        return Words("syntax.ellipsis", character=character), say("hint.paste.ellipsis")
    if is_dash(character):
        return Words("syntax.character.dash", language=language, **it), say("hint.paste.dash")
    plain = plain_form(character)
    if plain.isascii() and unicodedata.category(character) != "No":
        hint = say("hint.paste.plain", plain=plain)
        return Words("syntax.character.lookalike", language=language, plain=plain, **it), hint
    if character.isalnum() and language == "CFML":
        return Words("syntax.character.in-name", **it), say("hint.paste.name")
    return Words("syntax.character.stray", language=language, **it), say("hint.paste.stray")
