"""A DuckDB connection with a dataset's views."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa
from duckdb.func import PythonUDFType

from quotemill.model.annotators.identity.nicknames import nickname_table
from quotemill.model.errors import QuotemillError
from quotemill.pipeline.analytics.aliases import read_aliases
from quotemill.pipeline.analytics.corrections import read_corrections
from quotemill.pipeline.analytics.definitions import definitions_for
from quotemill.pipeline.analytics.table_cache import LEAST_BYTES, TableCache
from quotemill.pipeline.analytics.word_counts import word_counts
from quotemill.pipeline.dataset.layout import ALIASES, CORRECTIONS, PARTED
from quotemill.pipeline.dataset.parting import read_parted
from quotemill.pipeline.dataset.schemas import table_schemas
from quotemill.transforms.stores import Entry, Store
from quotemill.transforms.stores.local import LocalStore

_FOLDERS = ("stances", "quotes", "articles", "rejects", "sightings", ALIASES, CORRECTIONS, PARTED.partition("/")[0])
"""All that the views read. Each is listed before what it was made from."""
_READING = "hive_partitioning = false, filename = true, file_row_number = true"


@contextmanager
def connect(store: Store, sql: str | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
    """The views read the files that exist now. Times are in UTC, and no extension is ever downloaded.

    Given the `sql` that will be run, or just the names in it, nothing is prepared that it does not need.
    """
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            # It guesses Parquet's rows far too few after a join, and would then hold the larger side in memory.
            connection.execute("SET disabled_optimizers = 'build_side_probe_side'")
            connection.create_function("count_words", word_counts, ["VARCHAR"], "BIGINT", type=PythonUDFType.ARROW)
            files = {name: entry for folder in _FOLDERS for name, entry in store.entries(folder).items()}
            _add_files(connection, store, files)
            _define(connection, store, files, sql)
            yield connection
    except duckdb.Error as error:
        raise QuotemillError(str(error)) from None


def _define(connection: duckdb.DuckDBPyConnection, store: Store, files: dict[str, Entry], sql: str | None) -> None:
    is_large = sum(entry.size for entry in files.values()) >= LEAST_BYTES
    cache = TableCache(connection, store, files)
    for each in definitions_for(sql, lambda table: is_large and cache.restore(table)):
        connection.execute(each.sql)
        if is_large and each.kind == "TABLE":
            cache.save(each.name)


def _add_files(connection: duckdb.DuckDBPyConnection, store: Store, files: dict[str, Entry]) -> None:
    listed = {
        folder: [name for name in files if name.startswith(f"{folder}/") and name.endswith(".parquet")]
        for folder in _FOLDERS
    }
    root = "".join(f"[{each}]" if each in "*?[" else each for each in store.location)
    if not isinstance(store, LocalStore):
        from quotemill.pipeline.analytics.store_files import StoreFiles

        connection.register_filesystem(StoreFiles(store, files))
        root = f"{StoreFiles.protocol}:/"
    connection.register("parted_stories", parted := read_parted(store))
    for table, schema in table_schemas().items():
        source = _rows_of(connection, table, schema, [f"{root}/{name}" for name in listed[table]])
        if len(parted) and "story_id" in schema.names:
            replaced = "t.* REPLACE (coalesce(p.story_id, t.story_id) AS story_id)"
            source = f"SELECT {replaced} FROM ({source}) t LEFT JOIN parted_stories p USING (article_id)"
        columns = (
            "* EXCLUDE (filename, file_row_number), parse_filename(parse_dirpath(filename))[-10:]::DATE AS ingested_on"
        )
        if table in ("articles", "sightings"):
            table, columns = f"stored_{table}", f"{columns}, parse_filename(filename) AS part, file_row_number"
        connection.execute(f"CREATE VIEW {table} AS SELECT {columns} FROM ({source})")
    parts = pa.array([name.rpartition("/")[2] for name in listed["quotes"]], pa.string())
    connection.register("tagged_parts", pa.table({"part": parts}))
    connection.register("aliases", read_aliases(store))
    connection.register("nickname_pairs", nickname_table())
    connection.register("stored_corrections", read_corrections(store))


def _rows_of(connection: duckdb.DuckDBPyConnection, table: str, schema: pa.Schema, files: list[str]) -> str:
    """A query for the files' rows, with nulls in the columns that they lack, as before a migration.

    As in a glob, the first file has no column that another lacks. To unite all the files' columns, DuckDB would read
    every footer each time that a view is defined or used. A variable keeps the list from being copied as often.
    """
    empty = schema.append(pa.field("filename", pa.string())).append(pa.field("file_row_number", pa.int64()))
    connection.register(f"no_{table}", empty.empty_table())
    if not files:
        return f"FROM no_{table}"
    connection.execute(f"SET VARIABLE {table}_files = ?", [files])
    reading = f"FROM read_parquet(getvariable('{table}_files'), {_READING})"
    wanted, stored = connection.view(f"no_{table}"), connection.sql(reading).columns
    columns = {name: f"NULL::{kind} AS {name}" for name, kind in zip(wanted.columns, wanted.types, strict=True)}
    columns |= {name: '"{}"'.format(name.replace('"', '""')) for name in stored}
    return f"SELECT {', '.join(columns.values())} {reading}"
