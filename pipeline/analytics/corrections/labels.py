"""Corrected articles as labels, in one form that `train` and `evaluate` read both as quotations and as speakers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from quotemill.model.errors import QuotemillError, UsageError
from quotemill.model.quotation import Span, Triplet
from quotemill.model.spans.labels import ROLES
from quotemill.model.speakers.labels import NOT_A_SOURCE
from quotemill.model.speakers.mentions import find_mentions
from quotemill.model.speakers.tags import FURNITURE, NAME_KINDS, Tags
from quotemill.model.tagger import Tagger
from quotemill.model.text.words import Words
from quotemill.pipeline.analytics.database import connect
from quotemill.pipeline.dataset import Dataset
from quotemill.pipeline.dataset.layout import checkpoint_folder

Row = dict[str, Any]

_ARTICLES = """
WITH chosen AS MATERIALIZED (
    SELECT article_id, url, language, text FROM current_articles
    WHERE article_id IN (SELECT article_id FROM quotes SEMI JOIN quote_corrections USING (quote_id))
),
stored AS (FROM quotes SEMI JOIN chosen USING (article_id)),
kept AS (FROM corrected_quotes SEMI JOIN chosen USING (article_id)),
shown AS (FROM current_quotes SEMI JOIN chosen USING (article_id)),
marked AS (
    SELECT s.article_id, quote_id, s.parent_quote_id, s.source_spans, s.cue_spans, s.content_spans,
           k.speaker, k.speaker_type, speaker_id, k.quote_id IS NOT NULL AS is_quotation,
           coalesce(k.corrected, true) AS corrected
    FROM stored s LEFT JOIN kept k USING (quote_id) LEFT JOIN shown USING (quote_id)
)
FROM chosen JOIN (
    SELECT article_id, list(marked ORDER BY content_spans, quote_id) AS rows FROM marked GROUP BY ALL
) USING (article_id) ORDER BY article_id
"""


def labelled_articles(dataset: Dataset, language: str | None) -> Iterator[Row]:
    """Every current article that has a correction. All that was not corrected is as the live checkpoint has it."""
    with connect(dataset.store, _ARTICLES) as connection:
        articles = pa.table(connection.sql(_ARTICLES)).to_pylist()
    articles = [article for article in articles if language in (None, article["language"])]
    languages = sorted({article["language"] for article in articles})
    if not articles:
        raise QuotemillError(f"no current article{f' in {language}' if language else ''} has a correction")
    if len(languages) > 1:
        raise UsageError(f"a checkpoint learns one language, so give --language {' or --language '.join(languages)}")
    tagger = Tagger.load(dataset.store.url(checkpoint_folder(dataset.log.live[languages[0]])))
    for article in articles:
        yield _labels(article, tagger.lender or tagger)


def _labels(article: Row, tagger: Tagger) -> Row:
    text, rows = article["text"], article["rows"]
    for row in rows:
        row["triplet"] = Triplet(*(tuple((s["start"], s["end"]) for s in row[f"{role}_spans"]) for role in ROLES))
    kept = {row["quote_id"] for row in rows if row["is_quotation"]}
    inner = [row["triplet"] for row in rows if row["parent_quote_id"] in kept]
    outer = [row["triplet"] for row in rows if row["is_quotation"] and row["parent_quote_id"] not in kept]
    names, furniture = _names_and_furniture(text, tagger)
    return {
        "id": article["article_id"],
        "url": article["url"],
        "text": text,
        "quotes": [dict(zip(ROLES, triplet.roles, strict=True)) for triplet in outer],
        "entities": _entities(text, rows, names),
        "inner": [{"source": each.source[0], "cue": each.cue[0]} for each in inner if each.source and each.cue],
        "furniture": furniture,
    }


def _names_and_furniture(text: str, tagger: Tagger) -> tuple[dict[Span, Row], list[Span]]:
    """A dataset keeps only the speakers' names, and training would take every other name for none."""
    if not tagger.resolver:
        return {}, []
    (reading,) = tagger.read([words := tagger.segment(text)])
    tags = Tags.of(reading.names)
    found = find_mentions(words, tags)
    names = {
        _span(words, start, end): {
            "type": NAME_KINDS[kinds.argmax()],
            "roles": [_span(words, *role)] if role[1] else [],
        }
        for start, end, kinds, role in zip(found.start, found.end, found.kinds, found.role, strict=True)
    }
    runs = re.finditer(b"\x01+", (tags.furniture > FURNITURE).tobytes())
    return names, [_span(words, *run.span()) for run in runs]


def _span(words: Words, start: int, end: int) -> Span:
    return int(words.starts[start]), int(words.ends[end - 1])


def _entities(text: str, rows: list[Row], names: dict[Span, Row]) -> list[Row]:
    """A name is a speaker's if it can be only that speaker's. Of any other, it is not known whose it is."""
    by_source = {row["triplet"].place: row for row in sorted(rows, key=lambda r: (r["is_quotation"], r["corrected"]))}
    speakers: dict[object, Row] = {}
    spellings: dict[object, set[str]] = defaultdict(set)
    for place, row in sorted(by_source.items()):
        kind = row["speaker_type"] if row["is_quotation"] else NOT_A_SOURCE
        if kind and (row["speaker"] or row["corrected"] or kind not in NAME_KINDS):  # Else the resolver was unsure.
            key = row["speaker_id"] or row["speaker"] or place
            speakers.setdefault(key, {"type": kind, "mentions": [], "roles": [], "sources": []})["sources"].append(
                place
            )
            spellings[key] |= {row["speaker"]} - {None}
    for row in (row for row in rows if row["corrected"] and row["speaker"]):
        names = _with_name(text, names, row["speaker"], row["speaker_type"])
    others = []
    for span, name in sorted(names.items(), key=lambda item: (item[0][0] - item[0][1], item[0])):
        written = text[slice(*span)]
        owners = [each for key, each in speakers.items() if _may_be(written, spellings[key], each["type"])]
        if len(owners) == 1:
            owners[0]["mentions"].append(span)
            owners[0]["roles"] += name["roles"]
        else:
            others.append(name | {"mentions": [span], "ambiguous": True})
    return [*speakers.values(), *others]


def _with_name(text: str, names: dict[Span, Row], name: str, kind: str) -> dict[Span, Row]:
    """The model may have missed it, or taken only a part of it. Inside a longer name it is that one's."""
    for found in re.finditer(rf"(?<![A-Za-z]){re.escape(name)}(?![A-Za-z])", text):
        start, end = found.span()
        if not any(a <= start and end <= b for a, b in names):
            names = {(a, b): each for (a, b), each in names.items() if b <= start or end <= a}
            names[start, end] = {"type": kind, "roles": []}
    return names


def _may_be(written: str, spellings: set[str], kind: str) -> bool:
    words = set(written.casefold().split())
    full_names = [set(spelling.casefold().split()) for spelling in spellings]
    return any(words <= full if kind == "person" else words == full for full in full_names)
