"""Character classes. They come from `unicodedata2`, so that they do not vary with Python."""

import unicodedata2

# Unicode's White_Space property. `str.isspace` adds four control characters to it.
WHITESPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)
CLASSES = ("han", "latin", "digit", "punctuation", "whitespace", "other")
# The blocks of unified and compatibility ideographs, each without its end.
HAN_RANGES = ((0x3400, 0x4DC0), (0x4E00, 0xA000), (0xF900, 0xFB00), (0x20000, 0x34000))
_PLANES_WITH_DIGITS = range(0x20000)


def is_digit(char: str) -> bool:
    return bool(unicodedata2.category(char).startswith("N"))


def is_punctuation(char: str) -> bool:
    """Punctuation and symbols alike, since `+` and `|` part words as `,` does."""
    return unicodedata2.category(char)[0] in "PS"


def all_in_category(prefix: str) -> str:
    """Every character of a number category: `N`, or `Nd` for what `\\d` matches."""
    chars = map(chr, _PLANES_WITH_DIGITS)
    return "".join(char for char in chars if unicodedata2.category(char).startswith(prefix))


def class_of(char: str) -> str:
    if char in WHITESPACE:
        return "whitespace"
    if is_digit(char):
        return "digit"
    if is_punctuation(char):
        return "punctuation"
    name = unicodedata2.name(char, "")
    if "IDEOGRAPH" in name:
        return "han"
    return "latin" if "LATIN" in name else "other"


def normalized(texts: list[str], form: str | None) -> list[str]:
    return [unicodedata2.normalize(form, text) for text in texts] if form else texts
