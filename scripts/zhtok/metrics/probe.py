"""How well a linear classifier does on an arm's tokens."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from zhtok.metrics.evidence import Evidence, metric
from zhtok.metrics.homophones import misspelled
from zhtok.metrics.scores import Score
from zhtok.text.arrays import Array, Texts

_PENALTIES = (0.1, 0.5, 2.5)  # the values of C that cross-validation chooses from
_FOLDS = 3


def _counts(rows: Array, keys: Array, documents: int) -> Any:
    from scipy.sparse import coo_array

    distinct, columns = np.unique(keys, return_inverse=True)
    places = rows.astype(np.int32), columns.astype(np.int32)
    return coo_array((np.ones(len(keys)), places), (documents, len(distinct) + 1)).tocsr()


def _predicted(counts: Any, labels: Array, is_train: Array, is_test: Array) -> Array:
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.model_selection import GridSearchCV, StratifiedKFold
    from sklearn.svm import LinearSVC

    counts = counts[:, np.append(np.unique(counts[is_train].indices), -1)]  # never no column
    features = TfidfTransformer(sublinear_tf=True).fit(counts[is_train]).transform(counts)
    folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=0)
    search = GridSearchCV(
        LinearSVC(dual=True, tol=0.01, random_state=0), {"C": _PENALTIES}, cv=folds
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        search.fit(features[is_train], labels[is_train])
    return search.predict(features[is_test])


@metric
def probe(arm: Evidence) -> Iterator[Score]:
    if not (labelled := arm.labelled):
        return
    from scipy.sparse import hstack

    # Each text again with homophones, to be tested on. No model learns from those.
    texts = Texts.join([labelled.texts, misspelled(labelled.texts, arm.settings.homophone_share)])
    labels, sources, is_test = (
        np.tile(each, 2) for each in (labelled.labels, labelled.documents.sources, labelled.is_test)
    )
    (ids, bounds), count = arm.encoder.ids(texts), len(texts)
    is_train = ~is_test & (np.arange(count) < len(labelled.texts))
    rows = np.repeat(np.arange(count), np.diff(bounds))
    is_pair = rows[1:] == rows[:-1]
    unigrams = _counts(rows, ids, count)
    pairs = (ids[:-1].astype(np.int64) * arm.size + ids[1:])[is_pair]
    both = hstack([unigrams, _counts(rows[1:][is_pair], pairs, count)], "csr")
    for name, counts in (("probe_unigram_accuracy", unigrams), ("probe_bigram_accuracy", both)):
        right = np.zeros(count)
        for source in range(len(labelled.documents.names)):
            train, test = (sources == source) & is_train, (sources == source) & is_test
            right[test] = _predicted(counts, labels, train, test) == labels[test]
        clean, wrong = right.reshape(2, -1)
        yield from labelled.documents.ratio(
            name, clean, np.ones_like(clean), among=labelled.is_test
        )
    yield from labelled.documents.ratio(
        "probe_homophone_drop", clean - wrong, np.ones_like(clean), among=labelled.is_test
    )
