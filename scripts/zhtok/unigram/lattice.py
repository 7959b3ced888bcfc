"""For unigram training: the candidate pieces, and every place where each stands in the text.

The text is a row of cells, with a barrier after each run. A cell knows the longest piece that
starts there, and a piece knows its longest prefix that is a piece too. So a pass over the text
follows those links, and looks nothing up.
"""

import numpy as np

from zhtok.compiled.cpu import prefetch
from zhtok.compiled.jit import helper, kernel, signed, unsigned
from zhtok.text.arrays import Array, Texts

# `start` is one place where the piece stands. The first pieces are the symbols themselves.
PIECE = np.dtype([(field, np.int32) for field in ("score", "length", "shorter", "start")])
BARRIER = _NONE = 0  # in place of a symbol, and of a piece
_LOOK_AHEAD = 12


@helper
def _group(
    cells: Array, weights: Array, places: Array, depth: int, tally: Array, scratch: Array
) -> int:
    """Sort `places` by the symbol `depth` cells on, and leave those symbols in `scratch[2]`.

    Returns their number. `tally` gets each one's total weight and the end of its places.
    """
    unsorted, following, seen = scratch[0], scratch[1], scratch[2]
    distinct = end = 0
    for index in range(len(places)):
        ahead = places[min(index + _LOOK_AHEAD, len(places) - 1)] + depth
        prefetch(cells, ahead)
        prefetch(weights, ahead)
        unsorted[index] = places[index]
        following[index] = seen[distinct] = symbol = cells[places[index] + depth]
        distinct += tally[symbol, 1] == 0
        tally[symbol, 0] += weights[places[index] + depth]
        tally[symbol, 1] += 1
    for symbol in seen[:distinct]:
        tally[symbol, 1], end = end, end + tally[symbol, 1]
    for index in range(len(places)):
        places[tally[following[index], 1]] = unsorted[index]
        tally[following[index], 1] += 1
    return distinct


@kernel
def _find_pieces(
    cells: Array,
    weights: Array,
    places: Array,
    floor: int,
    most_length: int,
    symbols: int,
    pieces: Array,
    counts: Array,
    longest: Array,
) -> int:
    """Add every string that is seen `floor` times, unless one symbol always follows it.

    Returns the number of pieces.
    """
    tally, scratch = np.zeros((symbols, 2), np.int64), np.empty((3, len(places) + 1), np.int32)
    found, groups = symbols, [(0, len(places), 0, _NONE)]
    while groups:
        first, stop, depth, prefix = groups.pop()
        distinct = _group(cells, weights, places[first:stop], depth, tally, scratch)
        end = first
        for symbol in scratch[2, :distinct]:
            start, end, count = end, first + tally[symbol, 1], tally[symbol, 0]
            tally[symbol, 0] = tally[symbol, 1] = 0
            piece = prefix
            if symbol != BARRIER and (depth == 0 or count >= floor):
                if depth == 0:
                    piece = signed(symbol)
                elif distinct > 1 or depth == 1:
                    piece, found = found, found + 1
                    pieces[piece].shorter = prefix
                pieces[piece].length, pieces[piece].start = depth + 1, places[start]
                counts[piece] = count
                if depth + 1 < most_length:
                    groups.append((start, end, depth + 1, piece))
                    continue
            for place in places[start:end]:
                longest[place] = piece
    return found


@kernel
def _cut(
    longest: Array, pieces: Array, spans: Array, weights: Array, slack: int, counts: Array
) -> Array:
    """The score of each span's best cut, whose pieces get the span's weight added to their counts.

    A piece is at least `slack` cells shorter than its span.
    """
    totals = np.empty(len(spans), np.int64)
    most = 1 + (np.max(spans[:, 1]) if len(spans) else 0)
    # Of the best cut from each cell to the span's end.
    best, first_piece = np.empty(most, np.int64), np.empty(most, np.uint32)
    for span in range(len(spans)):
        start, length = spans[span, 0], spans[span, 1]
        best[length] = 0
        for offset in range(length - 1, -1, -1):
            prefetch(pieces, longest[min(start + offset + 32, len(longest) - 1)])
            piece = chosen = unsigned(longest[start + offset])
            while pieces[piece].length > min(length - offset, length - slack):
                piece = unsigned(pieces[piece].shorter)
            top = -(2**62)
            while piece != _NONE:
                score = best[unsigned(offset + pieces[piece].length)] + pieces[piece].score
                top, chosen = max(top, score), piece if score > top else chosen
                piece = unsigned(pieces[piece].shorter)
            best[offset], first_piece[offset] = top, chosen
        totals[span], offset = best[0], 0
        while offset < length and len(counts):
            counts[first_piece[offset]] += weights[span]
            offset += pieces[first_piece[offset]].length
    return totals


class Lattice:
    """`runs` are of symbols below `symbols`, and each has a weight."""

    def __init__(
        self, runs: Texts, weights: Array, symbols: int, floor: int, most_length: int
    ) -> None:
        self._cells, self.symbols = np.insert(runs.chars, runs.bounds, BARRIER), symbols
        by_cell = np.repeat(np.append(0, weights), np.append(1, runs.lengths + 1))
        is_filled = self._cells != BARRIER
        starts, ends = (np.flatnonzero(np.diff(is_filled)) + 1).reshape(-1, 2).T
        self._spans, self._weights = np.column_stack([starts, ends - starts]), by_cell[starts]
        places = np.flatnonzero(is_filled).astype(np.int32)
        # A tree that branches has at most two nodes a leaf. Only what is filled takes memory.
        room = symbols + 2 * len(places)
        pieces, seen = np.zeros(room, PIECE), np.zeros(room, np.int64)
        pieces["length"][1:symbols] = 1
        self._longest = np.zeros(len(self._cells), np.int32)
        found = _find_pieces(
            self._cells, by_cell, places, floor, most_length, symbols, pieces, seen, self._longest
        )
        self.pieces, self.seen = pieces[:found].copy(), seen[:found].copy()

    def counts(self) -> Array:
        """How often the best cut of the text uses each piece."""
        counts = np.zeros(len(self.pieces), np.int64)
        _cut(self._longest, self.pieces, self._spans, self._weights, 0, counts)
        return counts

    def margins(self) -> Array:
        """For each piece after the symbols, how far its score is above that of its best cut."""
        longer, nothing = self.pieces[self.symbols :], np.empty(0, np.int64)
        spans = np.column_stack([longer["start"], longer["length"]]).astype(np.int64)
        return longer["score"] - _cut(self._longest, self.pieces, spans, nothing, 1, nothing)

    def keep(self, is_kept: Array) -> None:
        """`is_kept` is for the pieces after the symbols."""
        is_kept = np.append(np.ones(self.symbols, bool), is_kept)
        heir = np.where(is_kept, np.arange(len(is_kept)), self.pieces["shorter"])
        while not is_kept[heir].all():
            heir = heir[heir]
        renumbered = (np.cumsum(is_kept, dtype=np.int32) - 1)[heir]
        self.pieces, self.seen = self.pieces[is_kept], self.seen[is_kept]
        self.pieces["shorter"] = renumbered[self.pieces["shorter"]]
        self._longest = renumbered[self._longest]

    def spelled(self, names: list[str]) -> list[str]:
        """Each piece, given each symbol's name."""
        spans = self.pieces[self.symbols :][["start", "length"]].tolist()
        rows = (self._cells[start : start + length].tolist() for start, length in spans)
        return names + ["".join(map(names.__getitem__, row)) for row in rows]
