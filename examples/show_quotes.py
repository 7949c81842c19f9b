"""Print a few rows of a dataset with DuckDB: `python examples/show_quotes.py DIR`."""

import sys

import duckdb

duckdb.read_parquet(f"{sys.argv[1]}/quotes/**/*.parquet").query(
    "quotes",
    """
    SELECT source, cue, content, kind, confidence FROM quotes
    ORDER BY published_at, external_id, content_spans[1].start LIMIT 10
    """,
).show(max_width=160, max_col_width=60)
