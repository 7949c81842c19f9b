"""Add up where the time goes, for the run record and the benchmark."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch(threading.local):
    """Seconds by stage. Each thread has its own totals."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[stage] += time.perf_counter() - start

    def take(self) -> dict[str, float]:
        """The totals since the last call."""
        seconds, self.seconds = self.seconds, defaultdict(float)
        return dict(seconds)
