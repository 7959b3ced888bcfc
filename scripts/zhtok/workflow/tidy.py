"""After a run: removing what is out of date."""

from zhtok import layout
from zhtok.files import PARTIAL, read_json, remove
from zhtok.jobs import ledger

# The rule that ends a branch, and the folders in zhtok-work/ of the rules before it.
_BRANCHES = {
    "manifest": ("pieces", "distinct", "words", "merges", "encoded", "exported"),
    "summarize_records": ("common", "counted", "ids", "packed", "converted"),
}
_SCORING_RULES = ("read_references", "measure", "compare", "report")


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
