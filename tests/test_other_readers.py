"""Other people's software on our files. Each runs in an environment of its own."""

import json
import subprocess
import textwrap

import pytest
import tokenizers

from support import ROOT, mixed_texts, news, trained
from test_api import TEXTS
from test_exports import FORMS, expected_rows, exported
from test_records import RECORD, ROW, logs

EXPORTED_ARMS = ["char", "charfold", "bpe", "bytes", "classic", "unigram", "bytebpe"]


def run_with(packages, project, program, given=None, with_torch=False):
    """What `program` leaves in `found`. With `with_torch`, the packages go on top of ours."""
    opening = "import glob, json, sys; given = json.load(sys.stdin)"
    script = "\n".join([opening, textwrap.dedent(program), "print(json.dumps(found))"])
    command = [
        "uv",
        "run",
        "-q",
        *(["--no-sync", "--project", ROOT] if with_torch else ["--isolated", "--no-project"]),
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


@pytest.mark.lm
def test_transformers_renders_chats_and_collates_pairs(byte_level):
    program = """
        from transformers import AutoTokenizer, DataCollatorForLanguageModeling
        found, chat = {}, [{"role": "user", "content": "你好"}]
        for arm in ("qwen", "own", "more-300"):
            tok = AutoTokenizer.from_pretrained(f"results/vocab/{arm}")
            ids = tok.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]
            found[arm] = [ids, tok.eos_token_id, tok.bos_token_id, tok.pad_token_id]
        bert = AutoTokenizer.from_pretrained("results/exports/char/bert")
        collate = DataCollatorForLanguageModeling(bert, mlm_probability=1)
        batch = collate([bert("中国", "人民"), bert("中")])
        found["bert"] = [batch[key].tolist() for key in ("labels", "token_type_ids")]
    """
    found = run_with(["transformers==5.27.1"], byte_level, program, with_torch=True)
    chatml = "<|im_start|>user\n你好<|im_end|>\n<|im_start|>assistant\n"
    for arm, text in {"qwen": chatml, "own": "你好<end>", "more-300": "你好</s>"}.items():
        ours = byte_level.tokenizer(arm)
        assert found[arm][:2] == [ours.encode(text, allowed_special="all"), ours.eos_id]
    assert (found["qwen"][2:], found["own"][2:]) == ([None, 1997], [1994, 1993])
    a, b, c, d = byte_level.tokenizer("char").encode("中国人民")
    labels = [[-100, a, b, -100, c, d, -100], [-100, a] + [-100] * 5]
    assert found["bert"] == [labels, [[0, 0, 0, 0, 1, 1, 1], [0] * 7]]


@pytest.mark.llama
@pytest.mark.parametrize("arm", ["qwen", "llama3", "deepseek", "gpt2", "o200k", "ranks"])
def test_llama_cpp(byte_level, tmp_path, arm):
    text = "\n".join([*mixed_texts()[:-3], "I'll say 12345 <|endoftext|>"])
    (tmp_path / "a.txt").write_text(text)
    model = byte_level.folder / "results/exports" / arm / "gguf/vocab.gguf"
    command = ["llama-tokenize", "-m", model, "-f", tmp_path / "a.txt", "--ids", "--no-escape"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == byte_level.tokenizer(arm).encode(text, allowed_special="all")


@pytest.mark.heavy
def test_megatron_builds_the_blend(byte_level, tmp_path):
    program = """
        from types import SimpleNamespace
        from megatron.core.datasets import blended_megatron_dataset_builder as builders
        from megatron.core.datasets.gpt_dataset import GPTDataset, GPTDatasetConfig
        from megatron.core.datasets.utils import get_blend_from_list
        from torch import distributed
        distributed.init_process_group("gloo", store=distributed.HashStore(), rank=0, world_size=1)
        blend = json.load(open("results/exports/qwen/blend/blend.json"))
        tokenizer = SimpleNamespace(eod=given[0], vocab_size=2000, unique_identifiers={})
        config = GPTDatasetConfig(
            random_seed=0, sequence_length=2000, tokenizer=tokenizer, path_to_cache=given[1],
            blend_per_split=[get_blend_from_list(blend[key]) for key in ("train", "valid", "test")],
            reset_position_ids=False, reset_attention_mask=False, eod_mask_loss=False,
        )
        builder = builders.BlendedMegatronDatasetBuilder
        sets = builder(GPTDataset, [40, 4, 4], lambda: True, config).build()
        found = [[(int(s["dataset_id"]), s["tokens"].tolist()) for s in each] for each in sets[:1]]
        assert all(len(each) >= 4 and len(each[0]["tokens"]) == 2000 for each in sets)
    """
    tokenizer = byte_level.tokenizer("qwen")
    given = [tokenizer.eos_id, str(tmp_path)]
    (samples,) = run_with(["megatron-core==0.16.1"], byte_level, program, given, with_torch=True)
    assert len(samples) >= 40 and {source for source, _ in samples} == {0, 1, 2}
    documents = byte_level.documents("qwen")
    for _, ids in samples:
        first, *whole = tokenizer.decode(ids, keep_special=True).split("<|endoftext|>")
        assert set(whole[:-1]) <= set(documents)
        assert all(
            any(part.strip("\ufffd") in each for each in documents) for part in (first, *whole[-1:])
        )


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


@pytest.mark.hub
def test_xlm_roberta_reads_its_control_tokens_as_text(tmp_path):
    arm = {"kind": "pretrained", "source": "FacebookAI/xlm-roberta-base"}
    project = trained(tmp_path, ["a</s>b<pad>"], arm)
    assert min(project.ids("pretrained")[0]) > 3 and project.documents("pretrained") == [
        "a</s>b<pad>"
    ]
