"""Hold each checkpoint's model, and each stance model, once in a worker process."""

import threading
import time

from apache_beam.metrics import Metrics
from apache_beam.utils.shared import Shared

from quotemill.model.checkpoint import find_checkpoint
from quotemill.model.engines import EngineOptions
from quotemill.model.errors import QuotemillError
from quotemill.model.stance.judge import Judge
from quotemill.model.tagger import Tagger
from quotemill.transforms.batches import ArticleBatch
from quotemill.transforms.stance_models import opened_stance_model
from quotemill.transforms.texts import last_change

_HANDLE = Shared()
"""A process keeps only one shared object alive, so every stage has this handle, to one that holds all the models."""


class _Loaded:
    def __init__(self) -> None:
        self.taggers: dict[tuple[str, float, EngineOptions], Tagger] = {}
        self.judges: dict[tuple[str, float, EngineOptions], Judge] = {}
        self.lock = threading.Lock()


class Models:
    """Gives every stage and thread of a worker process the same tagger, and the same judge."""

    def __init__(self, options: EngineOptions) -> None:
        self.options, self._shared = options, _HANDLE

    def tagger(self, batch: ArticleBatch) -> Tagger:
        assert batch.checkpoint
        loaded = self._shared.acquire(_Loaded)
        key = batch.checkpoint, 0.0 if batch.checkpoint_id else last_change(batch.checkpoint), self.options
        with loaded.lock:
            if key not in loaded.taggers:
                loaded.taggers[key] = self._load(batch.checkpoint, batch.checkpoint_id)
            return loaded.taggers[key]

    def judge(self, reference: str, expected_id: str | None = None) -> Judge:
        loaded = self._shared.acquire(_Loaded)
        key = reference, 0.0 if expected_id else last_change(reference), self.options
        with loaded.lock:
            if key not in loaded.judges:
                with opened_stance_model(reference) as model:
                    _check_id(reference, model.id, expected_id)
                    loaded.judges[key] = Judge(model, self.options)
                Metrics.counter("quotemill", "model_loads").inc()
            return loaded.judges[key]

    def _load(self, reference: str, expected_id: str | None) -> Tagger:
        started = time.perf_counter()
        with find_checkpoint(reference) as checkpoint:
            _check_id(reference, checkpoint.id, expected_id)
            tagger = Tagger.open(checkpoint, self.options)
        tagger.stopwatch.seconds["loading"] = time.perf_counter() - started
        Metrics.counter("quotemill", "model_loads").inc()
        return tagger


def _check_id(reference: str, found: str, expected: str | None) -> None:
    if found != (expected or found):
        raise QuotemillError(f"{reference} is damaged: its files do not have the hash that is its name")
