"""The sentences that open the report."""

from collections.abc import Iterator, Sequence

import pandas as pd

from zhtok.metrics.findings import UNCLEAR
from zhtok.report.results import Results

# An arm that loses this much more text than the best one may not lead on a score that ignores loss.
_TOLERATED_LOSS = 0.01
_MOST_NAMED = 5
_CLAIMS = {
    "chars_per_token": "makes the shortest sequences: {value:.2f} characters a token, for {cost}",
    "word_f1": "agrees best with the gold words: an F1 of {value:.3f}",
    "probe_bigram_accuracy": "serves a linear classifier best: {value:.3f} accuracy with bigrams",
}


def _listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} other arms"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _lead(results: Results, metric: str, ranked: "pd.Series[float]") -> str:
    """How the first of `ranked` stands to the others."""
    leader, *others = ranked.index
    tied = []
    for other in others:
        found = results.difference(metric, leader, other)
        if found is None:
            return " Too few documents are scored to say how sure that is."
        if found.verdict == UNCLEAR:
            tied.append(other)
    if tied:
        return f" There is no clear difference from {_listed(tied)}."
    if not others or not (found := results.difference(metric, leader, others[0])):
        return ""
    gap, low, high = (
        f"{abs(x):.3f}" for x in (found.difference, *sorted((found.low, found.high), key=abs))
    )
    return f" It leads {others[0]} by {gap} (95% interval {low} to {high})."


def _cost(results: Results, arm: str) -> str:
    return f"{results.overall['embedding_parameters'][arm] / 1e6:.1f}M embedding parameters"


def _compressibility(results: Results) -> str:
    if "bits_per_char" not in results.overall:
        if results.sample["is_held_out"]:
            return "Bits per character are not scored: all held-out text repeats training text."
        return (
            "Bits per character are not scored: no text is held out. Scores are on training text."
        )
    ranked = results.overall["bits_per_char"].sort_values(kind="stable")
    best = ranked.index[0]
    tokens = 1000 / results.overall["chars_per_token"][best]
    return (
        f"{best} has the lowest bits per character, {ranked.iloc[0]:.3f}, lost text included."
        f"{_lead(results, 'bits_per_char', ranked)} It takes {tokens:,.0f} tokens for 1,000 "
        f"characters, and {_cost(results, best)}."
    )


def _among_faithful(results: Results) -> Iterator[str]:
    lost = results.overall["lost_char_rate"]
    faithful = results.overall[lost <= lost.min() + _TOLERATED_LOSS]
    opening = "Of the arms that lose little text, " * (len(faithful) < len(lost))
    for metric, claim in _CLAIMS.items():
        if metric in faithful:
            ranked = faithful[metric].sort_values(ascending=False, kind="stable")
            best = ranked.index[0]
            said = claim.format(value=ranked.iloc[0], cost=_cost(results, best))
            yield f"{opening}{best} {said}.{_lead(results, metric, ranked)}"
            opening = opening and "Of the same arms, "


def _losses(results: Results) -> str:
    def lose(arms: "pd.Series[float]") -> str:
        return f"{_listed(list(arms.index))} {'lose' if len(arms) > 1 else 'loses'}"

    lost = results.overall["lost_char_rate"].sort_values(ascending=False, kind="stable")
    parts = [f"{arm} loses {rate:.1%}" for arm, rate in lost[lost >= _TOLERATED_LOSS].items()]
    if len(little := lost[(lost > 0) & (lost < _TOLERATED_LOSS)]):
        parts.append(f"{lose(little)} up to {little.max():.3%}")
    if len(none := lost[lost == 0]):
        parts.append(f"{lose(none)} none")
    return f"Of the text's characters, {'; '.join(parts)}."


def language_model_sentence(models: pd.DataFrame) -> str:
    scores, first = models.groupby("arm", sort=False)["bits_per_char"], models.iloc[0]
    means, spread = scores.mean().sort_values(kind="stable"), (scores.max() - scores.min()).max()
    leader, *others = means.index
    model = (
        f"A small transformer ({first['layers']} layers, width {first['width']}, "
        f"{first['other_parameters']:,} parameters besides embeddings, equal {first['budget']}, "
        f"up to {models['train_characters'].max():,} characters)"
    )
    if scores.size().min() < 2:
        return f"{model} names no winner, since one seed shows no spread."
    is_close = (means - means[leader] <= spread) | (scores.min() <= scores.max()[leader])
    if close := [arm for arm in others if is_close[arm]]:
        return (
            f"{model} names no winner: the spread over seeds, up to {spread:.3f} bits, covers the "
            f"difference between {_listed([leader, *close])}."
        )
    margin = f", {means.iloc[1] - means.iloc[0]:.3f} below {others[0]}" if others else ""
    return (
        f"{model} does best with {leader}: {means.iloc[0]:.3f} bits per character{margin}. "
        f"Seeds differ by up to {spread:.3f}."
    )


def sentences(results: Results) -> list[str]:
    found = [_compressibility(results), *_among_faithful(results), _losses(results)]
    if results.models is not None:
        found.append(language_model_sentence(results.models))
    return found
