"""The sentences that open the report."""

from collections.abc import Iterator, Sequence

import pandas as pd

from zhtok.metrics.findings import UNCLEAR
from zhtok.report.results import Results

# An arm that loses this much more text than the best one may not lead on a score that ignores loss.
_TOLERATED_LOSS = 0.01


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _lead(results: Results, metric: str, ranked: "pd.Series[float]", form: str) -> str:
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
        return f" There is no clear difference between it and {_listed(tied)}."
    if not others or not (found := results.difference(metric, leader, others[0])):
        return ""
    gap, low, high = (
        form.format(abs(x)) for x in (found.difference, *sorted((found.low, found.high), key=abs))
    )
    return f" It leads {others[0]} by {gap} (95% interval {low} to {high})."


def _cost(results: Results, arm: str) -> str:
    row = results.overall.loc[arm]
    return f"{row['embedding_parameters'] / 1e6:.1f}M embedding parameters"


def _compressibility(results: Results) -> Iterator[str]:
    if "bits_per_char" not in results.overall:
        reason = "no held-out document is new to the training text"
        yield f"Bits per character are not scored: {reason if results.sample['is_held_out'] else 'no text is held out, so the other scores are on training text'}."
        return
    ranked = results.overall["bits_per_char"].sort_values(kind="stable")
    best = ranked.index[0]
    yield (
        f"{best} has the lowest bits per character, {ranked.iloc[0]:.3f}, with lost text charged for."
        + _lead(results, "bits_per_char", ranked, "{:.3f}")
        + f" It takes {1000 / results.overall['chars_per_token'][best]:,.0f} tokens for 1,000 characters, and {_cost(results, best)}."
    )


def _among_faithful(results: Results) -> Iterator[str]:
    lost = results.overall["lost_char_rate"]
    faithful = results.overall[lost <= lost.min() + _TOLERATED_LOSS]
    opening = "Of the arms that lose little text, " if len(faithful) < len(lost) else ""
    ranked = faithful["chars_per_token"].sort_values(ascending=False, kind="stable")
    yield (
        f"{opening}{ranked.index[0]} makes the shortest sequences, at {ranked.iloc[0]:.2f} characters a token, for {_cost(results, ranked.index[0])}."
        + _lead(results, "chars_per_token", ranked, "{:.3f}")
    )
    for metric, claim in (
        ("word_f1", "agrees best with the gold words, at an F1 of"),
        (
            "probe_bigram_accuracy",
            "serves a linear classifier best, at an accuracy with bigrams of",
        ),
    ):
        if metric in faithful:
            ranked = faithful[metric].sort_values(ascending=False, kind="stable")
            lead = _lead(results, metric, ranked, "{:.3f}")
            yield f"{opening and 'Of those, '}{ranked.index[0]} {claim} {ranked.iloc[0]:.3f}.{lead}"


def _losses(results: Results) -> Iterator[str]:
    lost = results.overall["lost_char_rate"].sort_values(ascending=False, kind="stable")
    much, little = lost[lost >= _TOLERATED_LOSS], lost[(lost > 0) & (lost < _TOLERATED_LOSS)]
    parts = [f"{arm} loses {rate:.1%} of the characters" for arm, rate in much.items()]
    if len(little):
        parts.append(
            f"{_listed(list(little.index))} {'lose' if len(little) > 1 else 'loses'} up to {little.max():.3%}"
        )
    if len(none := lost[lost == 0]):
        parts.append(f"{_listed(list(none.index))} {'lose' if len(none) > 1 else 'loses'} nothing")
    yield f"Lost text: {'; '.join(parts)}."


def language_model_sentence(models: pd.DataFrame) -> str:
    scores = models.groupby("arm", sort=False)["bits_per_char"]
    means = scores.mean().sort_values(kind="stable")
    spread, first = float((scores.max() - scores.min()).max()), models.iloc[0]
    leader, *others = means.index
    about = (
        f"A very small transformer ({first['layers']} layers, width {first['width']}, "
        if first["other_parameters"] < 1e6
        else f"A small transformer ({first['layers']} layers, width {first['width']}, "
    ) + (
        f"{first['other_parameters']:,} parameters besides embeddings, equal {first['budget']}, "
        f"up to {models['train_characters'].max():,} characters)"
    )
    if scores.size().min() < 2:
        return f"{about} names no winner, since one seed shows no spread."
    close = [
        arm
        for arm in others
        if means[arm] - means[leader] <= spread or scores.min()[arm] <= scores.max()[leader]
    ]
    if close:
        tied = _listed([leader, *close])
        return f"{about} names no winner: the spread over seeds, up to {spread:.3f} bits, covers the difference between {tied}."
    margin = f", {means.iloc[1] - means.iloc[0]:.3f} below {others[0]}" if others else ""
    return f"{about} does best with {leader}: {means.iloc[0]:.3f} bits per character{margin}. Seeds differ by up to {spread:.3f}."


def sentences(results: Results) -> list[str]:
    found = [*_compressibility(results), *_among_faithful(results), *_losses(results)]
    if results.models is not None:
        found.append(language_model_sentence(results.models))
    return found
