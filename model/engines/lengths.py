"""Decide which lengths a graph of fixed shapes is compiled for.

Compiling one takes as long as reading thousands of subwords. So every window starts out padded to the full length, and
a shorter length is compiled only once it would have saved that much. A small job compiles once.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence

from quotemill.model.text.windows import Window

_STEP = 16
"""Whole vectors, so that sums are taken in the same order."""
_SAVING_WORTH_COMPILING = 12_000
"""Subwords."""
_WINDOWS_COMPARED = 4


class FixedLengths:
    """A shorter length is used only if it gives what the full one does, so the choice never shows in a table."""

    def __init__(
        self, full: int, most: int, threads: int, agrees_with_full: Callable[[Sequence[Window], int], bool]
    ) -> None:
        """At `most` so many are compiled. `agrees_with_full` does that, and says if those windows get the same bits."""
        self._full, self._most, self._agrees_with_full = full, most, agrees_with_full
        self._worth_compiling = _SAVING_WORTH_COMPILING * threads  # Threads share the waste, and not the compiling.
        self._in_use, self._tried = {full}, {full}
        self._seen: Counter[int] = Counter()
        self._latest: dict[int, deque[Window]] = defaultdict(lambda: deque(maxlen=_WINDOWS_COMPARED))

    def choose(self, windows: Sequence[Window]) -> list[int]:
        """The length to pad each window to."""
        snug = [min(self._full, -(-len(window.codes) // _STEP) * _STEP) for window in windows]
        self._seen.update(snug)
        for window, length in zip(windows, snug, strict=True):
            self._latest[length].append(window)
        while len(self._tried) < self._most and (untried := sorted(self._seen.keys() - self._tried)):
            best = max(untried, key=self._saving)
            if self._saving(best) < self._worth_compiling:
                break
            self._tried.add(best)
            if self._agrees_with_full(list(self._latest[best]), best):
                self._in_use.add(best)
        return list(map(self._shortest_from, snug))

    def _saving(self, length: int) -> int:
        """The padding that it would have spared all the windows so far."""
        fitting = (snug for snug in self._seen if snug <= length)
        return sum(self._seen[snug] * max(0, self._shortest_from(snug) - length) for snug in fitting)

    def _shortest_from(self, least: int) -> int:
        return min(length for length in self._in_use if length >= least)
