"""The text of the articles and their quotations, in blocks small enough to unpack while a reader waits."""

import json
from collections.abc import Iterator
from typing import Any

import duckdb

from quotemill.pipeline.analytics.report.packing import json_section

MOST_TEXT_BYTES = 80_000_000
"""With more than this, articles are cut down to the passages around their quotations."""

_BLOCK_CHARACTERS = 64_000
_ARTICLES = """
    WITH quoted AS (
        SELECT article_id, min(place) AS first_place, to_json(list([
            to_json(source), to_json(cue), to_json(verbatim), to_json(speaker_role), to_json(relayed_by),
            to_json(confidence), to_json(corrected), to_json(list_transform([source_spans, cue_spans, content_spans],
                lambda spans: list_transform(spans, lambda s: [s.start, s.end])))] ORDER BY place)) AS quotes
        FROM chosen GROUP BY ALL)
    SELECT first_place, title, url, text, quotes FROM quoted JOIN chosen_articles USING (article_id)
    ORDER BY first_place
"""


def article_sections(connection: duckdb.DuckDBPyConnection, quotations: int) -> Iterator[str]:
    """`blocks` gives the place of each block's first quotation."""
    ((size,),) = connection.sql("SELECT coalesce(sum(strlen(text)), 0) FROM chosen_articles").fetchall()
    margin = MOST_TEXT_BYTES // (4 * quotations) if size > MOST_TEXT_BYTES else None
    starts = []
    for number, (start, block) in enumerate(_blocks(connection, margin)):
        starts.append(start)
        yield json_section(f"block-{number}", block)
    yield json_section("blocks", starts)
    yield json_section(
        "ids", connection.sql("SELECT quote_id FROM chosen ORDER BY place").to_arrow_table()[0].to_pylist()
    )


def _blocks(connection: duckdb.DuckDBPyConnection, margin: int | None) -> Iterator[tuple[int, list[dict[str, Any]]]]:
    rows = connection.execute(_ARTICLES)
    block: list[dict[str, Any]] = []
    start = size = 0
    while row := rows.fetchone():
        first_place, title, url, text, as_json = row
        if size > _BLOCK_CHARACTERS:
            yield start, block
            block, start, size = [], first_place, 0
        quotes = json.loads(as_json)
        kept = [[0, len(text)]] if margin is None else _passages([quote[-1] for quote in quotes], margin)
        passages = [[first, text[first:last]] for first, last in kept]
        # The quotations follow their text closely, so that compression stores their words only once.
        block.append({"title": title, "url": url, "length": len(text), "passages": passages, "quotes": quotes})
        size += len(as_json) + sum(last - first for first, last in kept)
    if block:
        yield start, block


def _passages(quotations: list[list[list[list[int]]]], margin: int) -> list[list[int]]:
    """The stretches of a text that are within `margin` of a span of any role of any quotation."""
    passages: list[list[int]] = []
    for start, end in sorted(span for roles in quotations for spans in roles for span in spans):
        if passages and start - margin <= passages[-1][1]:
            passages[-1][1] = max(passages[-1][1], end + margin)
        else:
            passages.append([max(0, start - margin), end + margin])
    return passages
