"""Put a part's quotations in their place: live in `quotes/`, or beside it under their checkpoint. Never in both."""

from dataclasses import replace

import pyarrow as pa

from quotemill.pipeline.dataset.dataset import Dataset
from quotemill.pipeline.dataset.files import DamageError, Stamp, read_stamped, write_stamped
from quotemill.pipeline.dataset.layers import SPANS_LAYER
from quotemill.pipeline.dataset.parts import Part
from quotemill.pipeline.dataset.schemas import REJECTS, conform
from quotemill.pipeline.dataset.stances import have_same_spans, trim
from quotemill.transforms.archives.article import Reject


def keep_as_trial(dataset: Dataset, part: Part, quotes: pa.Table, stamp: Stamp) -> None:
    assert stamp.checkpoint
    dataset.save_quotes(part.trial_path(stamp.checkpoint), part, quotes, stamp)


def publish(dataset: Dataset, part: Part, quotes: pa.Table, stamp: Stamp) -> None:
    """Another checkpoint's live rows move aside first, for a rollback. So go the stances of those that are not kept."""
    assert stamp.checkpoint
    store, keeps_spans = dataset.store, False
    try:
        old_quotes, old = read_stamped(store, part.quotes_path)
        if old.part != part.name:
            raise DamageError(store.url(part.quotes_path), "is a copy of another file")
    except FileNotFoundError:
        pass
    except DamageError:
        dataset.set_aside(part.quotes_path)
    else:
        assert old.checkpoint
        dataset.log.refresh()
        if old.checkpoint != stamp.checkpoint:
            if old.checkpoint == dataset.log.live.get(part.language or ""):
                keep_as_trial(dataset, part, quotes, stamp)  # A promotion has overtaken this run.
                return
            if not store.exists(part.trial_path(old.checkpoint)):
                keep_as_trial(dataset, part, old_quotes, old)
        if old.failures:
            store.delete(part.failures_path(old.checkpoint))
        keeps_spans = have_same_spans(old, stamp)
    if not keeps_spans:
        dataset.log.refresh()
        for target in dataset.log.targets:
            trim(dataset, part, target, quotes["quote_id"])
    stamp = dataset.save_quotes(part.quotes_path, part, quotes, stamp)
    if stamp.failures:
        write_failures(dataset, part, stamp)
    assert stamp.checkpoint
    store.delete(part.trial_path(stamp.checkpoint))


def write_failures(dataset: Dataset, part: Part, stamp: Stamp) -> None:
    """The rejects that go with the live quotations. A trial's stay in its stamp."""
    assert stamp.checkpoint
    articles, part = dataset.read(part, ["article_id", "input_file", "ingested_at"])
    rows = []
    for article in articles.to_pylist():
        for layer, causes in stamp.failures.items():
            if cause := causes.get(article["article_id"]):
                is_model = layer == SPANS_LAYER
                maker = f"checkpoint {stamp.checkpoint}" if is_model else f"annotator {layer}"
                reject = Reject(
                    input_file=article["input_file"],
                    position=None,
                    reason="model_failed" if is_model else "annotator_failed",
                    detail=f"article {article['article_id']}, {maker}: {cause}",
                )
                rows.append(article | {name: getattr(reject, name) for name in ("reject_id", "reason", "detail")})
    table = conform(pa.Table.from_pylist(rows, REJECTS), dataset.schema("rejects"))
    own = replace(stamp, revision=part.revision, failures={})
    write_stamped(dataset.store, part.failures_path(stamp.checkpoint), table, own)
