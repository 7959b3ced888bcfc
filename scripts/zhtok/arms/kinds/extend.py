"""Someone else's byte-level BPE, trained further on the corpus. Every old id keeps its token."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from zhtok.arms.kinds import pretrained
from zhtok.arms.options import ByteTrainingOptions, Size
from zhtok.arms.vocabulary import Vocabulary

if TYPE_CHECKING:
    from zhtok.arms.training import TrainingCorpus


@dataclass(frozen=True, kw_only=True)
class Options(pretrained.SourceOptions, ByteTrainingOptions):
    size_key: ClassVar[str] = "add"
    add: Size
    allow_ascii: bool = False
    terms: tuple[str, ...] | str = ()  # a list, or a file with one per line

    def __post_init__(self) -> None:
        pretrained.SourceOptions.__post_init__(self)
        ByteTrainingOptions.__post_init__(self)

    def terms_file(self) -> list[Path]:
        return [Path(self.terms).expanduser()] if isinstance(self.terms, str) else []

    def local_files(self) -> list[Path]:
        own = pretrained.SourceOptions.local_files(self) + self.terms_file()
        return own + ByteTrainingOptions.local_files(self)


def learn_merges(options: Options, corpus: "TrainingCorpus") -> list[tuple[str, str]]:
    from zhtok.arms.byte_training import learn_byte_merges
    from zhtok.arms.extension import starting_point
    from zhtok.arms.outside_bytes import byte_encoder

    vocabulary = starting_point(options, corpus.job.name)
    base, room = byte_encoder(vocabulary), options.add - vocabulary.about["term_merges"]
    assert base
    banned = [vocabulary.tokens[id] for id in sorted(base.added | base.unreachable)]
    return learn_byte_merges(
        options, corpus, base.patterns, room, banned, base, options.allow_ascii
    )


def train(options: Options, corpus: "TrainingCorpus") -> Vocabulary:
    from zhtok.arms.extension import add_merges, starting_point

    vocabulary = starting_point(options, corpus.job.name)
    room = options.add - vocabulary.about["term_merges"]
    add_merges(vocabulary, corpus.merges[:room])
    vocabulary.about["sampled_characters"] = min(corpus.characters, options.sample_chars)
    if len(corpus.merges) < room:
        vocabulary.about["why_smaller"] = (
            f"no further pair is seen {options.min_pair_count} times or more"
        )
    return vocabulary


huggingface, encoder = pretrained.huggingface, pretrained.encoder
