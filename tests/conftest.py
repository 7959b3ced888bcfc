import fcntl
import json
import shutil

import pytest
from hypothesis import HealthCheck, settings

from cluster import slurm_cluster
from support import SMALL_ARMS, TWO_BATCHES, Project, gold_sentences, jsonl, lines, news, reviews
from zhtok.arms.kinds import KINDS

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
    {"name": "pretrained", "kind": "pretrained", "source": "outside.json"},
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
