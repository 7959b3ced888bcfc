import fcntl
import json
import shutil

import pytest
from hypothesis import HealthCheck, settings

from cluster import slurm_cluster
from support import (
    SMALL_ARMS,
    TWO_BATCHES,
    Project,
    code_files,
    english,
    gold_sentences,
    jsonl,
    lines,
    news,
    ranks_of,
    reviews,
)
from zhtok.arms.kinds import KINDS
from zhtok.splits.patterns import SPLITS

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

MARKUP = ["<script>window.ran = 1</script>", "=1+1", "$x_$ 语料"]
EVERY_ARM = [
    *SMALL_ARMS,
    "charfold",
    "bpe32k",
    {"name": "bpe-twin", "kind": "bpe", "size": 3000},
    {
        "name": "bytes",
        "kind": "bpe",
        "size": 3000,
        "byte_fallback": True,
        "split_punctuation": True,
    },
    {"name": "inwords", "kind": "bpe", "size": 3000, "within_words": True, "max_token_length": 3},
    {
        "name": "classic",
        "kind": "bpe",
        "size": 3000,
        "drop_whitespace": True,
        "keep_rare_characters": True,
    },
    {"name": "word10", "kind": "word", "size": 10},
    {"name": "digits", "kind": "word", "size": 3000, "single_digits": True},
    {"name": "unigram", "kind": "unigram", "size": 3000},
    {"name": "pinyin", "kind": "subchar", "code": "pinyin", "size": 2000},
    {"name": "pretrained", "kind": "pretrained", "source": "outside.json"},
    {"name": "bytebpe", "kind": "bytebpe", "size": 3000},
    {"name": "extend", "kind": "extend", "source": "outside.json", "add": 1500},
]
ARM_NAMES = [arm if isinstance(arm, str) else arm["name"] for arm in EVERY_ARM]
assert {arm["kind"] for arm in EVERY_ARM if "kind" in arm} | {"char"} == set(KINDS), (
    "add the new kind"
)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """Builds a project once for all of pytest's workers."""
    base = tmp_path_factory.getbasetemp()
    shared = base if worker_id == "master" else base.parent

    def build(name, config, prepare):
        project = Project(shared / name, **config)
        with (shared / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (shared / f"{name}.done").exists():
                prepare(project)
                (shared / f"{name}.done").touch()
        return project

    return build


@pytest.fixture
def done(once, tmp_path):
    """A finished run over two batches, to change and run again."""

    def prepare(project):
        project.write("data/a.txt", lines(news(230)))
        project.write("data/c.txt", lines(news(150, 1000)))
        project.snakemake()

    shutil.copytree(once("reruns", TWO_BATCHES, prepare).folder, tmp_path / "done", symlinks=True)
    return Project(tmp_path / "done", **TWO_BATCHES)


@pytest.fixture
def slurm():
    with slurm_cluster() as prefix:
        yield prefix


def _byte_level_tokenizer():
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=1200,
        special_tokens=["<s>", "</s>"],
        show_progress=False,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
    )
    tokenizer.train_from_iterator(reviews()[:300], trainer)
    return tokenizer.to_str()


@pytest.fixture(scope="session")
def compared(once):
    """A whole run with an arm of every sort, and markup in its text and its sources' names."""

    def prepare(project):
        odd = [
            f"{text} 我[MASK]爱[PAD] 1 2\t3\u3000你好12 ok {n}"
            for n in range(40)
            for text in MARKUP
        ]
        project.write("news.txt", lines(news(600)))
        project.write("mixed.jsonl", jsonl(reviews()[:300] + odd))
        project.write("other.txt", lines(MARKUP[0] + text for text in reviews("neg")[500:560]))
        project.write("gold.txt", lines(" ".join(words) for words in gold_sentences()[5000:5100]))
        labelled = [
            {"text": text, "label": label}
            for label in ("pos", "neg")
            for text in reviews(label)[1000:1120]
        ]
        project.write("labelled.jsonl", lines(map(json.dumps, labelled)))
        project.write("outside.json", _byte_level_tokenizer())
        project.build("all")

    sources = [
        {"name": MARKUP[0], "path": "news.txt"},
        {"name": MARKUP[1], "path": "mixed.jsonl"},
        {"name": MARKUP[2], "path": "other.txt", "eval_only": True},
    ]
    config = {
        "corpus": sources,
        "arms": EVERY_ARM,
        "heldout": 0.15,
        "gold": "gold.txt",
        "labelled": "labelled.jsonl",
    }
    return once("compared", config, prepare)


@pytest.fixture(scope="session")
def byte_level(once):
    """Byte-level arms of every sort, on Chinese, English and code, with their exports."""

    def prepare(project):
        project.write("news.txt", lines(news(400)))
        project.write("english.txt", lines(english()))
        for path in code_files():
            project.write(f"code/{path.name}", path.read_text())
        project.write("code/package.json", "{\n}")
        project.write("chat.jinja", "{{ messages[0].content }}<end>")
        project.write("terms.txt", "\ufeff对乙酰氨基酚\r\n\r\n对乙酰水杨酸\n维生素B12\n")
        project.write("ranks.tiktoken", ranks_of(_byte_level_tokenizer()))
        base = json.loads(_byte_level_tokenizer())
        base["normalizer"], vocab = {"type": "NFC"}, base["model"]["vocab"]
        vocab["<unused>"] = vocab.pop("ñ")  # the byte 0xF1
        think = base["added_tokens"][0] | {"id": len(vocab), "content": "<think>", "special": False}
        base["added_tokens"].append(think)
        project.write("base/tokenizer.json", json.dumps(base))
        settings = {
            "eos_token": {"__type": "AddedToken", "content": "</s>"},
            "chat_template": "{{ messages[0].content }}</s>",
        }
        project.write("base/tokenizer_config.json", json.dumps(settings))
        project.build("all")

    own = {"special_tokens": ["<pad>", "<go>", "<end>"], "eos_token": "<end>", "bos_token": "<go>"}
    own |= {"pad_token": "<pad>", "reserved": 4, "chat_template": "chat.jinja"}
    ranks = {"kind": "pretrained", "source": "ranks.tiktoken", "split": "qwen"}
    arms = [
        *({"name": split, "kind": "bytebpe", "size": 2000, "split": split} for split in SPLITS),
        {"name": "own", "kind": "bytebpe", "size": 2000, "split": {"regex": r"\w+"}, **own},
        {"name": "ranks", **ranks, "special_tokens": {"<|endoftext|>": 1300}},
        {"name": "base", "kind": "pretrained", "source": "base"},
        {
            "name": "more",
            "kind": "extend",
            "source": "base",
            "add": [300, 1200],
            "terms": "terms.txt",
        },
        "char",
    ]
    corpus = [
        "news.txt",
        {"name": "../english", "path": "english.txt"},
        {"path": "code", "document": "file", "weight": 2.5},
    ]
    exports = [
        {"format": "blend", "sequence_length": 2000, "arms": ["qwen"]},
        "tiktoken",
        "gguf",
        "bert",
    ]
    config = {"corpus": corpus, "arms": arms, "shards": ["qwen", "more-1200"], "exports": exports}
    config |= {"heldout": 0.1, "piece_bytes": 50_000, "evaluation": {"train_chars": 30_000}}
    return once("byte_level", config, prepare)
