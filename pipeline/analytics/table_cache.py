"""Keep the tables behind a large dataset's views from one query to the next, for as long as the dataset is unchanged.

They lie in the user's own cache folder, since querying writes nothing to a dataset.
"""

import hashlib
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import duckdb

from quotemill.pipeline.analytics.definitions import Definition, all_definitions
from quotemill.transforms.stores import Entry, Store

LEAST_BYTES = 30_000_000
"""Of a dataset's files. That is about 100,000 quotations, whose tables take a moment to make."""
_UNUSED_SECONDS = 30 * 24 * 3600


class TableCache:
    def __init__(self, connection: duckdb.DuckDBPyConnection, store: Store, files: dict[str, Entry]) -> None:
        """`files` is everything that the tables are made from. Only an embargo's end changes them otherwise."""
        self._connection, self._folder = connection, _folder_of(store)
        embargoed = connection.sql("SELECT count(*) FROM stored_articles WHERE embargoed_until > now()").fetchall()
        self._state = _hash((duckdb.__version__, all_definitions(), files, embargoed))

    def create(self, table: Definition) -> None:
        """A cache that is missing, damaged or cannot be written only costs time."""
        path = self._folder / f"{table.name}.{self._state}.parquet"
        try:
            self._connection.execute(f"{table.sql} WITH NO DATA")
            self._connection.execute(f"INSERT INTO {table.name} FROM read_parquet(?)", [str(path)])
        except duckdb.Error:
            self._connection.execute(f"DROP TABLE IF EXISTS {table.name}; {table.sql}")
            with suppress(OSError, duckdb.Error):
                self._save(table, path)

    def _save(self, table: Definition, path: Path) -> None:
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        for outdated in self._folder.glob(f"{table.name}.*"):
            outdated.unlink()
        with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            self._connection.execute(
                f"COPY {table.name} TO ? (FORMAT parquet)", [draft := os.path.join(scratch, "draft")]
            )
            os.replace(draft, path)
        for folder in self._folder.parent.iterdir():
            if time.time() - folder.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(folder)


def forget_tables(store: Store) -> None:
    shutil.rmtree(_folder_of(store), ignore_errors=True)


def _folder_of(store: Store) -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(home, "quotemill", "views", _hash(store.location))


def _hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]
