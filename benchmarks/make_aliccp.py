"""Writes files with the layout, the fields and the skew of the Ali-CCP download.

./run benchmarks/make_aliccp.py folder/ 1000000 [--split test] [--sorted]

The real set has 58 samples to a common row, which adds 610 values to a sample, and its ids reach
10,091,378. Within those, each field's range and the shapes of the skews are guesses.
"""

import argparse
import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SAMPLES_A_COMMON_ROW = 58
ROWS_AT_A_TIME = {"common": 2_000, "sample": 100_000}
# Each field's number of ids, and its mean number of values in a row. Below 1, that is a chance.
COMMON_FIELDS = {
    "101": (444_000, 0.99), "109_14": (12_500, 92), "110_14": (2_980_000, 204),
    "127_14": (410_000, 148), "150_14": (100_000, 157), "121": (97, 0.95), "122": (13, 0.95),
    "124": (2, 0.95), "125": (7, 0.95), "126": (3, 0.5), "127": (3, 0.95), "128": (2, 0.95),
    "129": (4, 0.7),
}  # fmt: skip
SAMPLE_FIELDS = {
    "205": (4_340_000, 1), "206": (9_000, 1), "207": (690_000, 1), "210": (100_000, 4.5),
    "216": (280_000, 0.8), "301": (3, 1), "508": (8_200, 0.7), "509": (470_000, 0.25),
    "702": (160_000, 0.3), "853": (87_544, 1.5),
}  # fmt: skip
WEIGHTED = {"109_14", "110_14", "127_14", "150_14", "508", "509", "702", "853"}
FIELDS = COMMON_FIELDS | SAMPLE_FIELDS
FIRST_IDS = dict(zip(FIELDS, np.cumsum([1, *(ids for ids, _ in FIELDS.values())]), strict=False))
WEIGHTS = pa.array(["1.0", *(f"{np.log(count):.6g}" for count in range(2, 200))])
_SCATTER = 2_654_435_761  # a prime: frequent ids lie all over a field's range


def text(numbers: np.ndarray) -> pa.Array:
    return pa.array(numbers).cast(pa.string())


def features(random: np.random.Generator, fields: dict, activity: np.ndarray) -> list[pa.Array]:
    """The columns feature_count and features. An id's frequency falls as 1 / its rank."""
    owners, items = [], []
    for name, (size, mean) in fields.items():
        if mean > 1:
            counts = random.poisson(mean * activity)
        else:
            counts = (random.random(len(activity)) < mean).astype(np.int64)
        ranks = ((size + 1) ** random.random(counts.sum())).astype(np.int64) - 1
        weights = random.geometric(0.3, len(ranks)).clip(max=len(WEIGHTS) - 1) * (name in WEIGHTED)
        ids = text(FIRST_IDS[name] + ranks * _SCATTER % size)
        items.append(
            pc.binary_join_element_wise(f"{name}\x02", ids, "\x03", WEIGHTS.take(weights), "")
        )
        owners.append(np.repeat(np.arange(len(activity)), counts))
    rows = np.concatenate(owners)
    counts = np.bincount(rows, minlength=len(activity))
    by_row = pa.concat_arrays(items).take(np.argsort(rows, kind="stable"))
    lists = pa.ListArray.from_arrays(np.append(0, counts.cumsum()), by_row)
    return [text(counts), pc.binary_join(lists, "\x01")]


def lines(columns: list[pa.Array]) -> bytes:
    return ("\n".join(pc.binary_join_element_wise(*columns, ",").to_pylist()) + "\n").encode()


def write_files(folder: Path, samples: int, split: str = "train", is_sorted: bool = False) -> dict:
    """Returns the source that reads them."""
    random, users = (
        np.random.default_rng(zlib.crc32(split.encode())),
        -(-samples // SAMPLES_A_COMMON_ROW),
    )
    indexes = pa.array([f"{key:016x}" for key in random.integers(2**63, size=users)])
    folder.mkdir(parents=True, exist_ok=True)
    path, common = (
        folder / f"{name}_{split}.csv" for name in ("sample_skeleton", "common_features")
    )
    with common.open("wb") as file:
        for first in range(0, users, ROWS_AT_A_TIME["common"]):
            own = indexes[first : first + ROWS_AT_A_TIME["common"]]
            activity = random.gamma(1.5, 1 / 1.5, len(own))
            file.write(lines([own, *features(random, COMMON_FIELDS, activity)]))

    popularity = random.lognormal(0, 1, users)
    chosen = random.choice(users, samples, p=popularity / popularity.sum())
    chosen = np.sort(chosen) if is_sorted else chosen
    with path.open("wb") as file:
        for first in range(0, samples, ROWS_AT_A_TIME["sample"]):
            own = chosen[first : first + ROWS_AT_A_TIME["sample"]]
            clicks = random.random(len(own)) < 0.039
            conversions = random.random(len(own)) < np.where(clicks, 0.0054, 0.00001)
            columns = [first + 1 + np.arange(len(own)), clicks.astype(int), conversions.astype(int)]
            rest = features(random, SAMPLE_FIELDS, np.ones(len(own)))
            file.write(lines([*map(text, columns), indexes.take(own), *rest]))
    return {"name": split, "path": str(path), "common": str(common)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("samples", type=int)
    parser.add_argument("--split", default="train", help="in the files' names; also the seed")
    parser.add_argument("--sorted", action="store_true", help="keep a user's samples together")
    options = parser.parse_args()
    write_files(options.folder, options.samples, options.split, options.sorted)
