"""Run CofeNet over articles, and link its spans into quotations."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics

from quotemill.model.engines import EngineOptions
from quotemill.model.errors import QuotemillError
from quotemill.model.quotation import Quotation
from quotemill.transforms.batches import ArticleBatch, BatchArticles
from quotemill.transforms.host import unreported
from quotemill.transforms.isolation import tag_isolated
from quotemill.transforms.models import Models
from quotemill.transforms.quote_rows import whole_rows
from quotemill.transforms.segmenting import SEGMENTED, segment
from quotemill.transforms.texts import id_of

log = logging.getLogger(__name__)

_REPORT_EVERY = 16


class ExtractQuotes(beam.PTransform):
    """Articles, as dicts with a `text`, to one dict a quotation: the columns of `quotes`, and the article's other keys.

    `checkpoint` is a bundled name, a folder, an s3:// or gs:// URL or a Hugging Face id; without one, each article goes
    to its language's. A worker process loads each model once. With `batched`, the elements in and out are
    `ArticleBatch`es. `advance` is told of every few articles that are done.
    """

    def __init__(
        self,
        checkpoint: str | os.PathLike[str] | None = None,
        *,
        engine: EngineOptions | None = None,
        batched: bool = False,
        advance: Callable[[int], None] = unreported,
    ) -> None:
        super().__init__()
        self.batching = None if batched else BatchArticles(checkpoint)
        self.extract = ExtractQuotesFn(Models(engine or EngineOptions()), advance)

    def expand(self, articles: beam.PCollection) -> beam.PCollection:
        if not self.batching:
            return articles | beam.ParDo(self.extract)
        return articles | self.batching | beam.ParDo(self.extract) | beam.FlatMap(_rows)


class ExtractQuotesFn(beam.DoFn):
    def __init__(self, models: Models, advance: Callable[[int], None]) -> None:
        super().__init__()
        self.models, self.advance = models, advance

    def process(self, batch: ArticleBatch) -> Iterator[ArticleBatch]:
        batch = extract(segment(batch, self.models), self.models, self.advance)
        Metrics.counter("quotemill", "articles").inc(len(batch.found))
        Metrics.counter("quotemill", "quotations").inc(sum(map(len, batch.found)))
        Metrics.counter("quotemill", "rejects.model_failed").inc(len(batch.failures))
        Metrics.counter("quotemill", "inference_ms").inc(round(1000 * batch.seconds.get("network", 0)))
        yield batch


def extract(batch: ArticleBatch, models: Models, advance: Callable[[int], None]) -> ArticleBatch:
    """What is left of a batch after an error is tagged in isolation, so that only the article to blame is lost."""
    if not batch.checkpoint:
        return batch
    tagger = models.tagger(batch)
    found: list[list[Quotation]] = []
    try:
        for quotations in tagger.tag_words(batch.words or []):
            found.append(quotations)
            if len(found) % _REPORT_EVERY == 0:
                advance(_REPORT_EVERY)
    except (ConnectionError, EOFError):
        raise  # The local runner's driver is gone.
    except Exception as error:
        log.warning("%r; tagging %d articles one by one", error, len(batch.articles) - len(found))
    reported, failures = len(found) - len(found) % _REPORT_EVERY, {}
    for result in tag_isolated(batch.checkpoint, models.options, [a["text"] for a in batch.articles[len(found) :]]):
        if isinstance(result, str):
            failures[len(found)] = result
        found.append([] if isinstance(result, str) else result)
    advance(len(found) - reported)
    seconds = Counter(batch.seconds)
    seconds.update(tagger.stopwatch.take())
    return replace(
        batch,
        checkpoint_id=tagger.checkpoint.id,
        language=tagger.checkpoint.config.language,
        words=None,
        found=found,
        failures=failures,
        engine=tagger.engine.name,
        seconds=dict(seconds),
    )


def _rows(batch: ArticleBatch) -> Iterator[Any]:
    return chain.from_iterable(rows_by_article(batch))


def rows_by_article(batch: ArticleBatch) -> Iterator[list[dict[str, Any]]]:
    """For each article of a batch that was tagged, its quotations' rows over its own keys."""
    for place, cause in batch.failures.items():
        raise QuotemillError(f"the model failed on the article {batch.articles[place]['text'][:60]!r}: {cause}")
    if not (batch.checkpoint_id and batch.language):
        return
    for article, quotations in zip(batch.articles, batch.found, strict=True):
        own = {key: value for key, value in article.items() if key not in ("text", "sentences", SEGMENTED)}
        article_id = str(article.get("article_id") or id_of(article["text"]))
        rows = whole_rows(article_id, article["text"], batch.language, quotations, batch.checkpoint_id)
        yield [own | row for row in rows]
