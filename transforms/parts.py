"""A part, the unit in which rows are stored and tagged, and the stages that write and read its articles."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import apache_beam as beam
import pyarrow as pa

from transforms.schemas import from_parquet, to_parquet
from transforms.store import Store


@dataclass(frozen=True, kw_only=True)
class Part:
    name: str
    day: str
    table: str
    """`articles` or `rejects`."""
    language: str | None
    rows: int
    characters: int
    chunks: dict[str, list[list[int]]]
    """Where its rows were staged: each chunk's name, with `[start, end]` ranges of rows."""

    @property
    def path(self) -> str:
        return f"{self.table}/ingested_on={self.day}/{self.name}.parquet"

    @property
    def quotes_path(self) -> str:
        return f"quotes/ingested_on={self.day}/{self.name}.parquet"


@dataclass
class Assignment:
    """A part with work left to do. Stages add what they did, and the last one passes it on as the receipt."""

    part: Part
    checkpoint: str | None
    """What to tag it with. None if it is only to be stored."""
    words: int = 0
    quotations: int = 0
    engine: str | None = None
    seconds: dict[str, float] = field(default_factory=dict)


def read_part(store: Store, part: Part, columns: list[str] | None = None) -> pa.Table:
    """Its rows, whether or not they have left `staging/` yet."""
    if not store.exists(part.path):
        try:
            chunks = [(from_parquet(store.read(name), columns), ranges) for name, ranges in part.chunks.items()]
            return pa.concat_tables(table[start:end] for table, ranges in chunks for start, end in ranges)
        except FileNotFoundError:
            pass  # Another run has just stored the part, and cleared its chunks away.
    return from_parquet(store.read(part.path), columns)


def write_articles(assignment: Assignment, store: Store) -> Assignment:
    started = time.perf_counter()
    if not store.exists(assignment.part.path):
        store.write(assignment.part.path, to_parquet(read_part(store, assignment.part).combine_chunks()))
    assignment.seconds["writing"] = time.perf_counter() - started
    return assignment


def read_articles(assignment: Assignment, store: Store) -> Iterator[tuple[Assignment, pa.Table | None]]:
    started = time.perf_counter()
    articles = read_part(store, assignment.part) if assignment.checkpoint else None
    assignment.seconds["reading"] = time.perf_counter() - started
    yield assignment, articles


class _OnStore(beam.PTransform):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store


class WriteArticles(_OnStore):
    """Move each committed part from `staging/` into its table, unless it is there."""

    def expand(self, assignments: beam.PCollection) -> beam.PCollection:
        return assignments | beam.Map(write_articles, self.store)


class ReadParts(_OnStore):
    """Pair each assignment with the articles to tag, if there are any."""

    def expand(self, assignments: beam.PCollection) -> beam.PCollection:
        return assignments | beam.FlatMap(read_articles, self.store)
