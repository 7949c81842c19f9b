"""Judge where quotations stand on a target."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics

from quotemill.model.engines import EngineOptions
from quotemill.model.stance.judge import Verdict
from quotemill.model.stance.passages import Voice, voices
from quotemill.model.stance.target import Target
from quotemill.transforms.batches import ArticleBatch, BatchArticles
from quotemill.transforms.extracting import ExtractQuotes, rows_by_article
from quotemill.transforms.host import unreported
from quotemill.transforms.models import Models
from quotemill.transforms.texts import checked_text
from quotemill.transforms.verdicts import stance_columns, stance_model_for, target_of

log = logging.getLogger(__name__)

_VOICES_A_REPORT = 64


@dataclass(frozen=True, kw_only=True)
class PassageBatch:
    """Passages for one target and one stance model. One with no passages needs no model."""

    target: Target
    voices: list[Voice] = field(default_factory=list)
    articles: int = 0
    """How many it stands for, as progress."""
    model: str | None = None
    """Where to find it."""
    model_id: str | None = None
    """The id that it must have, if that is known."""
    ticket: Any = None
    """The caller's own."""
    verdicts: list[Verdict | None] = field(default_factory=list)
    """One for each passage of each voice."""
    engine: str | None = None
    seconds: dict[str, float] = field(default_factory=dict)


class ExtractStances(beam.PTransform):
    """Articles, as dicts with a `text` and perhaps a `title`, to one dict for each quotation that is about the target.

    Each has what `ExtractQuotes` gives, and `target`, `stance` and `stance_confidence`. `also` are the target's other
    names. `stance_model` is a bundled language, a folder, or the s3:// or gs:// URL of a whole model, to use in
    place of its language's bundled one. An article that has none of the names is not even tagged.
    """

    def __init__(
        self,
        target: str,
        also: str | Iterable[str] = (),
        *,
        checkpoint: str | os.PathLike[str] | None = None,
        stance_model: str | os.PathLike[str] | None = None,
        engine: EngineOptions | None = None,
    ) -> None:
        super().__init__()
        self.target, self.batching = target_of(target, also), BatchArticles(checkpoint)
        self.named = None if stance_model is None else os.fspath(stance_model)
        self.engine = engine or EngineOptions()

    def expand(self, articles: beam.PCollection) -> beam.PCollection:
        batches = articles | self.batching | beam.FlatMap(_naming, self.target)
        tagged = batches | ExtractQuotes(engine=self.engine, batched=True)
        chosen = tagged | beam.FlatMap(_passages, self.target, self.named, Models(self.engine))
        return chosen | JudgePassages(self.engine) | beam.FlatMap(_rows)


class JudgePassages(beam.PTransform):
    """Give each `PassageBatch` its verdicts. A worker process loads a model once, and only when a passage needs it."""

    def __init__(self, engine: EngineOptions, advance: Callable[[int], None] = unreported) -> None:
        super().__init__()
        self.models, self.advance = Models(engine), advance

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return batches | beam.Map(judge_batch, self.models, self.advance)


def judge_batch(batch: PassageBatch, models: Models, advance: Callable[[int], None]) -> PassageBatch:
    if not batch.voices:
        advance(batch.articles)
        return batch
    assert batch.model
    judge, started = models.judge(batch.model, batch.model_id), time.perf_counter()
    verdicts: list[Verdict | None] = []
    reported, passages = 0, sum(map(len, batch.voices))
    for start in range(0, len(batch.voices), _VOICES_A_REPORT):
        verdicts += judge.judge(batch.target, batch.voices[start : start + _VOICES_A_REPORT])
        done = batch.articles * len(verdicts) // passages
        advance(done - reported)
        reported = done
    Metrics.counter("quotemill", "quotations_judged").inc(len(verdicts))
    seconds = batch.seconds | {"judging": time.perf_counter() - started}
    return replace(batch, verdicts=verdicts, engine=judge.engine_name, seconds=seconds)


def _title(article: dict[str, Any]) -> str:
    return checked_text(article.get("title"), "an article's 'title'")


def _naming(batch: ArticleBatch, target: Target) -> Iterator[ArticleBatch]:
    if articles := [article for article in batch.articles if target.may_be_in(_title(article), article["text"])]:
        yield replace(batch, articles=articles)


def _passages(batch: ArticleBatch, target: Target, named: str | None, models: Models) -> Iterator[PassageBatch]:
    if not batch.language:
        return
    if not (model := stance_model_for(batch.language, named, models.judge)):
        log.warning("%d articles in %r are not judged: it has no stance model", len(batch.articles), batch.language)
        Metrics.counter("quotemill", f"unjudged.{batch.language}").inc(len(batch.articles))
        return
    chosen = [
        (rows, voice)
        for article, quotations, rows in zip(batch.articles, batch.found, rows_by_article(batch), strict=True)
        for voice in voices(target, _title(article), article["text"], quotations)
    ]
    yield PassageBatch(
        target=target,
        voices=[tuple(voice.values()) for _, voice in chosen],
        model=model,
        ticket=[rows[place] for rows, voice in chosen for place in voice],
    )


def _rows(batch: PassageBatch) -> Iterator[Any]:
    for row, verdict in zip(batch.ticket, batch.verdicts, strict=True):
        if verdict:
            yield row | {"target": batch.target.name} | stance_columns(verdict)
