"""What users change by hand, as a folder of numbered files that is only added to. The latest edit of a key wins."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from quotemill.pipeline.dataset.files import DamageError, from_parquet, to_parquet
from quotemill.pipeline.dataset.schemas import conform
from quotemill.transforms.stores import Store

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Edits:
    folder: str
    schema: pa.Schema
    key: tuple[str, ...]
    """The columns that say what a row is about. To undo an edit, add a row with its key and no values."""

    def files(self, store: Store) -> list[str]:
        """Oldest first."""
        return [name for name in store.entries(self.folder) if re.fullmatch(rf"{self.folder}/\d{{8}}\.parquet", name)]

    def read(self, store: Store) -> pa.Table:
        """The latest row of each key, in the order in which they were written."""
        return self._latest(store, self.files(store))

    def history(self, store: Store) -> pa.Table:
        """Every row that was ever written, in that order."""
        return self._all(store, self.files(store))

    def append(self, store: Store, decide: Callable[[pa.Table], Rows]) -> Rows:
        """Add, all or none, the rows that `decide` gives for what `read` gives.

        There is no lock. A file is created only if its number is free, and a writer that loses decides again.
        """
        while True:
            files = self.files(store)
            rows = decide(self._latest(store, files))
            number = int(files[-1].rpartition("/")[2].removesuffix(".parquet")) + 1 if files else 1
            name = f"{self.folder}/{number:08d}.parquet"
            if not rows or store.create(name, to_parquet(pa.Table.from_pylist(rows, self.schema))):
                return rows

    def erase(self, store: Store, is_unwanted: Callable[[pa.Table], np.ndarray]) -> None:
        """For a takedown. An emptied file stays, so that its number is not used again."""
        for name in self.files(store):
            # It is read again after writing, since a rival may have written back what this has erased, or the reverse.
            while (unwanted := is_unwanted(rows := self.read_file(store, name))).any():
                store.write(name, to_parquet(rows.filter(~unwanted)))

    def read_file(self, store: Store, name: str) -> pa.Table:
        data = store.read(name)
        try:
            return conform(from_parquet(data), self.schema)
        except (pa.ArrowException, OSError):
            raise DamageError(store.url(name), "cannot be read") from None

    def _all(self, store: Store, files: list[str]) -> pa.Table:
        with ThreadPoolExecutor(16) as threads:
            return pa.concat_tables([self.schema.empty_table(), *threads.map(partial(self.read_file, store), files)])

    def _latest(self, store: Store, files: list[str]) -> pa.Table:
        rows = self._all(store, files)
        keys = zip(*(rows[name].to_pylist() for name in self.key), strict=True)
        last_places = {key: place for place, key in enumerate(keys)}
        return rows.take(pa.array(sorted(last_places.values()), pa.int64()))
