"""Ali-CCP to TFRecord in plain Python and TensorFlow: the loop that `records.py` is timed beside.

python plain_records.py config.json out.tfrecord     # prints the seconds of CPU that it took
"""

import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import tensorflow as tf

Features = dict[str, tuple[list[int], list[float]]]


def parsed(items: str) -> Features:
    found: Features = {}
    for item in filter(None, items.rstrip("\n").split("\x01")):
        field, _, rest = item.partition("\x02")
        number, _, weight = rest.partition("\x03")
        ids, weights = found.setdefault(field, ([], []))
        ids.append(int(number))
        weights.append(float(weight))
    return found


def convert(schema: dict, out: str) -> None:
    (source,) = schema["input"]
    fields = schema["single"]["fields"] + schema["weighted"] + schema["unweighted"]
    with open(source["common"]) as lines:
        common = {index: parsed(items) for index, _, items in (line.split(",") for line in lines)}

    def joined() -> Iterator[tuple[list[str], Features]]:
        with open(source["path"]) as lines:
            for line in lines:
                _, *labels, index, _, items = line.split(",")
                yield labels, common[index] | parsed(items)

    counts: Counter[int] = Counter()
    for _, features in joined():
        for each in fields:
            counts.update(features.get(each["field"], [()])[0])
    frequent = sorted(number for number, count in counts.items() if count >= schema["min_count"])
    frequent.sort(key=counts.get, reverse=True)
    first_id = max(each["default"] for each in fields) + 1
    vocabulary = {number: new for new, number in enumerate(frequent, first_id)}

    with tf.io.TFRecordWriter(out) as writer:
        for labels, features in joined():
            example = tf.train.Example()
            feature = example.features.feature
            for name, label in zip(schema["labels"], labels, strict=True):
                feature[name].float_list.value.append(float(label))
            for each in fields:
                ids, weights = features.get(each["field"], ([None], [1.0]))
                default, name = each["default"], each.get("ids", schema["single"]["ids"])
                feature[name].int64_list.value.extend([vocabulary.get(old, default) for old in ids])
                if "weights" in each:
                    feature[each["weights"]].float_list.value.extend(weights)
            writer.write(example.SerializeToString())


if __name__ == "__main__":
    start = time.process_time()
    convert(json.loads(Path(sys.argv[1]).read_bytes()), sys.argv[2])
    print(time.process_time() - start)
