"""What the page filters and counts by. A column is its distinct values, and a number for each row to pick one."""

from collections.abc import Iterator

import duckdb
import pyarrow as pa

from quotemill.pipeline.analytics.report.packing import json_section, number_section

_COLUMNS = """
    SELECT min(place) OVER (PARTITION BY article_id) AS article, published_at::DATE AS day, outlet, language,
           speaker_id AS speaker, speaker_type AS type, coalesce(lower(facts['gender']), gender) AS gender,
           kind, cue_class AS cue,
           CASE WHEN asserted THEN 'asserted' WHEN negated THEN 'denied'
                WHEN NOT asserted THEN 'unasserted' END AS status,
           CASE WHEN confidence >= 0.9 THEN '90' WHEN confidence >= 0.7 THEN '70' WHEN confidence >= 0.5 THEN '50'
                ELSE '0' END AS confidence
    FROM chosen LEFT JOIN (SELECT speaker_id, gender FROM speakers) USING (speaker_id)
    LEFT JOIN speaker_facts USING (speaker_id) ORDER BY place
"""
_SPEAKERS = """
    SELECT speaker_id AS id, any_value(speaker) AS name, mode(speaker_role ORDER BY place) AS role
    FROM chosen WHERE speaker_id IS NOT NULL GROUP BY ALL ORDER BY id
"""
# A speaker's gender has a column of its own.
_FACTS = """
    SELECT owner, key, list([id, value] ORDER BY id) AS values FROM (
        SELECT 'speaker' AS owner, speaker_id AS id, unnest(map_entries(facts), recursive := true)
        FROM speaker_facts SEMI JOIN chosen USING (speaker_id)
        UNION ALL
        SELECT 'outlet', outlet, unnest(map_entries(facts), recursive := true)
        FROM outlet_facts SEMI JOIN chosen USING (outlet))
    WHERE (owner, key) <> ('speaker', 'gender') GROUP BY ALL ORDER BY owner DESC, key
"""
_STANCES = """
    SELECT place, target, s.stance, c.stance AS side, dense_rank() OVER (ORDER BY target, statement_id) AS statement
    FROM current_stances s JOIN chosen USING (quote_id) LEFT JOIN counted_stances c USING (quote_id, target)
    ORDER BY place, target
"""


def column_sections(connection: duckdb.DuckDBPyConnection) -> Iterator[str]:
    """The columns of stances have a row for each judgement, whose quotation is at `place`.

    A judgement that counts towards a speaker's score has a `side`, and shares its `statement` with its copies.
    """
    quotes, stances = (connection.sql(sql).to_arrow_table() for sql in (_COLUMNS, _STANCES))
    values = {}
    for table in (quotes, stances.select(["target", "stance", "side"])):
        for name in table.column_names:
            coded = table[name].cast(pa.string()).fill_null("").combine_chunks().dictionary_encode()
            values[name] = coded.dictionary.to_pylist()
            yield number_section(name, coded.indices)
    for name in ("place", "statement"):
        yield number_section(name, stances[name])
    yield json_section("values", values)
    for name, sql in {"speakers": _SPEAKERS, "facts": _FACTS}.items():
        yield json_section(name, connection.sql(sql).to_arrow_table().to_pylist())
