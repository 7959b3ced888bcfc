"""Where a run keeps things, relative to its working directory."""

from pathlib import Path

RESULTS = Path("results")
VOCAB = RESULTS / "vocab"
SHARDS = RESULTS / "shards"
EXPORTS = RESULTS / "exports"
METRICS = RESULTS / "metrics"
PLOTS = RESULTS / "plots"
RECORDS = RESULTS / "records"
MANIFEST = RESULTS / "manifest.json"
RECORDS_MANIFEST = RESULTS / "records.json"
SUMMARY = METRICS / "summary.csv"
REPORT = RESULTS / "report.html"
LEDGER = RESULTS / ".written"  # the name of each result, noted before it is written

ARCHIVE = Path("vocab-archive")

WORK = Path("zhtok-work")
DEMO = WORK / "demo"
STORE = WORK / "store"  # what jobs make of each piece, named by content
TASKS = WORK / "tasks"  # each job's arguments
RECEIPTS = WORK / "receipts"  # what each finished job made
PLAN = WORK / "plan.pickle"  # for Snakemake on a cluster's nodes
FAILURES = WORK / "failures"  # messages for the terminal
