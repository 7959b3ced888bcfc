"""Signs that text is not what its source takes it for. `checks: false` turns them off."""

import re
from collections.abc import Iterable

from zhtok.config.sources import Source
from zhtok.corpus.discover import CODE_ENDINGS, InputFile
from zhtok.errors import InputError

HEAD = 1 << 16  # bytes of a file that are looked at
_MEANT = "If you do mean this, add `checks: false` to the source."
_PRIVATE_USE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_SHAPES = {
    r'<doc id="': "WikiExtractor's output. Add `format: wikiextractor` to the source",
    r'\{ *"[^\n]*" *:[^\n]*(\} *(\n|\Z)|\Z)': "JSON lines. Add `format: jsonl` to the source",
    r'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"[^"\n]*",': "JSON. Add `format: json` to the source",
    r"(?i)<(!doctype|html\b|\?xml|mediawiki\b)": "HTML or XML. Extract its text first",
}


def check_head(head: bytes, file: InputFile, source: Source) -> None:
    text = head.decode(errors="ignore").lstrip()
    if 10 * (count := len(_PRIVATE_USE.findall(text))) > len(text):
        raise InputError(
            f"{file.path}: read as {source.encoding}, {count / len(text):.0%} of it is private-use "
            "characters, so its `encoding:` is likely another, such as big5 or gb18030. " + _MEANT
        )
    is_code = file.path.suffix.lower() in CODE_ENDINGS and source.document == "file"
    if file.format == "text" and source.format is None and not is_code:
        for pattern, remedy in _SHAPES.items():
            if re.match(pattern, text):
                raise InputError(
                    f"{file.path}: is {remedy}. To read it as it stands, add `format: text`."
                )


def check_most_is_kept(source: Source, counts: Iterable[tuple[str, int, int]]) -> None:
    """`counts` has a file's name, and its good and its bad records, for each block."""
    totals: dict[str, list[int]] = {}
    for name, good, bad in counts:
        for total in (totals.setdefault(name, [0, 0]), totals.setdefault("", [0, 0])):
            total[:] = total[0] + good, total[1] + bad
    for name, (good, bad) in totals.items():
        # A file of one record says little by itself.
        if source.checks and bad > good and (bad > 1 or not name):
            raise InputError(
                f"{source.path}: `skip_bad` would leave out {bad:,} of the {good + bad:,} records"
                f"{name and ' of ' + name}. Run without it to see the cause. {_MEANT}"
            )
