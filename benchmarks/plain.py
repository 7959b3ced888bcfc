"""Five vocabularies and their ids the usual way, with jieba and `tokenizers`: `plain.py TEXT`.

It does no needless work: it segments once, on all cores, and encodes BPE in batches.
"""

import sys
from array import array
from collections import Counter
from multiprocessing import Pool

from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers

from timing import read_lines

CONTROL_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
_BATCH = 10_000


def train_bpe(files: list[str], size: int, alphabet: int = 1_000_000) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"\s|\p{N}"), "isolated")
    options = {"min_frequency": 2, "limit_alphabet": alphabet, "show_progress": False}
    trainer = trainers.BpeTrainer(vocab_size=size, special_tokens=CONTROL_TOKENS, **options)
    tokenizer.train(files, trainer)
    return tokenizer


def _numbered(tokens: list[str]) -> dict[str, int]:
    return {token: id for id, token in enumerate(dict.fromkeys(CONTROL_TOKENS + tokens))}


def _cut(line: str) -> str:
    import jieba

    return "\n".join(jieba.cut(line))


def main(text: str) -> None:
    lines = read_lines(text)
    alphabet = [char for char, count in Counter("".join(lines)).most_common() if count >= 3]
    with Pool() as pool:
        cuts = pool.map(_cut, lines, 500)
    counts = Counter(word for cut in cuts for word in cut.split("\n"))
    words = [word for word, _ in counts.most_common(50_000)]
    char, plain, spelled = _numbered(alphabet), _numbered(words), _numbered(words + alphabet)
    ids = {name: array("i") for name in ("char", "word50k", "wordfb", "bpe8k", "bpe32k")}
    for line, cut in zip(lines, cuts, strict=True):
        ids["char"].extend([char.get(each, 1) for each in line])
        for word in cut.split("\n"):
            ids["word50k"].append(plain.get(word, 1))
            units = [word] if word in spelled else word
            ids["wordfb"].extend([spelled.get(unit, 1) for unit in units])
    for size in (8, 32):
        tokenizer = train_bpe([text], 1000 * size, len(alphabet))
        for start in range(0, len(lines), _BATCH):
            for encoding in tokenizer.encode_batch_fast(lines[start : start + _BATCH]):
                ids[f"bpe{size}k"].extend(encoding.ids)
    print({name: len(found) for name, found in ids.items()})


if __name__ == "__main__":
    main(sys.argv[1])
