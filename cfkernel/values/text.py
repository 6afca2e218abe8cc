"""Java counts text in UTF-16 units, so an emoji is two halves. Our strings hold it whole, until a cut parts it."""

import re
from functools import lru_cache

STRING_LIMIT = 50_000_000

# Java trims every control character, and no space beyond ASCII.
BLANKS = "".join(map(chr, range(33)))
# What Java calls white space. A no-break space is not.
SPACES = "\t\n\v\f\r\x1c\x1d\x1e\x1f \u1680\u2028\u2029\u205f\u3000" + "".join(
    chr(code) for code in range(0x2000, 0x200B) if code != 0x2007
)
_BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")


def _halves(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def _parted(text: str) -> str:
    return _BEYOND_16_BITS.sub(_halves, text)


# A loop over a long string asks for it at every pass. Short ones would only push it out.
_parted_again = lru_cache(maxsize=4)(_parted)
_LONG = 200


def units(text: str) -> str:
    """The text with one character for each of Java's, to count or cut by position."""
    if text.isascii():
        return text
    return _parted(text) if len(text) < _LONG else _parted_again(text)


def fused(text: str) -> str:
    """The text with each pair of halves made whole again. A lone half stays."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def printable(text: str) -> str:
    """The text as UTF-8 can carry it: as on Lucee, a lone half is a question mark."""
    return text if text.isascii() else fused(text).encode(errors="replace").decode()
