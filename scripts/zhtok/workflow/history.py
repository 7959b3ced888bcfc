"""What earlier runs left in `results/`, and refusing to replace what a user may need."""

import os
from pathlib import Path
from typing import Any, TypedDict

from zhtok import layout
from zhtok.corpus.input_file import root_of
from zhtok.errors import InputError
from zhtok.files import read_json

_WAY_ON = "To go on all the same, add `--config replace=true`."


class LastRun(TypedDict):
    """Written as a run starts, so that it also speaks for one that fails."""

    corpus: dict[str, Any]  # by source: its path, and its files' digests
    logs: dict[str, Any]  # the same for click logs
    frozen: dict[str, str]  # arm -> digest
    announced: dict[str, str]  # arm -> the digest that the user last heard of
    claimed: list[str]  # the results that the config asks for; see `unclaimed.py`


def recall() -> LastRun:
    if layout.LAST_RUN.exists():
        return read_json(layout.LAST_RUN)
    last = LastRun(corpus={}, logs={}, frozen={}, announced={}, claimed=[])
    if layout.MANIFEST.exists():
        manifest = read_json(layout.MANIFEST)
        for source in manifest["config"]["corpus"]:
            last["corpus"][source["name"]] = source | manifest["inputs"]["corpus"][source["name"]]
        frozen = [arm["name"] for arm in manifest["config"]["arms"] if "frozen" in arm]
        last["frozen"] = {name: manifest["arms"][name]["vocabulary"] for name in frozen}
    elif any(layout.SHARDS.glob("*/*/*.bin")):
        last["corpus"][""] = {"path": "an unfinished run", "files": {}}
    return last


def is_demo(corpus: dict[str, Any]) -> bool:
    return all(Path(source["path"]).parent == layout.DEMO for source in corpus.values())


def _digests(corpus: dict[str, Any]) -> dict[tuple[str, str], str]:
    files = ((name, source["files"].items()) for name, source in corpus.items())
    return {(name, file): digest for name, items in files for file, digest in items}


def _folders(corpus: dict[str, Any]) -> set[Path]:
    """Those with a file of the corpus somewhere below them, from each source's root down."""
    return {
        root_of(source["path"]).absolute() / folder
        for source in corpus.values()
        for parent in set(map(os.path.dirname, source["files"]))
        for folder in (parent, *Path(parent).parents)
    }


def check_nothing_is_lost(last: LastRun, corpus: dict[str, Any], frozen: dict[str, Any]) -> None:
    """`frozen` has each arm's digest, or None if the arm is to be trained."""
    if is_demo(corpus) and not is_demo(last["corpus"]):
        raise InputError(
            "No corpus is set, and the demo would replace the results of "
            f"{next(iter(last['corpus'].values()))['path']}. Give the config of that run again, "
            f"or run the demo elsewhere with `--directory demo`. {_WAY_ON}"
        )
    check_ids_stay_frozen(last, frozen)
    check_no_folder_is_emptied(last["corpus"], corpus)


def check_ids_stay_frozen(last: LastRun, frozen: dict[str, Any]) -> None:
    if changed := [arm for arm, ids in last["frozen"].items() if frozen.get(arm, ids) != ids]:
        raise InputError(
            f"This run would replace the frozen ids of {', '.join(changed)}, and their shards. "
            f"Set `vocab_from` as it was in the run that froze them. {_WAY_ON}"
        )


def check_no_folder_is_emptied(before: dict[str, Any], corpus: dict[str, Any]) -> None:
    roots = [root_of(source["path"]).absolute() for source in corpus.values()]
    for folder in sorted(_folders(before) - _folders(corpus)):
        is_empty = folder.is_dir() and not any(files for _, _, files in os.walk(folder))
        if is_empty and any(map(folder.is_relative_to, roots)):
            raise InputError(
                f"{os.path.relpath(folder)} held corpus files and is now empty, as a lost mount "
                f"is. This run would delete their shards. Restore it, or remove it. {_WAY_ON}"
            )


def _paths(corpus: dict[str, Any]) -> dict[str, str]:
    """Each file's digest, by its absolute path."""
    roots = ((root_of(source["path"]), source["files"]) for source in corpus.values())
    return {
        os.path.abspath(f"{root}/{name}"): digest
        for root, files in roots
        for name, digest in files.items()
    }


def check_no_file_is_passed_over(
    before: dict[str, Any], corpus: dict[str, Any], unread: list[str]
) -> None:
    """`unread` are the files in the sources' folders that this run does not read."""
    if not unread:
        return
    was_read, is_read = _paths(before), _paths(corpus)
    digests = set(is_read.values())
    dropped = [path for path in map(os.path.abspath, unread) if path not in is_read]
    if lost := [path for path in dropped if path in was_read and was_read[path] not in digests]:
        more = f" and {len(lost) - 1:,} more files" * (len(lost) > 1)
        raise InputError(
            f"The last run read {os.path.relpath(lost[0])}{more}. This one would not, and would "
            "delete the shards. Give their source its `format` or `document` again; "
            f"`--config corpus=...` replaces all sources of the config. {_WAY_ON}"
        )


def changes(last: LastRun, corpus: dict[str, Any]) -> str:
    if is_demo(corpus):
        return "No corpus is set, so this is the demo."
    before, after = _digests(last["corpus"]), _digests(corpus)
    changed = sum(before[key] != after[key] for key in before.keys() & after.keys())
    came, went = len(after.keys() - before.keys()), len(before.keys() - after.keys())
    return f"Corpus files: {len(after):,} ({came:,} new, {changed:,} changed, {went:,} gone)"
