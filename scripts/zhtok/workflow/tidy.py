"""After a run: removing what is out of date, and finding what the config leaves out."""

from collections import defaultdict
from pathlib import Path

from zhtok import layout
from zhtok.files import PARTIAL, read_json, remove
from zhtok.jobs import ledger

# The rule that ends a branch, and the folders in zhtok-work/ of the rules before it.
_BRANCHES = {
    "manifest": ("pieces", "distinct", "words", "merges", "encoded", "exported"),
    "summarize_records": ("common", "counted", "ids", "packed", "converted"),
}
_SCORING_RULES = ("read_references", "measure", "compare", "report")
_DEPTHS = {"vocab": 3, "shards": 3, "exports": 4, "lm": 4}  # of the paths that a config claims
LM_TABLES = "compare_lm.all"


def tidy(outputs: dict[str, list[str]], bases: set[str]) -> None:
    """`outputs` are those of the run's graph, by job. Scores on another basis are out of date."""
    for page in ledger.pages():
        is_score = page.partition(".")[0] in _SCORING_RULES
        if bases and is_score and page not in outputs and ledger.basis_of(page) not in bases:
            ledger.settle(page, [])
    wanted = {path for paths in outputs.values() for path in paths}
    for rule, folders in _BRANCHES.items():
        for folder in folders if f"{rule}.all" in outputs else ():
            for path in list((layout.WORK / folder).rglob("*")):
                if path.is_file() and str(path) not in wanted:
                    path.unlink()
    lists = (*layout.WORK.glob("*/*.list"), *layout.WORK.glob("*/*/*.list"))
    stored = {entry for path in lists for entry in read_json(path)["stored"]}
    for path in (*layout.STORE.glob("*/*"), *layout.RESULTS.rglob(f".*{PARTIAL}")):
        if str(path) not in stored:
            remove(path)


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
