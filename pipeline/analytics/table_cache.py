"""Keep the tables behind a large dataset's views from one query to the next, for as long as the dataset is unchanged.

They lie in the user's own cache folder, since querying writes nothing to a dataset.
"""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import duckdb

from quotemill.pipeline.analytics.definitions import all_definitions
from quotemill.transforms.stores import Entry, Store

LEAST_BYTES = 30_000_000
"""Of a dataset's files. That is about 100,000 quotations, whose tables take a moment to make."""
_UNUSED_SECONDS = 30 * 24 * 3600


class TableCache:
    """One that is missing, damaged or cannot be written only costs time."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, store: Store, files: dict[str, Entry]) -> None:
        """`files` is everything that the tables are made from. Only an embargo's end changes them otherwise."""
        self._connection, self._files, self._folder = connection, files, _folder_of(store)
        connection.execute("SET force_compression = 'uncompressed'")

    def restore(self, table: str) -> bool:
        try:
            with self._attached(self._path(table), "READ_ONLY"):
                self._connection.execute(f"CREATE TABLE {table} AS FROM cached.{table}")
        except duckdb.Error:
            return False
        return True

    def save(self, table: str) -> None:
        with suppress(OSError, duckdb.Error):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            for outdated in self._folder.glob(f"{table}.*"):
                outdated.unlink()
            with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
                with self._attached(draft := Path(scratch, "draft"), "READ_WRITE"):
                    self._connection.execute(f"CREATE TABLE cached.{table} AS FROM {table}")
                draft.replace(self._path(table))
            for folder in self._folder.parent.iterdir():
                if time.time() - folder.stat().st_mtime > _UNUSED_SECONDS:
                    shutil.rmtree(folder)

    @cached_property
    def _state(self) -> str:
        embargoed = self._connection.sql("SELECT count(*) FROM stored_articles WHERE embargoed_until > now()")
        return _hash((duckdb.__version__, all_definitions(), self._files, embargoed.fetchall()))

    def _path(self, table: str) -> Path:
        return self._folder / f"{table}.{self._state}.duckdb"

    @contextmanager
    def _attached(self, path: Path, mode: str) -> Iterator[None]:
        """DuckDB's own format keeps every type, and has checksums."""
        self._connection.execute("ATTACH '{}' AS cached ({})".format(str(path).replace("'", "''"), mode))
        try:
            yield
        finally:
            self._connection.execute("DETACH cached")


def forget_tables(store: Store) -> None:
    shutil.rmtree(_folder_of(store), ignore_errors=True)


def _folder_of(store: Store) -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(home, "quotemill", "views", _hash(store.location))


def _hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]
