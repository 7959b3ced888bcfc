"""Encoding with a byte-level BPE vocabulary, ours or another's, on the kernels."""

from functools import cached_property

import numpy as np

from zhtok.arms.encoder import Encoder, StringEncoder
from zhtok.arms.vocabulary import Vocabulary
from zhtok.bpe import byte_apply
from zhtok.bpe.byte_names import all_bytes_of, readable
from zhtok.bpe.byte_tables import NO_TOKEN, ByteTables, byte_tables, unreachable_ids
from zhtok.splits.splitter import machine_for, piece_ends
from zhtok.text.arrays import Array, Texts, Tokens, batches, bounds_of, joined, string_of

_BATCH = 1 << 18


class ByteLevelEncoder(Encoder):
    """`merges` has a row of left, right and merged id for each rank. Tokens in `added` are not
    made of bytes. With `takes_whole_pieces`, a piece that is an entry is taken without merging."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        merges: Array,
        patterns: list[str],
        added: set[int],
        takes_whole_pieces: bool = False,
    ) -> None:
        super().__init__(vocabulary, self._cut_with_spans)
        self.merges, self.patterns, self.added = merges, patterns, added
        self.takes_whole_pieces = takes_whole_pieces
        self._caches: list[byte_apply.Cache] = []  # that no thread is using

    @cached_property
    def spellings(self) -> list[bytes]:
        spellings = all_bytes_of(self.vocabulary.tokens)
        for id in self.added:
            spellings[id] = self.vocabulary.tokens[id].encode()
        return spellings

    @cached_property
    def labels(self) -> list[str]:
        return list(map(readable, self.spellings))

    @property
    def _plain_spellings(self) -> list[bytes]:
        return [b"" if id in self.added else each for id, each in enumerate(self.spellings)]

    @cached_property
    def tables(self) -> ByteTables:
        return byte_tables(self._plain_spellings, self.merges, self.takes_whole_pieces)

    @cached_property
    def unreachable(self) -> set[int]:
        return set(unreachable_ids(self._plain_spellings, self.tables.byte_ids, self.tables.merges))

    def ids_of_pieces(self, texts: Texts, ends: Array) -> tuple[Array, Array]:
        try:
            cache = self._caches.pop()
        except IndexError:
            cache = byte_apply.new_cache()
        found = byte_apply.encode(texts.chars, texts.bounds, ends, self.tables, cache)
        self._caches.append(cache)  # not after an error, which may have left it half written
        return found

    def _ids_of_batch(self, texts: Texts) -> tuple[Array, Array]:
        return self.ids_of_pieces(texts, piece_ends(self.patterns, texts))

    def ids(self, texts: Texts, word_ends: Array | None = None) -> tuple[Array, Array]:
        if len(texts.chars) < 2 * _BATCH:
            return self._ids_of_batch(texts)
        return joined(
            self._ids_of_batch(texts.between(*each)) for each in batches(texts.bounds, _BATCH)
        )

    def _ids_of_string(self, text: str) -> list[int]:
        return self.ids(Texts.of([text]))[0].tolist()

    def for_strings(self) -> StringEncoder:
        from zhtok.arms import single_string
        from zhtok.compiled.binding import bound

        machines = tuple(map(machine_for, self.patterns))
        if not (machines and all(machines)):
            return self._ids_of_string
        cache = byte_apply.new_cache()
        return bound(single_string.byte_ids, machines, self.tables, cache)

    def _cut_with_spans(self, texts: Texts, _word_ends: Array) -> Tokens:
        """A token covers every character that it has a byte of."""
        ids, bounds = ByteLevelEncoder.ids(self, texts)
        utf8 = np.frombuffer(string_of(texts.chars).encode(errors="surrogatepass"), np.uint8)
        character_of = np.cumsum(utf8 & 0xC0 != 0x80, dtype=np.int32) - 1
        character_of = character_of[(self.tables.byte_ids != NO_TOKEN)[utf8]]
        cuts = bounds_of(self._lengths[ids])
        return Tokens(ids, bounds, character_of[cuts[:-1]], character_of[cuts[1:] - 1] + 1)

    @cached_property
    def _lengths(self) -> Array:
        return np.fromiter(map(len, self.spellings), np.int32)
