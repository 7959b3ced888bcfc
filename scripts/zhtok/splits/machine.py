"""A regex as two tables, which find what a backtracking engine finds without backtracking.

A state of the regex is a place in it that takes one character. Read backwards, the text tells which
states can take each character and go on to a match. Read forwards, the first such state in the
regex's order of preference is the one that backtracking would end up taking.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from zhtok.splits.syntax import Characters, Either, Node, NotBefore, Repeat, Unsupported, parse
from zhtok.text.arrays import CODE_POINTS, Array

ROWS, AT_END = 256, 256  # a column plus AT_END is for a character beside the end of a piece
_MATCH, _BETWEEN_MATCHES = 0, 0


class Machine(NamedTuple):
    class_of: Array  # by code point
    backward: Array  # [viable states of the next character, class] -> viable states
    forward: Array  # [last step, viable states] -> step: state << 1 | whether it starts a piece


@dataclass
class _States:
    """State 0 is the match. A look-ahead is a state with no successors."""

    takes: list[Characters] = field(default_factory=lambda: [Characters((), True)])
    successors: list[list[int]] = field(default_factory=lambda: [[]])

    def _new(self, characters: Characters, successors: list[int]) -> int:
        self.takes.append(characters)
        self.successors.append(successors)
        return len(self.takes) - 1

    def add(self, node: Node, after: list[int]) -> list[int]:
        """Returns the states that `node` and then `after` start with, the preferred first."""
        match node:
            case Characters():
                return [self._new(node, after)]
            case NotBefore(Characters(ranges, is_negated)) if after == [_MATCH]:
                return [self._new(Characters(ranges, not is_negated), [])]
            case Repeat(item, least, most):
                starts = after
                if most is None:
                    (state,) = self.add(item, [])
                    starts = self.successors[state] = [state, *after]
                for _ in range((most or least) - least):
                    starts = self.add(item, starts) + after
                return self.add(Either([[item] * least]), starts)
            case Either(alternatives):
                firsts = []
                for items in alternatives:
                    starts = after
                    for item in reversed(items):
                        starts = self.add(item, starts)
                    firsts += starts
                return firsts
        raise Unsupported(node)


def _classes(takes: list[Characters]) -> tuple[Array, list[int]]:
    """Each code point's class; and for each class, a bit mask of the states that take it."""
    ranges = {each: np.array(each.ranges, np.int64).reshape(-1, 2) for each in takes}
    edges = np.unique(np.concatenate([[0, CODE_POINTS], *map(np.ravel, ranges.values())]))

    def is_taken(characters: Characters) -> Array:
        starts, ends = np.sort(ranges[characters], axis=0).T
        depth = np.searchsorted(starts, edges, "right") - np.searchsorted(ends, edges, "right")
        return (depth[:-1] > 0) != characters.is_negated

    bits = np.packbits(np.column_stack(list(map(is_taken, takes))), axis=1, bitorder="little")
    masks, classes = np.unique(bits.copy().view(f"V{bits.shape[1]}").ravel(), return_inverse=True)
    class_of = np.repeat(classes.astype(np.uint8), np.diff(edges))
    return class_of, [int.from_bytes(mask.tobytes(), "little") for mask in masks]


def compile_pattern(pattern: str) -> Machine:
    states = _States()
    firsts = states.add(parse(pattern), [_MATCH])
    class_of, masks = _classes(states.takes)
    endings = {state for state, successors in enumerate(states.successors) if not successors}
    if not endings.isdisjoint(firsts) or max(2 * len(states.takes), len(masks)) > ROWS:
        raise Unsupported(pattern)
    leads_to = [sum({1 << state for state in each}) for each in states.successors]
    at_end = sum(1 << state for state in endings)

    backward, forward = np.zeros((2, ROWS, 2 * AT_END), np.uint8)
    viable_sets = [at_end]
    for row, viable in enumerate(viable_sets):
        going_on = at_end | sum(1 << state for state, mask in enumerate(leads_to) if mask & viable)
        for column, mask in enumerate(masks):
            if going_on & mask not in viable_sets:
                viable_sets.append(going_on & mask)
            if len(viable_sets) > ROWS:
                raise Unsupported(pattern)
            backward[row, column] = viable_sets.index(going_on & mask)
    backward[:, AT_END:] = backward[0, :AT_END]

    for column, viable in enumerate(viable_sets):
        first = next((state for state in firsts if viable >> state & 1), _BETWEEN_MATCHES)
        forward[:, [column, AT_END + column]] = first << 1 | 1
        for state, successors in enumerate(states.successors):
            following = next((each for each in successors if viable >> each & 1), _MATCH)
            if following not in endings or state == first == _BETWEEN_MATCHES:
                forward[2 * state : 2 * state + 2, column] = following << 1
    return Machine(class_of, backward.ravel(), forward.ravel())
