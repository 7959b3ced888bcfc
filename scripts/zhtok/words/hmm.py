"""What jieba does with a run that its dictionary leaves as single characters."""

import numpy as np

from zhtok.compiled.jit import helper
from zhtok.compiled.trie import ALWAYS_SPLIT, MISSING, node_of
from zhtok.text.arrays import Array

FIRST_HAN, LAST_HAN = 0x4E00, 0x9FD5
BEGIN, MIDDLE, END, SINGLE = range(4)
# The HMM is one array with a column a state. Its rows:
START_ROW, TRANSITION_ROWS, EMISSION_ROWS = 0, 1, 5
DOT, PERCENT = ord("."), ord("%")
OTHER, SIGN, LETTER, DIGIT = range(4)
ASCII_CLASS = np.array(
    [
        DIGIT if char.isdigit() else LETTER if char.isalpha() else SIGN * (char in "+#&._%-")
        for char in map(chr, range(128))
    ],
    np.uint8,
)


@helper
def _is_han(char: int) -> bool:
    return (char >= FIRST_HAN) & (char <= LAST_HAN)


@helper
def _ascii_class(char: int) -> int:
    return ASCII_CLASS[min(char, 127)]


@helper
def in_block(char: int) -> bool:
    """jieba looks for words only in blocks of these characters."""
    return _is_han(char) | (_ascii_class(char) != OTHER)


@helper
def _better(
    hmm: Array,
    state: int,
    emission: float,
    first: int,
    first_score: float,
    second: int,
    second_score: float,
) -> tuple[float, int]:
    """The better way into `state`, and the state that it comes from. A tie goes to the first."""
    via_first = first_score + hmm[TRANSITION_ROWS + first, state] + emission
    via_second = second_score + hmm[TRANSITION_ROWS + second, state] + emission
    return max(via_first, via_second), first if via_first >= via_second else second


@helper
def _cut_by_hmm(chars: Array, start: int, end: int, hmm: Array, word_ends: Array) -> None:
    """Viterbi. `word_ends` holds the back pointers, two bits a state, until it is overwritten."""
    row = EMISSION_ROWS + chars[start] - FIRST_HAN
    begin, middle = (
        hmm[START_ROW, BEGIN] + hmm[row, BEGIN],
        hmm[START_ROW, MIDDLE] + hmm[row, MIDDLE],
    )
    last, single = hmm[START_ROW, END] + hmm[row, END], hmm[START_ROW, SINGLE] + hmm[row, SINGLE]
    for position in range(start + 1, end):
        row = EMISSION_ROWS + chars[position] - FIRST_HAN
        to_begin = _better(hmm, BEGIN, hmm[row, BEGIN], SINGLE, single, END, last)
        to_middle = _better(hmm, MIDDLE, hmm[row, MIDDLE], MIDDLE, middle, BEGIN, begin)
        to_end = _better(hmm, END, hmm[row, END], MIDDLE, middle, BEGIN, begin)
        to_single = _better(hmm, SINGLE, hmm[row, SINGLE], SINGLE, single, END, last)
        begin, middle, last, single = to_begin[0], to_middle[0], to_end[0], to_single[0]
        word_ends[position] = to_begin[1] | to_middle[1] << 2 | to_end[1] << 4 | to_single[1] << 6
    state = SINGLE if single >= last else END
    for position in range(end - 1, start - 1, -1):
        state, word_ends[position] = word_ends[position] >> 2 * state & 3, state >= END


@helper
def _split_forbidden(
    chars: Array, start: int, end: int, nodes: Array, sieve: Array, word_ends: Array
) -> None:
    for position in range(start, end):
        if word_ends[position]:
            node = node_of(nodes, sieve, chars, start, position + 1)
            if node != MISSING and nodes[node].edge & ALWAYS_SPLIT:
                for inside in range(start, position):
                    word_ends[inside] = 1
            start = position + 1


@helper
def _skip_class(chars: Array, position: int, end: int, lowest: int, highest: int) -> int:
    while position < end and lowest <= _ascii_class(chars[position]) <= highest:
        position += 1
    return position


@helper
def cut_leftovers(
    chars: Array,
    start: int,
    end: int,
    nodes: Array,
    sieve: Array,
    hmm: Array,
    has_forbidden: bool,
    word_ends: Array,
) -> None:
    """Cut a run that the route left as single characters, unless the run is itself a word."""
    node = node_of(nodes, sieve, chars, start, end)
    if node != MISSING and nodes[node].log_frequency > -np.inf:
        return
    while start < end:
        stop = start + 1
        if _is_han(chars[start]):
            while stop < end and _is_han(chars[stop]):
                stop += 1
            _cut_by_hmm(chars, start, stop, hmm, word_ends)
            if has_forbidden:
                _split_forbidden(chars, start, stop, nodes, sieve, word_ends)
        else:
            if _ascii_class(chars[start]) == SIGN:
                stop = _skip_class(chars, start, end, SIGN, SIGN)
            else:  # letters and digits, then any decimals, then any percent sign
                stop = _skip_class(chars, start, end, LETTER, DIGIT)
                if stop + 1 < end and chars[stop] == DOT and _ascii_class(chars[stop + 1]) == DIGIT:
                    stop = _skip_class(chars, stop + 1, end, DIGIT, DIGIT)
                if stop < end and chars[stop] == PERCENT:
                    stop += 1
            for inside in range(start, stop - 1):
                word_ends[inside] = 0
        start = stop
