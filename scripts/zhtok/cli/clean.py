"""`zhtok clean`: deleting the results that the last run's config left out."""

from pathlib import Path

from zhtok import layout
from zhtok.errors import InputError
from zhtok.files import remove, write_json
from zhtok.jobs import ledger
from zhtok.workflow import history, tidy
from zhtok.workflow.archive import archive_vocabularies
from zhtok.workflow.lock import take_folder

_LISTS = {"shards": "shards.json", "exports": "export.json"}


def _has_its_list(claim: str) -> bool:
    """`--delete-all-output` deletes a list, and leaves the files that were on it."""
    name = _LISTS.get(Path(claim).parts[1]) if "/" in claim else None
    return name is None or Path(claim, name).exists()


def clean(dry_run: bool) -> None:
    if not layout.LAST_RUN.exists():
        raise InputError("No run here has said which results it wants. Run the workflow first.")
    if not take_folder(Path.cwd(), wait_for_jobs=True):
        raise InputError(f"another run is at work in {Path.cwd()}.")
    last = history.recall()
    unclaimed = tidy.left_out(list(filter(_has_its_list, last["claimed"])))
    if not unclaimed:
        print("Nothing is left out.")
    elif dry_run:
        print(f"Would remove {tidy.described(unclaimed)}.")
    else:
        archive_vocabularies()
        doomed = set().union(*unclaimed.values())
        for page in ledger.pages():
            if not doomed.isdisjoint(noted := ledger.noted(page)):
                ledger.settle(page, noted - doomed)
        remove(layout.CHECKPOINTS)
        for by_arm in (last["frozen"], last["announced"]):
            for arm in [arm for arm in by_arm if str(layout.VOCAB / arm) in unclaimed]:
                del by_arm[arm]
        write_json(layout.LAST_RUN, last)
        print(f"Removed {tidy.described(unclaimed)}. Vocabularies stay in {layout.ARCHIVE}/.")
