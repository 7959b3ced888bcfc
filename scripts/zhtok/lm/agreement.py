"""How well each cheap score ranks the arms as trained models do."""

from typing import Any

import pandas as pd

from zhtok.config import OVERALL
from zhtok.metrics.findings import MODEL_BITS, MOST_LOSS, Row

# Each cheap score, and whether it is taken to be better when higher. n-gram orders come besides.
_IS_HIGHER_BETTER = {
    "bits_per_char": False,
    "chars_per_token": True,
    "vocab_size": True,
    "renyi_efficiency": True,
    "shannon_efficiency": True,
    "vocab_use": True,
    "rare_entry_rate": False,
    "homophone_changed_tokens": False,
    "word_f1": True,
    "crossing_rate": False,
    "probe_unigram_accuracy": True,
    "probe_bigram_accuracy": True,
}


def cheap_scores(rows: list[Row]) -> pd.DataFrame:
    """A row for each arm that keeps the text; a column for each score, and one for the models'."""
    table = pd.DataFrame([row for row in rows if row.source == OVERALL])
    is_order = (table["metric"] == "bits_per_char") & (table["part"] != "")
    table.loc[is_order, "metric"] = orders = table["part"][is_order]
    table = table[is_order | (table["part"] == "")]
    scores = table.pivot(index="arm", columns="metric", values="value")
    names = [name for name in (*orders.unique(), *_IS_HIGHER_BETTER, MODEL_BITS) if name in scores]
    return scores.loc[scores["lost_char_rate"] <= MOST_LOSS, names]


def _correlations(scores: pd.DataFrame) -> "pd.Series[float]":
    """Spearman's, signed so that 1 is full agreement and -1 a score that points the wrong way."""
    signs = [-1 if _IS_HIGHER_BETTER.get(name) else 1 for name in scores.columns]
    return scores.corr("spearman", min_periods=3)[MODEL_BITS] * signs


def agreement(scores: pd.DataFrame) -> list[dict[str, Any]]:
    """Over all arms, and over those of the most common size, which a probe compares most fairly."""
    same = scores[scores["vocab_size"].isin(scores["vocab_size"].mode()[:1])]
    overall, at_one_size = _correlations(scores), _correlations(same)
    return [
        {
            "score": name,
            "arms": len(scores),
            "spearman": overall[name],
            "arms_of_one_size": len(same),
            "spearman_at_one_size": at_one_size[name],
        }
        for name in scores.columns.drop(MODEL_BITS)
    ]
