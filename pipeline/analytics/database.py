"""A DuckDB connection with a dataset's views."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from fsspec.spec import AbstractBufferedFile, AbstractFileSystem

from quotemill.model.errors import QuotemillError
from quotemill.pipeline.analytics.aliases import read_aliases
from quotemill.pipeline.analytics.corrections import read_corrections
from quotemill.pipeline.dataset.parting import read_parted
from quotemill.pipeline.dataset.schemas import table_schemas
from quotemill.transforms.stores import Entry, Store
from quotemill.transforms.stores.local import LocalStore

_READING = "union_by_name = true, hive_partitioning = false, filename = true, file_row_number = true"


@contextmanager
def connect(store: Store) -> Iterator[duckdb.DuckDBPyConnection]:
    """The views read the files that exist now. Times are in UTC, and no extension is ever downloaded."""
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            _add_views(connection, store)
            yield connection
    except duckdb.Error as error:
        raise QuotemillError(str(error)) from None


def _add_views(connection: duckdb.DuckDBPyConnection, store: Store) -> None:
    connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    listed = {
        table: {name: entry for name, entry in store.entries(table).items() if name.endswith(".parquet")}
        for table in ("stances", "quotes", "articles", "rejects", "sightings")  # Each before what it was made from.
    }
    root = "".join(f"[{each}]" if each in "*?[" else each for each in store.location)
    if not isinstance(store, LocalStore):
        connection.register_filesystem(_StoreFiles(store, {n: e for some in listed.values() for n, e in some.items()}))
        root = f"{_StoreFiles.protocol}:/"
    connection.register("parted_stories", parted := read_parted(store))
    for table, schema in table_schemas().items():
        # The empty table gives the columns that no file has yet, as in a dataset that is still to be migrated.
        empty = schema.append(pa.field("filename", pa.string())).append(pa.field("file_row_number", pa.int64()))
        connection.register(f"no_{table}", empty.empty_table())
        source = f"FROM no_{table}"
        if listed[table]:
            files = ", ".join(_literal(f"{root}/{name}") for name in listed[table])
            source += f" UNION ALL BY NAME FROM read_parquet([{files}], {_READING})"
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
    connection.register("stored_corrections", read_corrections(store))
    for name in ("current.sql", "corrections.sql", "speaker_ids.sql", "views.sql", "speakers.sql", "stances.sql"):
        connection.execute(Path(__file__).with_name(name).read_text("utf-8"))


def _literal(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))


class _StoreFiles(AbstractFileSystem):
    """Lets DuckDB read ranges through the store's own client, with the same credentials and no extension."""

    protocol, cachable = "dataset", False

    def __init__(self, store: Store, entries: dict[str, Entry]) -> None:
        super().__init__()
        self.store, self.entries = store, entries

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        return {
            "name": self._strip_protocol(path),
            "size": self.entries[self._strip_protocol(path)].size,
            "type": "file",
        }

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(self.entries[self._strip_protocol(path)].modified, UTC)

    def _open(self, path: str, mode: str = "rb", **_: Any) -> AbstractBufferedFile:
        return _StoreFile(self, path, mode, cache_type="none")


class _StoreFile(AbstractBufferedFile):
    def _fetch_range(self, start: int, end: int) -> bytes:
        return bytes(self.fs.store.read(self.path, start, end))
