"""The stages on either side of the public ones: from an assignment to a batch, and from that to a dataset's files."""

import time
from dataclasses import dataclass, field, replace

import apache_beam as beam
import pyarrow as pa

from quotemill.model.text.scripts import count_words
from quotemill.pipeline.assignments import Assignment
from quotemill.pipeline.dataset import Dataset, pieces
from quotemill.pipeline.dataset.files import DamageError, Stamp, read_stamped
from quotemill.pipeline.dataset.layers import SPANS_LAYER, annotate, layer_versions, spans_table, stored_quotations
from quotemill.pipeline.dataset.layout import checkpoint_folder
from quotemill.pipeline.dataset.publishing import keep_as_trial, publish
from quotemill.pipeline.dataset.schemas import FROM_ARTICLE
from quotemill.pipeline.stages.attempts import begin_attempt
from quotemill.transforms.batches import ArticleBatch

Quotes = tuple[pa.Table, Stamp]


@dataclass(frozen=True)
class _Ticket:
    assignment: Assignment
    attempt: str | None = None


@dataclass(frozen=True, kw_only=True)
class Receipt:
    task: str
    published: str | None = None
    """The part's name, if this task made its quotations live."""
    tagged: int = 0
    annotated: int = 0
    words: int = 0
    quotations: int = 0
    failures: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each layer, the articles on which it failed, with the cause."""
    engine: str | None = None
    seconds: dict[str, float] = field(default_factory=dict)


def read_part(assignment: Assignment, dataset: Dataset, run: str) -> ArticleBatch:
    """The batch is empty if there is nothing to tag."""
    started, part, (start, end) = time.perf_counter(), assignment.part, assignment.rows
    if start == 0:
        _store(assignment, dataset)
    if start == end or not assignment.checkpoint:
        return ArticleBatch(articles=[], checkpoint=None, ticket=_Ticket(assignment))
    rows = dataset.read_range(part, assignment.rows, [*FROM_ARTICLE, "text"])
    attempt, has_crashed = begin_attempt(dataset.store, run, assignment.name)
    return ArticleBatch(
        articles=rows.to_pylist(),
        checkpoint=dataset.store.url(checkpoint_folder(assignment.checkpoint)),
        checkpoint_id=assignment.checkpoint,
        ticket=_Ticket(assignment, attempt),
        isolate=has_crashed,
        seconds={"reading": time.perf_counter() - started},
    )


def write_quotes(batch: ArticleBatch, dataset: Dataset) -> Receipt:
    """A part's file of quotations exists even with no rows: it is what shows that the part is done."""
    started, assignment = time.perf_counter(), batch.ticket.assignment
    receipt = Receipt(task=assignment.name)
    if assignment.source:
        whole, receipt = _reuse(assignment, dataset, receipt)
        folder = None
    elif assignment.checkpoint:
        own = _tagged(batch, assignment)
        words = sum(count_words(article["text"]) for article in batch.articles)
        receipt = replace(
            receipt,
            tagged=len(batch.articles),
            words=words,
            quotations=len(own[0]),
            failures=own[1].failures,
            engine=batch.engine,
        )
        folder = pieces.piece_folder(assignment.part, assignment.checkpoint, own[1].layers)
        whole = pieces.assemble(dataset, assignment.part, folder, assignment.rows, own)
    else:
        return receipt
    if whole:
        _store(assignment, dataset)
        (publish if assignment.publish else keep_as_trial)(dataset, assignment.part, *whole)
        if folder:
            dataset.store.delete_folder(folder)
    if batch.ticket.attempt:
        dataset.store.delete(batch.ticket.attempt)
    published = assignment.part.name if whole and assignment.publish else None
    return replace(receipt, published=published, seconds=batch.seconds | {"writing": time.perf_counter() - started})


def _store(assignment: Assignment, dataset: Dataset) -> None:
    if not dataset.store.exists(assignment.part.path):
        dataset.store_part(assignment.part)


def _tagged(batch: ArticleBatch, assignment: Assignment) -> Quotes:
    assert assignment.checkpoint
    causes = {batch.articles[place]["article_id"]: cause for place, cause in batch.failures.items()}
    stamp = Stamp(
        part=assignment.part.name,
        revision=assignment.part.revision,
        checkpoint=assignment.checkpoint,
        layers={SPANS_LAYER: layer_versions()[SPANS_LAYER]},
        failures={SPANS_LAYER: causes} if causes else {},
    )
    return annotate(spans_table(batch.articles, batch.found, assignment.checkpoint), stamp, batch.articles, batch.found)


def _reuse(assignment: Assignment, dataset: Dataset, receipt: Receipt) -> tuple[Quotes | None, Receipt]:
    assert assignment.source
    try:
        quotes, stamp = read_stamped(dataset.store, assignment.source)
    except FileNotFoundError:
        return None, receipt  # Another run has just published it.
    if stamp.part != assignment.part.name:
        raise DamageError(dataset.store.url(assignment.source), "is a copy of another file")
    if not assignment.annotate:
        return (quotes, stamp), receipt
    articles = dataset.read(assignment.part, ["article_id", "language", "text"])[0].to_pylist()
    quotes, found = stored_quotations(quotes, articles)
    quotes, stamp = annotate(quotes, stamp, articles, found)
    failures = {layer: causes for layer, causes in stamp.failures.items() if layer != SPANS_LAYER}
    return (quotes, stamp), replace(receipt, annotated=len(articles), quotations=len(quotes), failures=failures)


class ReadParts(beam.PTransform):
    """Assignments to batches of articles. A part that is still in `staging/` is moved into its table."""

    def __init__(self, dataset: Dataset, run: str) -> None:
        super().__init__()
        self.dataset, self.run = dataset, run

    def expand(self, assignments: beam.PCollection) -> beam.PCollection:
        return assignments | beam.Map(read_part, self.dataset, self.run)


class WriteQuotes(beam.PTransform):
    """Batches to receipts: add the annotators' columns, and keep or publish the rows."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__()
        self.dataset = dataset

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return batches | beam.Map(write_quotes, self.dataset)
