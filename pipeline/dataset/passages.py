"""The passages in which a part's live quotations may be about a target."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from quotemill.model.stance.passages import Passage, voices
from quotemill.model.stance.target import Target
from quotemill.pipeline.dataset.dataset import Dataset
from quotemill.pipeline.dataset.files import read_stamped
from quotemill.pipeline.dataset.layers import stored_quotations
from quotemill.pipeline.dataset.parts import Part

PASSAGE_COLUMNS = ["article_id", "title", "text"]


class StoredPassage(NamedTuple):
    quote_id: str
    article_id: str
    passage: Passage


def naming(target: Target, articles: pa.Table) -> list[dict[str, Any]]:
    """The articles that have one of the target's names. The others' quotations need not even be read."""
    return [article for article in articles.to_pylist() if target.may_be_in(article["title"], article["text"])]


def stored_voices(
    dataset: Dataset, part: Part, target: Target, articles: list[dict[str, Any]]
) -> Iterator[list[StoredPassage]]:
    quotes, found = stored_quotations(read_stamped(dataset.store, part.quotes_path)[0], articles)
    ids = defaultdict(list)
    for row in quotes.select(["article_id", "quote_id"]).to_pylist():
        ids[row["article_id"]].append(row["quote_id"])
    for article, quotations in zip(articles, found, strict=True):
        name = article["article_id"]
        for voice in voices(target, article["title"], article["text"], quotations):
            yield [StoredPassage(ids[name][place], name, passage) for place, passage in voice.items()]
