"""Signs that text is not what its source takes it for. `checks: false` turns them off."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable

from zhtok.config.sources import Source
from zhtok.corpus.input_file import CODE_ENDINGS, InputFile, root_of
from zhtok.errors import InputError

HEAD = 1 << 16  # bytes of a file that are looked at
_MEANT = "If you do mean this, add `checks: false` to the source."
_PRIVATE_USE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_HUB_SPLIT = re.compile(
    r"(?:^|/)(train|test|validation|valid|dev)(?:-[^/]*|/data-\d+-of-\d+\.arrow)$"
)
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_LARGEST_POINTER = 160  # bytes: that line, a SHA-256 and a size
_BLANK = "\ufeff \t\r\n".encode()
_LARGEST_BLANK = 4096  # bytes. A larger file is taken to hold something, and is not opened
_SHAPES = {
    r'<doc id="': "WikiExtractor's output. Add `format: wikiextractor` to the source",
    r'\{ *"[^\n]*" *:[^\n]*(\} *(\n|\Z)|\Z)': "JSON lines. Add `format: jsonl` to the source",
    r'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"[^"\n]*",': "JSON. Add `format: json` to the source",
    r"(?i)<(!doctype|html\b|\?xml|mediawiki\b)": "HTML or XML. Extract its text first",
}


def _is_blank(file: InputFile) -> bool:
    return file.size < _LARGEST_BLANK and not file.path.read_bytes().strip(_BLANK)


def _check_is_downloaded(file: InputFile) -> None:
    content = file.path.read_bytes() if file.size < _LARGEST_POINTER else b""
    if content.removeprefix(codecs.BOM_UTF8).startswith(_LFS_POINTER):
        raise InputError(
            f"{file.path}: is a Git LFS pointer; the file was never downloaded. Run `git lfs pull`."
        )


def _check_is_one_split(source: Source, files: list[InputFile]) -> None:
    matches = (_HUB_SPLIT.search(file.name) for file in files if file.format != "text")
    if len(splits := {match[1]: match for match in matches if match}) > 1:
        example = splits.get("train") or next(iter(splits.values()))
        pattern = root_of(source.path) / f"{example.string[: example.end(1) + 1]}*"
        raise InputError(
            f"{source.path}: has the splits {', '.join(splits)}, which would be read as one. "
            f"Say which to read, as in `path: {pattern}`. {_MEANT}"
        )


def check_files(source: Source, files: list[InputFile]) -> None:
    """What can be told before any job runs. An empty source stops even without `checks`."""
    if all(map(_is_blank, files)):
        raise InputError(f"{source.path}: the source is empty.")
    if source.checks:
        for file in files:
            _check_is_downloaded(file)
        _check_is_one_split(source, files)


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


def check_most_is_kept(
    source: Source, counts: Iterable[tuple[str, int, int]], files: Iterable[InputFile] = ()
) -> None:
    """`counts` has a file's name, and its good and its bad records, for each block.

    Of the `files` that are shared among jobs, each span is judged but the last, which may be tiny.
    """
    is_last = {file.name: file.span.end == file.size for file in files if file.span}
    good, bad = Counter[str](), Counter[str]()
    for name, good_records, bad_records in counts:
        if not is_last.get(name):
            good[name] += good_records
            bad[name] += bad_records
    # A file of one record says little by itself.
    by_file = [
        (f" of {'one part of ' * (name in is_last)}{name}", good[name], count)
        for name, count in bad.items()
        if count > 1
    ]
    for whose, kept, lost in (*by_file, ("", good.total(), bad.total())):
        if source.checks and lost > kept:
            raise InputError(
                f"{source.path}: `skip_bad` would leave out {lost:,} of the {kept + lost:,} "
                f"records{whose}. Run without it to see the cause. {_MEANT}"
            )


def are_json_lines(head: bytes, file: InputFile) -> bool:
    """`.json` files and WikiExtractor's output each come in two forms, one of them JSON lines."""
    first_line, *rest = re.split(rb"[\r\n]", head.lstrip(), maxsplit=1)
    is_whole_object = first_line.rstrip().endswith(b"}") or (not rest and file.format != "json")
    return not first_line or (first_line.startswith(b"{") and is_whole_object)
