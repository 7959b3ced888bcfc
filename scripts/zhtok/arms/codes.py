"""The codes of a `subchar` arm."""

from zhtok.text.sounds import pinyin_table

SEPARATOR = "#"


def _wubi_table() -> dict[str, str]:
    """The full codes of Wubi 86."""
    import pywubi

    found = ((char, pywubi.lookup(char)) for char in map(chr, range(0x10000)))
    return {char: codes[0] for char, codes in found if codes}


def code_table(scheme: str, by_frequency: list[str]) -> dict[str, str]:
    """For each code, the characters that share it, the most frequent first."""
    code_of = pinyin_table() if scheme == "pinyin" else _wubi_table()
    table: dict[str, str] = {}
    for char in dict.fromkeys(by_frequency + sorted(code_of)):
        if code := code_of.get(char):
            table[code] = table.get(code, "") + char
    return table


def numbered(table: dict[str, str], has_numbers: bool) -> dict[str, str]:
    """Each code in full, such as `Zhong1#` or `Zhong1_2#`, with the characters that have it.

    A capital starts it and the separator ends it, so it is no part of another.
    """
    if not has_numbers:
        return {code.capitalize() + SEPARATOR: chars for code, chars in table.items()}
    return {
        f"{code.capitalize()}_{number}{SEPARATOR}"
        if number > 1
        else code.capitalize() + SEPARATOR: char
        for code, chars in table.items()
        for number, char in enumerate(chars, 1)
    }
