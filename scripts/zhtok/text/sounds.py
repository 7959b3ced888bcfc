"""How Han characters are read."""

from functools import cache


@cache
def pinyin_table() -> dict[str, str]:
    """Each character's usual reading, such as `zhong1`. The neutral tone is 5, and ü is `v`."""
    from pypinyin.contrib.tone_convert import to_tone3
    from pypinyin.pinyin_dict import pinyin_dict

    usual = {chr(code): readings.partition(",")[0] for code, readings in pinyin_dict.items()}
    spelled = {each: to_tone3(each, neutral_tone_with_five=True) for each in set(usual.values())}
    return {char: spelled[reading] for char, reading in usual.items()}
