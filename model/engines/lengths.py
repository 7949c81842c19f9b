"""Decide which lengths a graph of fixed shapes is compiled for.

Compiling one takes as long as reading thousands of subwords. So every window starts out padded to the full length, and
a shorter length is compiled only once padding has wasted about that much. A small job compiles once.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence

from quotemill.model.text.windows import Window

_LENGTHS = 4
"""Each holds its own copy of the weights."""
_WASTE_WORTH_COMPILING = 8_000
"""Subwords."""
_WINDOWS_COMPARED = 8


class FixedLengths:
    """A shorter length is used only if it gives what the full one does, so the choice never shows in a table."""

    def __init__(self, full: int, threads: int, agrees_with_full: Callable[[Sequence[Window], int], bool]) -> None:
        """`agrees_with_full` compiles a length, and says whether it gives those windows the same bits."""
        self._full, self._agrees_with_full = full, agrees_with_full
        self._step = -(-full // (16 * _LENGTHS)) * 16  # Whole vectors, so that sums are taken in the same order.
        self._worth_compiling = _WASTE_WORTH_COMPILING * threads  # Threads share the waste, and not the compiling.
        self._in_use, self._tried = {full}, {full}
        self._waste: Counter[int] = Counter()
        self._latest: dict[int, deque[Window]] = defaultdict(lambda: deque(maxlen=_WINDOWS_COMPARED))

    def choose(self, windows: Sequence[Window]) -> list[int]:
        """The length to pad each window to."""
        snug = [min(self._full, -(-len(window.codes) // self._step) * self._step) for window in windows]
        for window, length in zip(windows, snug, strict=True):
            if length in self._tried:
                continue
            self._waste[length] += self._shortest_from(length) - length
            self._latest[length].append(window)
            if self._waste[length] >= self._worth_compiling:
                self._tried.add(length)
                if self._agrees_with_full(list(self._latest.pop(length)), length):
                    self._in_use.add(length)
        return list(map(self._shortest_from, snug))

    def _shortest_from(self, least: int) -> int:
        return min(length for length in self._in_use if length >= least)
