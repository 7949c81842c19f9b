"""The tables' Arrow schemas. docs/output.md describes them."""

import pyarrow as pa

from quotemill.model.annotators import find_annotators
from quotemill.model.errors import QuotemillError
from quotemill.pipeline.dataset.layout import FORMAT

FORMAT_KEY = b"quotemill.format"

_TIME = pa.timestamp("us", "UTC")
_SPANS = pa.list_(pa.field("element", pa.struct([("start", pa.int32()), ("end", pa.int32())])))


def _schema(required: str, **columns: pa.DataType) -> pa.Schema:
    fields = [pa.field(name, kind, nullable=name not in required.split()) for name, kind in columns.items()]
    return pa.schema(fields, {FORMAT_KEY: str(FORMAT)})


ARTICLES = _schema(
    "story_id article_id language text input_file ingested_at",
    story_id=pa.string(),
    article_id=pa.string(),
    external_id=pa.string(),
    url=pa.string(),
    outlet=pa.string(),
    title=pa.string(),
    published_at=_TIME,
    language=pa.string(),
    text=pa.string(),
    input_file=pa.string(),
    ingested_at=_TIME,
    extra=pa.map_(pa.string(), pa.string()),
    author=pa.string(),
    position=pa.int64(),
    version=pa.int64(),
    modified_at=_TIME,
    crawled_at=_TIME,
    status=pa.string(),
    embargoed_until=_TIME,
)

FROM_ARTICLE = ("article_id", "story_id", "external_id", "url", "outlet", "published_at", "language")

SPANS = _schema(
    "quote_id article_id story_id language content context kind confidence checkpoint rules_version",
    quote_id=pa.string(),
    **{name: ARTICLES.field(name).type for name in FROM_ARTICLE},
    source=pa.string(),
    cue=pa.string(),
    content=pa.string(),
    source_spans=_SPANS,
    cue_spans=_SPANS,
    content_spans=_SPANS,
    context=pa.string(),
    kind=pa.string(),
    confidence=pa.float64(),
    speaker=pa.string(),
    speaker_type=pa.string(),
    speaker_role=pa.string(),
    speaker_confidence=pa.float64(),
    parent_quote_id=pa.string(),
    checkpoint=pa.string(),
    rules_version=pa.int32(),
)
"""The columns of `quotes` that are no annotator's."""

REJECTS = _schema(
    "reject_id input_file reason detail ingested_at",
    reject_id=pa.string(),
    input_file=pa.string(),
    position=pa.int64(),
    reason=pa.string(),
    detail=pa.string(),
    ingested_at=_TIME,
)

SIGHTINGS = _schema(
    "article_id",
    **{n: ARTICLES.field(n).type for n in ("article_id", "version", "modified_at", "crawled_at", "ingested_at")},
)

STANCES = _schema(
    "quote_id article_id target stance confidence model verdict_key",
    quote_id=pa.string(),
    article_id=pa.string(),
    target=pa.string(),
    stance=pa.string(),
    confidence=pa.float64(),
    model=pa.string(),
    verdict_key=pa.string(),
)

CORRECTIONS = _schema(
    "quote_id article_id",
    **{name: SPANS.field(name).type for name in ("quote_id", "article_id", "story_id")},
    **dict.fromkeys(("source_spans", "cue_spans", "content_spans"), _SPANS),
    is_quotation=pa.bool_(),
    **dict.fromkeys(("speaker", "speaker_key", "speaker_type", "speaker_place"), pa.string()),
    corrected_at=_TIME,
)
"""A null `is_quotation` undoes the quotation's earlier correction."""

PARTED_STORIES = _schema("", article_id=pa.string(), story_id=pa.string())

ALIASES = _schema(
    "",
    **dict.fromkeys(("kind", "alias", "alias_key", "name", "name_key"), pa.string()),
    facts=pa.map_(pa.string(), pa.string()),
    apart_from=pa.list_(pa.field("element", pa.string())),
)


def table_schemas() -> dict[str, pa.Schema]:
    """What this version of the package writes. A dataset may have more columns, from other versions."""
    quotes = SPANS
    for annotator in find_annotators():
        if taken := set(annotator.columns) & set(quotes.names):
            raise QuotemillError(f"the annotator {annotator.name} makes {min(taken)}, which is a column already")
        quotes = widened(quotes, pa.schema(annotator.columns))
    return {"articles": ARTICLES, "quotes": quotes, "rejects": REJECTS, "sightings": SIGHTINGS, "stances": STANCES}


def widened(schema: pa.Schema, other: pa.Schema) -> pa.Schema:
    """With the other's columns too. A column never goes, and never changes its type."""
    for column in other:
        if column.name not in schema.names:
            schema = schema.append(column.with_nullable(True))
        elif (kind := schema.field(column.name).type) != column.type:
            raise QuotemillError(f"the column {column.name} holds {kind}, so {column.type} needs another name")
    return schema


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The schema's columns, with nulls for those that the table lacks."""
    present = set(table.column_names)
    columns = [table[each.name] if each.name in present else pa.nulls(len(table), each.type) for each in schema]
    return pa.table(columns, schema=schema)
