"""`zhtok clean`: deleting the results that the last run's config left out."""

from pathlib import Path

from zhtok import layout
from zhtok.errors import InputError
from zhtok.files import write_json
from zhtok.jobs import ledger
from zhtok.workflow import history
from zhtok.workflow.archive import archive_vocabularies
from zhtok.workflow.lock import take_folder
from zhtok.workflow.unclaimed import described, left_out


def _is_wanted(claim: str) -> bool:
    """`--delete-all-output` deletes an arm's vocabulary and its lists, but not the listed files."""
    path = Path(claim)
    is_listed = path.is_relative_to(layout.SHARDS) or path.is_relative_to(layout.EXPORTS)
    if not is_listed or any(path.glob("*.json")):
        return True
    # A run that failed leaves at least one of these.
    return (layout.VOCAB / path.parts[2] / "arm.json").exists() or any(layout.WORK.glob("pieces/*"))


def clean(dry_run: bool) -> None:
    if not layout.LAST_RUN.exists():
        raise InputError("No run here has said which results it wants. Run the workflow first.")
    if not take_folder(Path.cwd(), wait_for_jobs=True):
        raise InputError(f"another run is at work in {Path.cwd()}.")
    last = history.recall()
    unclaimed = left_out(list(filter(_is_wanted, last["claimed"])))
    if not unclaimed:
        print("Nothing is left out.")
    elif dry_run:
        print(f"Would remove {described(unclaimed)}.")
    else:
        archive_vocabularies()
        doomed = set().union(*unclaimed.values())
        for page in ledger.pages():
            if not doomed.isdisjoint(noted := ledger.noted(page)):
                ledger.settle(page, noted - doomed)
        for by_arm in (last["frozen"], last["announced"]):
            for arm in [arm for arm in by_arm if str(layout.VOCAB / arm) in unclaimed]:
                del by_arm[arm]
        write_json(layout.LAST_RUN, last)
        print(f"Removed {described(unclaimed)}. Vocabularies stay in {layout.ARCHIVE}/.")
