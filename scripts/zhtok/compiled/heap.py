"""A binary min-heap of (priority, item) rows, in an array that the caller owns."""

from zhtok.compiled.jit import helper
from zhtok.text.arrays import Array


@helper
def _precedes(heap: Array, row: int, priority: int, item: int) -> bool:
    return heap[row, 0] < priority or (heap[row, 0] == priority and heap[row, 1] < item)


@helper
def push(heap: Array, size: int, priority: int, item: int) -> int:
    """Add a row and return the new size."""
    row = size
    while row > 0 and not _precedes(heap, (row - 1) >> 1, priority, item):
        parent = (row - 1) >> 1
        heap[row, 0], heap[row, 1] = heap[parent, 0], heap[parent, 1]
        row = parent
    heap[row, 0], heap[row, 1] = priority, item
    return size + 1


@helper
def pop(heap: Array, size: int) -> int:
    """Remove the first row and return the new size."""
    size -= 1
    priority, item = heap[size, 0], heap[size, 1]
    row = 0
    while 2 * row + 1 < size:
        child = 2 * row + 1
        if child + 1 < size and _precedes(heap, child + 1, heap[child, 0], heap[child, 1]):
            child += 1
        if not _precedes(heap, child, priority, item):
            break
        heap[row, 0], heap[row, 1] = heap[child, 0], heap[child, 1]
        row = child
    heap[row, 0], heap[row, 1] = priority, item
    return size
