"""Let DuckDB read ranges through a store's own client, with the same credentials and no extension."""

from datetime import UTC, datetime
from typing import Any

from fsspec.spec import AbstractBufferedFile, AbstractFileSystem

from quotemill.transforms.stores import Entry, Store


class StoreFiles(AbstractFileSystem):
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
