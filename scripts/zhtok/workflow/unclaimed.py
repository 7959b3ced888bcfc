"""The results that the config leaves out, which a run keeps and `zhtok clean` deletes."""

from collections import defaultdict
from pathlib import Path

from zhtok.jobs import ledger

_DEPTHS = {"vocab": 3, "shards": 3, "exports": 4, "lm": 4}  # of the paths that a config claims
LM_TABLES = "compare_lm.all"


def left_out(claimed: list[str]) -> dict[str, set[str]]:
    """Vocabularies, shards, exports and model scores that are not claimed, with their files."""
    groups: dict[str, set[str]] = defaultdict(set)
    for name in ledger.noted(*ledger.pages()):
        if depth := _DEPTHS.get((parts := name.split("/"))[1]):
            groups["/".join(parts[:depth])].add(name)
    groups[LM_TABLES] = ledger.noted(LM_TABLES)
    return {
        group: files
        for group, files in sorted(groups.items())
        if group not in claimed and any(Path(name).exists() for name in files)
    }


def described(unclaimed: dict[str, set[str]]) -> str:
    paths = [Path(group).parts[1:] for group in unclaimed if group != LM_TABLES]
    arms = [parts[1] for parts in paths if parts[0] == "vocab"]
    shards = [parts[1] for parts in paths if parts[0] == "shards" and parts[1] not in arms]
    exports = ["/".join(parts[1:]) for parts in paths if parts[0] == "exports"]
    has_models = LM_TABLES in unclaimed or any(parts[0] == "lm" for parts in paths)
    named = [
        f"{what} {', '.join(names)}"
        for what, names in (("arms", arms), ("shards of", shards), ("exports", exports))
        if names
    ]
    return "; ".join(named + ["language models' scores"] * has_models)
