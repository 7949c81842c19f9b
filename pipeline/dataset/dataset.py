"""The one way to a dataset's log and to the rows of its parts."""

import base64
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from quotemill.model.engines import EngineOptions
from quotemill.model.errors import QuotemillError
from quotemill.pipeline.dataset.files import DamageError, Stamp, from_parquet, read_stamped, write_stamped
from quotemill.pipeline.dataset.layout import COMMITS, DAMAGED, RUNS, commit_file
from quotemill.pipeline.dataset.log import Log
from quotemill.pipeline.dataset.parts import Part
from quotemill.pipeline.dataset.schemas import conform, table_schemas
from quotemill.transforms.stores import Store, open_store


class Dataset:
    """A folder of articles and quotations, local or in an object store. Opening and querying it write nothing."""

    def __init__(self, store: Store) -> None:
        self.store = store

    @classmethod
    def open(cls, location: str | os.PathLike[str]) -> "Dataset":
        """One that exists already."""
        store = open_store(os.path.expanduser(location))
        if not store.exists(commit_file(1)) and not any(map(store.entries, (COMMITS, RUNS, "quotes"))):
            raise QuotemillError(f"{store.location} is not a dataset: `extract` has never run on it")
        return cls(store)

    def __repr__(self) -> str:
        return f"Dataset({self.location!r})"

    def __reduce__(self) -> tuple[type, tuple[Store]]:
        """A worker reads the log for itself."""
        return Dataset, (self.store,)

    @property
    def location(self) -> str:
        return self.store.location

    def query(self, sql: str) -> pa.Table:
        """Run DuckDB SQL over the views that the `query` command has, on the files as they are now."""
        from quotemill.pipeline.analytics.database import connect

        if not isinstance(sql, str):
            raise TypeError(f"sql must be a string, not {type(sql).__name__}")
        with connect(self.store, sql) as connection:
            result = connection.sql(sql)
            return pa.table({}) if result is None else pa.table(result)

    def stance(
        self,
        target: str,
        also: str | Iterable[str] | None = None,
        *,
        stance_model: str | os.PathLike[str] | None = None,
        engine: EngineOptions | None = None,
    ) -> pa.Table:
        """Do what the `stance` command does, in this process. Returns the target's rows of `speaker_stances`."""
        from joblib import cpu_count

        from quotemill.pipeline.dataset.targets import as_asked
        from quotemill.pipeline.stance import judge_here

        asked, model = as_asked(self, target, also), None if stance_model is None else os.fspath(stance_model)
        judge_here(self, asked, engine or EngineOptions(threads=cpu_count()), model)
        speakers = self.query("FROM speaker_stances ORDER BY score DESC, score_low DESC, speaker")
        return speakers.filter(pc.field("target") == asked.name)

    @property
    def targets(self) -> dict[str, list[str]]:
        """Those that it remembers, each with its other names."""
        self.log.refresh()
        return {name: list(also) for name, also in self.log.targets.items()}

    def drop_target(self, target: str) -> None:
        """Forget it, and delete its stances."""
        from quotemill.pipeline.dataset.targets import drop

        drop(self, target)

    @cached_property
    def log(self) -> Log:
        return Log(self.store)

    def schema(self, table: str) -> pa.Schema:
        """That of every file of the table."""
        if table not in self.log.schemas:
            return table_schemas()[table]
        return pa.ipc.read_schema(pa.py_buffer(base64.b64decode(self.log.schemas[table])))

    def latest(self, part: Part) -> Part:
        self.log.refresh()
        return self.log.parts[part.name]

    def read(self, part: Part, columns: list[str] | None = None) -> tuple[pa.Table, Part]:
        """A part's rows, whether or not they have left `staging/` yet; and the revision of it that they are."""
        table, revision = self._stored_rows(part, columns) if part.rows else (pa.table({}), part.revision)
        part = self.latest(part)
        if revision > part.revision or len(table) != part.rows_at(revision):
            raise DamageError(self.store.url(part.path), "does not hold the rows that the log says")
        if revision < part.revision:
            table = table.take(part.survivors(revision))
        schema = self.schema(part.table)
        return conform(table, pa.schema(map(schema.field, columns)) if columns else schema), part

    def read_range(self, part: Part, rows: tuple[int, int], columns: list[str]) -> pa.Table:
        """What is left of a range of the rows that the part had in its revision."""
        table, latest = self.read(part, columns)
        numbers = latest.survivors(part.revision)
        return table.filter((rows[0] <= numbers) & (numbers < rows[1]))

    def store_part(self, part: Part) -> None:
        """Write a part's own file, as the log has it now."""
        while True:
            table, part = self.read(part)
            write_stamped(self.store, part.path, table, Stamp(part=part.name, revision=part.revision))
            if not self._is_outdated(part, part.revision, part.table, table):
                return

    def save_quotes(self, name: str, part: Part, table: pa.Table, stamp: Stamp, kind: str = "quotes") -> Stamp:
        """Write a file of a part's quotations or stances, without the articles that the part has lost since `stamp`."""
        while True:
            if stamp.revision < self.latest(part).revision:
                articles, part = self.read(part, ["article_id"])
                table, stamp = _only(table, stamp, articles["article_id"])
                stamp = replace(stamp, revision=part.revision)
            table = conform(table, self.schema(kind))
            write_stamped(self.store, name, table, stamp)
            if not self._is_outdated(part, stamp.revision, kind, table):
                return stamp

    def set_aside(self, name: str) -> None:
        """Take a file out of the tables, but keep it: it may be somebody's only copy of something."""
        with suppress(FileNotFoundError):
            if data := self.store.read(name):
                self.store.write(f"{DAMAGED}/{name}", data)
            self.store.delete(name)

    def _is_outdated(self, part: Part, revision: int, table: str, written: pa.Table) -> bool:
        """Every writer asks this after writing. Whoever changes the log rewrites the files after committing, so one of
        the two sees the other."""
        return self.latest(part).revision > revision or len(self.schema(table)) > written.num_columns

    def _stored_rows(self, part: Part, columns: list[str] | None) -> tuple[pa.Table, int]:
        if not self.store.exists(part.path):
            with suppress(FileNotFoundError):  # Another run has just stored the part, and cleared its chunks away.
                return self._staged_rows(part, columns), 0
        try:
            table, stamp = read_stamped(self.store, part.path, columns)
        except FileNotFoundError:
            raise DamageError(self.store.url(part.path), "is missing") from None
        if stamp.part != part.name:
            raise DamageError(self.store.url(part.path), "holds the rows of another part")
        return table, stamp.revision

    def _staged_rows(self, part: Part, columns: list[str] | None) -> pa.Table:
        sources = self.log.read(part.commit).chunks.get(part.name)
        if not sources:
            raise FileNotFoundError(part.path)
        try:
            chunks = {name: from_parquet(self.store.read(name), columns) for name in dict(sources)}
        except pa.ArrowException:
            raise DamageError(self.store.url(part.path), "is missing, and its rows in staging/ are damaged") from None
        return pa.concat_tables(chunks[name][start:end] for name, ranges in sources for start, end in ranges)


def _only(quotes: pa.Table, stamp: Stamp, articles: pa.ChunkedArray) -> tuple[pa.Table, Stamp]:
    kept = set(articles.to_pylist())
    failures = {layer: {a: why for a, why in causes.items() if a in kept} for layer, causes in stamp.failures.items()}
    stamp = replace(stamp, failures={layer: causes for layer, causes in failures.items() if causes})
    return quotes.filter(pc.is_in(quotes["article_id"], articles)), stamp
