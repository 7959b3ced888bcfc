"""`jieba.cut` with its defaults: the likeliest route through the dictionary, then an HMM.

Each step is a pass over many documents with few branches, because a mispredicted branch or a
cache miss at every character would cost more than all the arithmetic.
"""

import numpy as np

from zhtok.compiled.cpu import prefetch
from zhtok.compiled.jit import helper, kernel, signed, unsigned
from zhtok.compiled.trie import DIRECT, HAS_CHILDREN, MISSING, child, first_probe, may_have_child
from zhtok.text.arrays import Array
from zhtok.words.hmm import cut_leftovers, in_block

CARRIAGE_RETURN, LINE_FEED = ord("\r"), ord("\n")
SHORT = 4  # words up to this length are found for all positions at once
LOOK_AHEAD = 16


@helper
def _mark_joins(chars: Array, bounds: Array, joins: Array) -> None:
    """Whether a word may go on from each character to the next."""
    following = False
    for position in range(len(chars) - 1, -1, -1):
        current = in_block(chars[unsigned(position)])
        joins[unsigned(position)], following = current & following, current
    for document in range(1, len(bounds)):
        joins[bounds[document] - 1] = False


@helper
def _find_short_words(
    chars: Array,
    joins: Array,
    nodes: Array,
    sieve: Array,
    scores: Array,
    starts: Array,
    reached: Array,
) -> int:
    """Walk the trie from every position, a level at a time, filling `scores[start, length - 1]`.

    Returns how many walks go on beyond SHORT. They are left in `starts` and `reached`.
    """
    walks = unsigned(0)
    for position in range(len(chars)):
        node = min(chars[position], DIRECT - 1)
        scores[position, 0] = nodes[node].log_frequency
        for length in range(1, SHORT):
            scores[position, length] = -np.inf
        starts[walks], reached[walks] = position, node
        walks += unsigned(joins[position])
    for depth in range(1, SHORT + 1):
        hopeful, offset = unsigned(0), unsigned(depth)
        for walk in range(walks):
            start, node = starts[walk], reached[walk]
            starts[hopeful], reached[hopeful] = start, node
            hopeful += unsigned(may_have_child(sieve, node, chars[start + offset]))
        if depth == SHORT:
            return signed(hopeful)
        walks = unsigned(0)
        for walk in range(hopeful):
            ahead = min(walk + unsigned(LOOK_AHEAD), hopeful - unsigned(1))
            prefetch(nodes, first_probe(nodes, reached[ahead], chars[starts[ahead] + offset]))
            start = starts[walk]
            found = child(nodes, reached[walk], chars[start + offset])
            if found != MISSING:
                scores[start, depth] = nodes[found].log_frequency
                starts[walks], reached[walks] = start, found
                goes_on = (nodes[found].edge & HAS_CHILDREN != 0) & joins[start + offset]
                walks += unsigned(goes_on)
    return 0


@helper
def _route(
    chars: Array,
    joins: Array,
    nodes: Array,
    log_total: float,
    scores: Array,
    long_starts: Array,
    long_nodes: Array,
    long_walks: int,
    after: Array,
    step: Array,
) -> None:
    """From right to left, the length of the best word at each position. Ties go to the longer.

    `after[i]` is the best score for what follows character `i` in its block.
    """
    for position in range(len(chars), len(chars) + SHORT):
        after[position] = 0.0
    following = 0.0
    for backward in range(len(chars) - 1, -1, -1):
        position = unsigned(backward)
        after[position] = following = following if joins[position] else 0.0
        best, best_length = -np.inf, 1
        for offset in range(1, SHORT):
            score = (scores[position, offset] - log_total) + after[position + unsigned(offset)]
            best_length = offset + 1 if score >= best else best_length
            best = max(score, best)
        if long_walks > 0 and long_starts[long_walks - 1] == position:
            long_walks -= 1
            node, last = signed(long_nodes[long_walks]), backward + SHORT - 1
            while joins[last]:
                last += 1
                node = child(nodes, node, chars[last])
                if node == MISSING:
                    break
                score = (nodes[node].log_frequency - log_total) + after[last]
                if score >= best:
                    best, best_length = score, last - backward + 1
        # Where no word starts, the character counts as a word seen once.
        alone = max(scores[position, 0], 0.0 if best == -np.inf else -np.inf)
        score = (alone - log_total) + following
        step[position] = 1 if score > best else best_length
        following = max(score, best)


@helper
def _follow_route(step: Array, joins: Array, word_ends: Array, run_starts: Array) -> int:
    """Mark the route's words. Returns how many runs of two or more single characters it has."""
    remaining, runs, run_length = 0, unsigned(0), 0
    for position in range(len(word_ends)):
        is_single = (remaining == 0) & (step[position] == 1)
        remaining = (signed(step[position]) if remaining == 0 else remaining) - 1
        word_ends[position] = remaining == 0
        run_length = (run_length + 1) * is_single
        run_starts[runs] = position - 1
        runs += unsigned(run_length == 2)
        run_length *= joins[position]
    return signed(runs)


@kernel
def word_ends_of(
    chars: Array,
    bounds: Array,
    nodes: Array,
    sieve: Array,
    log_total: float,
    hmm: Array,
    has_forbidden: bool,
) -> Array:
    """1 at the last character of each word. With an empty `hmm`, the route's words alone."""
    size = len(chars)
    word_ends, joins = np.empty(size, np.uint8), np.empty(size + 1, np.bool_)
    scores, after = np.empty((size, SHORT)), np.empty(size + SHORT)
    scratch = np.empty((3, size + 1), np.uint32)
    starts, reached, step = scratch[0], scratch[1], scratch[2]

    _mark_joins(chars, bounds, joins)
    long_walks = _find_short_words(chars, joins, nodes, sieve, scores, starts, reached)
    _route(chars, joins, nodes, log_total, scores, starts, reached, long_walks, after, step)
    runs = _follow_route(step, joins, word_ends, starts)
    for run in range(runs if len(hmm) else 0):
        start = signed(starts[run])
        end = start + 2
        while joins[end - 1] and step[end] == 1:
            end += 1
        cut_leftovers(chars, start, end, nodes, sieve, hmm, has_forbidden, word_ends)
    for document in range(1, len(bounds)):
        for position in range(bounds[document - 1], bounds[document] - 1):
            if chars[unsigned(position)] == CARRIAGE_RETURN and chars[position + 1] == LINE_FEED:
                word_ends[position] = 0
    return word_ends
