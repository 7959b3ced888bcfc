"""Where a run keeps things, relative to its working directory. Rules name their own files."""

from pathlib import Path

RESULTS = Path("results")
VOCAB = RESULTS / "vocab"
SHARDS = RESULTS / "shards"
EXPORTS = RESULTS / "exports"
METRICS = RESULTS / "metrics"
PLOTS = RESULTS / "plots"
RECORDS = RESULTS / "records"
RECORDS_VOCAB = RESULTS / "records_vocab"
MANIFEST = RESULTS / "manifest.json"
SUMMARY = METRICS / "summary.csv"
RECOMMENDATION = METRICS / "recommendation.csv"
REPORT = RESULTS / "report.html"
LEDGER = RESULTS / ".written"  # the name of each result, noted before it is written
LAST_RUN = RESULTS / ".last-run.json"

ARCHIVE = Path("vocab-archive")

WORK = Path("zhtok-work")
DEMO = WORK / "demo"
STORE = WORK / "store"  # what jobs make of each piece, named by content
CHECKPOINTS = WORK / "checkpoints"
DEVICES = WORK / "devices"  # a lock for each GPU
FAILURES = WORK / "failures"  # messages for the terminal
RUN_LOCK, JOBS_LOCK = WORK / "lock", WORK / "jobs.lock"
