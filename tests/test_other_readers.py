"""Other people's software on our files. Each runs in an environment of its own."""

import json
import subprocess
import textwrap

import pytest
import tokenizers

from support import news, trained
from test_api import TEXTS
from test_exports import FORMS, expected_rows, exported
from test_records import RECORD, ROW, logs

EXPORTED_ARMS = ["char", "charfold", "bpe", "bytes", "classic", "unigram"]


def run_with(packages, project, program, given=None):
    """What `program` leaves in `found`."""
    opening = "import glob, json, sys; given = json.load(sys.stdin)"
    script = "\n".join([opening, textwrap.dedent(program), "print(json.dumps(found))"])
    command = [
        "uv",
        "run",
        "-q",
        "--isolated",
        "--no-project",
        *(f"--with={name}" for name in packages),
        "python",
        "-c",
        script,
    ]
    done = subprocess.run(
        command, cwd=project.folder, input=json.dumps(given), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.install
def test_tokenizers_1(compared):
    program = """
        from tokenizers import Tokenizer
        found = []
        for arm in given[0]:
            loaded = Tokenizer.from_file(f"results/vocab/{arm}/tokenizer.json").compile()
            rows = [loaded.encode(text).ids for text in given[1]]
            found.append([[ids, loaded.decode(ids)] for ids in rows])
    """
    found = run_with(["tokenizers==1.0.1"], compared, program, [EXPORTED_ARMS, TEXTS])
    for arm, pairs in zip(EXPORTED_ARMS, found, strict=True):
        ours = compared.tokenizer(arm)
        assert pairs == [[ids, ours.decode(ids)] for ids in ours.encode_batch(TEXTS)], arm


@pytest.mark.install
def test_transformers(compared):
    program = """
        from transformers import AutoTokenizer
        found = []
        for arm in given[0]:
            loaded = AutoTokenizer.from_pretrained(f"results/vocab/{arm}")
            roles = ("pad", "unk", "cls", "sep", "mask")
            controls = [getattr(loaded, f"{role}_token_id") for role in roles]
            found.append([loaded(given[1]).input_ids, *controls, len(loaded)])
    """
    found = run_with(["transformers==5.27.1"], compared, program, [EXPORTED_ARMS, TEXTS])
    for arm, theirs in zip(EXPORTED_ARMS, found, strict=True):
        ours = compared.tokenizer(arm)
        assert theirs == [
            ours.encode_batch(TEXTS),
            ours.pad_id,
            ours.unk_id,
            ours.cls_id,
            ours.sep_id,
            ours.mask_id,
            ours.size,
        ], arm


@pytest.mark.heavy
def test_megatron(tmp_path):
    project = exported(tmp_path)
    program = """
        from megatron.core.datasets.indexed_dataset import IndexedDataset
        opened = [[IndexedDataset(path[:-4]) for path in sorted(glob.glob(each))] for each in given]
        found = [[row.tolist() for shard in shards for row in shard[:]] for shards in opened]
    """
    patterns = [
        "results/shards/char/train/*.bin",
        *(f"results/exports/char/megatron{form}/train.bin" for form in FORMS),
    ]
    expected = [
        [row["input_ids"] for row in expected_rows(project.ids("char"), form)]
        for form in ["", *FORMS]
    ]
    assert (
        run_with(["megatron-core==0.16.1", "torch==2.13.0"], project, program, patterns) == expected
    )


@pytest.mark.heavy
def test_tensorflow(tmp_path):
    project = exported(tmp_path)
    logs(tmp_path, ROW).build("records")
    program = """
        import tensorflow as tf
        def features(record):
            items = tf.train.Example.FromString(record).features.feature.items()
            return {name: list(getattr(of, of.WhichOneof("kind")).value) for name, of in items}
        datasets = [tf.data.TFRecordDataset(sorted(glob.glob(pattern))) for pattern in given]
        found = [list(map(features, dataset.as_numpy_iterator())) for dataset in datasets]
    """
    patterns = [
        *(f"results/exports/char/tfrecord{form}/train/*" for form in FORMS),
        "results/records/*",
    ]
    expected = [*(expected_rows(project.ids("char"), form) for form in FORMS), [RECORD]]
    assert run_with(["tensorflow-cpu==2.22.1"], project, program, patterns) == expected


@pytest.mark.hub
def test_pretrained_arms_from_the_hub(tmp_path):
    names = {"bert": "google-bert/bert-base-multilingual-cased", "gpt2": "openai-community/gpt2"}
    texts = [*news(30), "Hello world, 你好 [MASK] <|endoftext|> 𠮷"]
    project = trained(
        tmp_path,
        texts,
        *({"name": arm, "kind": "pretrained", "source": name} for arm, name in names.items()),
    )
    for arm, name in names.items():
        theirs = tokenizers.Tokenizer.from_pretrained(name)
        assert project.ids(arm)[:-1] == [
            theirs.encode(text, add_special_tokens=False).ids for text in texts[:-1]
        ]
        assert {project.tokenizer(arm).mask_id, project.tokenizer(arm).sep_id}.isdisjoint(
            project.ids(arm)[-1]
        )
        about = json.loads((tmp_path / "results/vocab" / arm / "arm.json").read_text())["about"]
        assert len(bytes.fromhex(about["revision"])) == 20
    assert (project.tokenizer("bert").cls_id, project.tokenizer("gpt2").sep_id) == (101, 50256)
    bert = project.tokenizer("bert")
    unknown = sum(
        end - start
        for text in texts
        for id, (start, end) in zip(bert.encode(text), bert.offsets(text), strict=True)
        if id == bert.unk_id
    )
    lost = (unknown + "".join(texts).count(" ")) / len("".join(texts))
    assert project.build("metrics").summary("lost_char_rate") == {
        "bert": pytest.approx(lost),
        "gpt2": 0,
    }
