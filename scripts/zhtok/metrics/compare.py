"""The arms' scores side by side: tidy tables, the summary, and differences with intervals."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, permutations
from pathlib import Path

import numpy as np

from zhtok.config import OVERALL
from zhtok.jobs.job import Job
from zhtok.metrics.findings import MARGINS, UNCLEAR, Comparison, Difference, Measured, Row
from zhtok.metrics.scores import Score, interval
from zhtok.tables import write_csv

_FIRST_COLUMNS = ("vocab_size", "chars_per_token", "lost_char_rate", "bits_per_char")

WholeScores = dict[tuple[str, str], Score]  # by source and metric


def _whole_scores(arm: Measured) -> WholeScores:
    scores = (score for table in arm.scores.values() for score in table if not score.part)
    return {(score.source, score.metric): score for score in scores}


def rows_of(arm: str, scores: Iterable[Score]) -> list[Row]:
    return [
        Row(arm, score.source, score.metric, score.part, score.value, *interval(score.resampled))
        for score in scores
    ]


def differences_of(arms: dict[str, WholeScores]) -> Iterator[Difference]:
    for (first, ours), (second, theirs) in combinations(arms.items(), 2):
        for (source, metric), score in ours.items():
            other = theirs.get((source, metric))
            if other is None or score.resampled is None or other.resampled is None:
                continue
            gap, (low, high) = (
                score.value - other.value,
                interval(score.resampled - other.resampled),
            )
            is_clear = (low > 0 or high < 0) and abs(gap) > MARGINS.get(metric, 1e-9)
            verdict = ("higher" if gap > 0 else "lower") if is_clear else UNCLEAR
            yield Difference(metric, source, first, second, gap, low, high, verdict)


def _summary(arms: list[Measured]) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for arm in arms:
        overall = [score for score in _whole_scores(arm).values() if score.source == OVERALL]
        row: dict[str, object] = {"arm": arm.name, **dict.fromkeys(_FIRST_COLUMNS, np.nan)}
        row |= {score.metric: score.value for score in overall}
        for score in overall:
            if score.resampled is not None:
                row[f"{score.metric}_low"], row[f"{score.metric}_high"] = interval(score.resampled)
        rows.append(row)
    return rows


def _overlaps(arms: list[Measured]) -> list[tuple[str, str, int, float]]:
    entries = {arm.name: set(arm.entries) for arm in arms}
    shared = {pair: len(entries[pair[0]] & entries[pair[1]]) for pair in combinations(entries, 2)}
    shared |= {(second, first): count for (first, second), count in shared.items()}
    return [
        (*pair, shared[pair], shared[pair] / max(len(entries[pair[0]]), 1))
        for pair in permutations(entries, 2)
    ]


def compare_arms(job: Job, arms: list[Measured], paths: list[Path]) -> Comparison:
    """Writes the tables that `paths` name."""
    path_of = {path.stem: path for path in paths}

    def write(name: str, header: Sequence[str], rows: Sequence[Iterable[object]]) -> None:
        if name in path_of:
            write_csv(job.result(path_of[name]), header, rows)

    tables = {
        table: [row for arm in arms for row in rows_of(arm.name, arm.scores[table])]
        for table in arms[0].scores
    }
    for table, rows in tables.items():
        write(table, Row._fields, rows)
    differences = list(differences_of({arm.name: _whole_scores(arm) for arm in arms}))
    overlaps, summary = _overlaps(arms), _summary(arms)
    write("differences", Difference._fields, differences)
    write("overlap", ["arm", "other", "shared_entries", "share_of_arm"], overlaps)
    columns = list(dict.fromkeys(chain(*summary)))
    write("summary", columns, [[row.get(column, np.nan) for column in columns] for row in summary])

    slim = [replace(arm, scores={}, entries=[]) for arm in arms]
    return Comparison(slim, list(chain(*tables.values())), differences, overlaps)
