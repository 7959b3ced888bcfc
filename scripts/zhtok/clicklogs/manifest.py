"""The lists that end a conversion: the shards, and the rows that were rejected."""

from pathlib import Path
from typing import Any

from zhtok import layout
from zhtok.clicklogs.vocabulary import IdHeader
from zhtok.config import to_json
from zhtok.config.records import Records
from zhtok.files import write_json
from zhtok.jobs import ledger
from zhtok.jobs.job import Job
from zhtok.tables import write_rejected


def list_rejected(path: Path, parts: list[dict[str, Any]]) -> None:
    write_rejected(path, ([part["source"], *row] for part in parts for row in part["rejected"]))


def list_records(
    job: Job,
    schema: Records,
    shards: list[dict[str, Any]],
    inputs: dict[str, Any],
    vocabulary: IdHeader | None,
    path: Path,
) -> None:
    """Shards that are not on the list are deleted, as is a vocabulary that none was made with."""
    outdated = [page for page in ledger.pages() if page.startswith("convert_records.")]
    outdated += [] if vocabulary else ["number_ids.all"]
    kept = (str(layout.RECORDS / shard["name"]) for shard in shards)
    ledger.settle("records", kept, absorbed=outdated)
    listed = [
        {key: shard[key] for key in ("name", "source", "sha256")}
        | {"records": shard["lines"].get("kept", 0)}
        for shard in sorted(shards, key=lambda shard: Path(shard["name"]).name)
    ]
    manifest = {"format": 1, "schema": to_json(schema), "vocabulary": vocabulary, "inputs": inputs}
    write_json(job.result(path), manifest | {"shards": listed})
