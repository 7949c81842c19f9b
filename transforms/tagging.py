"""The stages that run the model: articles to words, words to quotations, quotations to Parquet."""

import threading
import time
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
import pyarrow as pa
from apache_beam.metrics import Metrics
from apache_beam.utils.shared import Shared

from model.engines import EngineOptions
from model.quotation import Quotation
from model.stopwatch import Stopwatch
from model.tagger import RULES_VERSION, Tagger
from model.text.words import Words
from transforms import host
from transforms.article import hash_of
from transforms.parts import Assignment
from transforms.schemas import FROM_ARTICLE, QUOTES, to_parquet
from transforms.store import Store


def checkpoint_folder(checkpoint: str) -> str:
    return f"checkpoints/{checkpoint}"


class _Loaded:
    def __init__(self) -> None:
        self.taggers: dict[tuple[Store, str, EngineOptions], Tagger] = {}
        self.lock = threading.Lock()


class Models:
    """Gives every thread of a worker process the same tagger, loaded from the dataset's copy of the checkpoint."""

    def __init__(self, store: Store, options: EngineOptions) -> None:
        self.store, self.options = store, options
        self._shared = Shared()  # A process keeps one shared object alive, so that one holds every language's model.

    def tagger(self, assignment: Assignment) -> Tagger:
        assert assignment.checkpoint
        loaded, key = self._shared.acquire(_Loaded), (self.store, assignment.checkpoint, self.options)
        with loaded.lock:
            if key not in loaded.taggers:
                started = time.perf_counter()
                options = EngineOptions(**vars(self.options) | {"threads": host.HOST.threads})
                loaded.taggers[key] = Tagger.load(self.store.root / checkpoint_folder(assignment.checkpoint), options)
                assignment.seconds["loading"] = time.perf_counter() - started
                Metrics.counter("quotemill", "model_loads").inc()
            return loaded.taggers[key]


class _WithModel(beam.DoFn):
    def __init__(self, models: Models) -> None:
        super().__init__()
        self.models = models


class _Segment(_WithModel):
    def process(self, element: Any) -> Iterator[Any]:
        assignment, articles = element
        words = []
        if articles is not None:
            tagger, texts = self.models.tagger(assignment), articles["text"].to_pylist()
            words = [tagger.segment(text) for text in texts]
            assignment.words = sum(len(text.split()) for text in texts)
            _note(assignment, tagger.stopwatch)
        yield assignment, articles, words


class _Extract(_WithModel):
    def process(self, element: Any) -> Iterator[Any]:
        assignment, articles, words = element
        yield assignment, articles, self._tag(assignment, words) if articles is not None else []

    def _tag(self, assignment: Assignment, words: list[Words]) -> list[list[Quotation]]:
        tagger, found = self.models.tagger(assignment), []
        for quotations in tagger.tag_words(words):
            found.append(quotations)
            if len(found) % 16 == 0:
                host.HOST.advance(16)
        host.HOST.advance(len(found) % 16)
        assignment.engine, assignment.quotations = tagger.engine.name, sum(map(len, found))
        _note(assignment, tagger.stopwatch)
        Metrics.counter("quotemill", "articles").inc(len(found))
        Metrics.counter("quotemill", "quotations").inc(assignment.quotations)
        Metrics.counter("quotemill", "inference_ms").inc(round(1000 * assignment.seconds["network"]))
        return found


def _note(assignment: Assignment, stopwatch: Stopwatch) -> None:
    assignment.seconds |= stopwatch.take()


def quotes_table(articles: pa.Table, found: list[list[Quotation]], checkpoint: str) -> pa.Table:
    rows, owners = [], []
    texts, ids = articles["text"].to_pylist(), articles["article_id"].to_pylist()
    for number, quotations in enumerate(found):
        for quotation in quotations:
            spans = ";".join(",".join(f"{start}-{end}" for start, end in role) for role in quotation.roles)
            made = {"quote_id": hash_of(ids[number], spans), "checkpoint": checkpoint, "rules_version": RULES_VERSION}
            rows.append(quotation.columns(texts[number]) | made)
            owners.append(number)
    own = pa.Table.from_pylist(rows, pa.schema([field for field in QUOTES if field.name not in FROM_ARTICLE]))
    inherited = articles.select(FROM_ARTICLE).take(pa.array(owners, pa.int32()))
    return pa.table([(inherited if name in FROM_ARTICLE else own)[name] for name in QUOTES.names], schema=QUOTES)


def write_quotes(element: Any, store: Store) -> Assignment:
    """The checkpoint keeps its own copy of the file, then the file goes live. It exists even with no rows."""
    assignment, articles, found = element
    if articles is not None:
        started = time.perf_counter()
        data = to_parquet(quotes_table(articles, found, assignment.checkpoint))
        store.write(f"{checkpoint_folder(assignment.checkpoint)}/{assignment.part.quotes_path}", data)
        store.write(assignment.part.quotes_path, data)
        assignment.seconds["writing"] += time.perf_counter() - started
    return assignment


class SegmentSentences(beam.PTransform):
    """Split each article of a part into paragraphs, sentences and words."""

    def __init__(self, models: Models) -> None:
        super().__init__()
        self.models = models

    def expand(self, parts: beam.PCollection) -> beam.PCollection:
        return parts | beam.ParDo(_Segment(self.models))


class ExtractQuotes(SegmentSentences):
    """Run CofeNet over a part's words, and link the spans into quotations."""

    def expand(self, parts: beam.PCollection) -> beam.PCollection:
        return parts | beam.ParDo(_Extract(self.models))


class WriteQuotes(beam.PTransform):
    """Publish a part's quotations, and pass its assignment on as the receipt."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store

    def expand(self, parts: beam.PCollection) -> beam.PCollection:
        return parts | beam.Map(write_quotes, self.store)
