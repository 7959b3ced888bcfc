"""The masked objective and its tasks."""

from functools import cache

import numpy as np
import pytest

from conftest import ARM_NAMES
from support import gold_sentences, lines, news
from zhtok.arms.encoder import encoder_for
from zhtok.arms.vocabulary import read_vocabulary
from zhtok.errors import InputError
from zhtok.lm.examples import NO_TARGET
from zhtok.lm.masked_data import MaskedArm, hidden_characters
from zhtok.text.arrays import Texts


@cache
def masked_arm(folder):
    return MaskedArm(encoder_for(read_vocabulary(folder)))


def test_whole_jieba_words_are_hidden():
    import jieba

    texts = news(40)
    is_hidden = iter(hidden_characters(Texts.of(texts), "words").tolist())
    words = [{next(is_hidden) for _ in word} for text in texts for word in jieba.cut(text)]
    assert max(map(len, words)) == 1 and 0.2 < words.count({True}) / len(words) < 0.3


@pytest.mark.parametrize("name", ["bytes", "bytebpe", "pretrained"])
def test_every_arm_hides_the_same_text(compared, name):
    arm, texts = masked_arm(compared.folder / "results/vocab" / name), Texts.of(news(20))
    is_hidden = hidden_characters(texts, "words")
    cloze, spelled = arm.cloze(texts, is_hidden), arm.encoder.spellings
    hidden, shown = cloze.targets[cloze.ids == arm.mask], cloze.ids[cloze.targets == NO_TARGET]
    for ids, chosen in (
        (hidden, is_hidden),
        (shown[~np.isin(shown, [arm.cls, arm.sep])], ~is_hidden),
    ):
        assert b"".join(spelled[id] for id in ids).decode() == "".join(
            map(chr, texts.chars[chosen])
        )
    assert set(cloze.ids[cloze.bounds[:-1]]) == {arm.cls}
    assert set(cloze.ids[cloze.bounds[1:] - 1]) == {arm.sep}
    assert arm.symbols == len(spelled) + {"bytes": 0, "bytebpe": 3, "pretrained": 1}[name]


@pytest.mark.parametrize("name", ARM_NAMES)
def test_a_boundary_can_be_tagged_once_where_a_token_ends(compared, name):
    words = [*gold_sentences()[7], "𠮷野", "Li ", "Ming"]
    text, arm = "".join(words), masked_arm(compared.folder / "results/vocab" / name)
    ends = np.cumsum(list(map(len, words))) - [word.endswith(" ") for word in words]
    targets = arm.tagged(Texts.of([text]), np.isin(np.arange(len(text)) + 1, ends)).targets
    cuts = {len(text[:end].rstrip()) for end in arm.encoder.tokens(Texts.of([text])).ends}
    assert targets[targets != NO_TARGET].tolist() == [int(cut in ends) for cut in sorted(cuts)]


@pytest.mark.lm
def test_tasks_show_what_an_arm_gives_up(project):
    """甲乙 is one token for BPE, and two words."""
    rng = np.random.default_rng(0)
    sentences = [rng.choice(["甲 乙", "丙丁", "他", "她"], 12) for _ in range(400)]
    texts = ["".join(words).replace(" ", "") for words in sentences]
    project.write("data/a.txt", lines(texts))
    project.write("gold.txt", lines(map(" ".join, sentences)))
    cues = "他她" * 200
    rows = [
        f"{text[:9].replace('他', '').replace('她', '')}{cue * 3}{n},{cue}"
        for n, (text, cue) in enumerate(zip(texts, cues, strict=True))
    ]
    project.write("who.csv", lines(["text,label", *rows]))
    tiny = {"objective": "masked", "layers": 1, "width": 32, "context": 32, "task_epochs": 8}
    project.config |= {"arms": ["char", {"kind": "bytebpe", "size": 280}], "lm": tiny, "shards": []}
    with pytest.raises(InputError, match="needs `labelled` or `gold`"):
        project.build("lm")

    project.config |= {
        "gold": "gold.txt",
        "labelled": "who.csv",
        "evaluation": {"homophone_share": 1},
    }
    rows = {
        (row["arm"], row["task"], row["seed"]): row for row in project.build("lm").table("lm_tasks")
    }
    assert len(rows) == 8

    def score(arm, task, column="accuracy"):
        return float(rows[arm, task, "2"][column])

    assert score("char", "who") > 0.95 and score("char", "who", "homophone_accuracy") < 0.1
    assert score("char", "gold: word boundaries") > 0.98
    low, mean, high = (
        score("bytebpe", "gold: word boundaries", key) for key in ("low", "mean_accuracy", "high")
    )
    assert 0.4 < low < mean < high < 0.85
    assert (
        "accuracy" in project.output
        and "gold: word boundaries" in project.results()["report.html"].decode()
    )
    assert project.table("recommendation")[0]["evidence"] == "accuracy"
