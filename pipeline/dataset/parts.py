"""A part, the unit in which rows are stored, and the names of its files."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

import numpy as np

from quotemill.pipeline.dataset.layout import checkpoint_folder, target_key

Ranges = list[list[int]]
"""Rows, as `[start, end]` pairs with the end left out."""


@dataclass(frozen=True, kw_only=True)
class Part:
    """Its rows never change, and none is added. Some may be dropped, which makes a new revision."""

    name: str
    day: str
    table: str
    """`articles`, `rejects` or `sightings`."""
    language: str | None
    rows: int
    """In its latest revision."""
    characters: int
    published: list[str] | None
    """The first and the last day on which its articles were published, if any has a date."""
    commit: int = 0
    """The number of the commit that added it."""
    dropped: list[Ranges] = field(default_factory=list)
    """For each revision, the rows of the one before it that it left out."""

    @property
    def revision(self) -> int:
        return len(self.dropped)

    def rows_at(self, revision: int) -> int:
        return self.rows + sum(map(count_of, self.dropped[revision:]))

    def survivors(self, revision: int) -> np.ndarray:
        """For each of its rows, the number that it had in that revision."""
        numbers = np.arange(self.rows_at(revision))
        for ranges in self.dropped[revision:]:
            numbers = np.delete(numbers, [row for start, end in ranges for row in range(start, end)])
        return numbers

    @property
    def file(self) -> str:
        return f"ingested_on={self.day}/{self.name}.parquet"

    @property
    def path(self) -> str:
        return f"{self.table}/{self.file}"

    @property
    def quotes_path(self) -> str:
        return f"quotes/{self.file}"

    def trial_path(self, checkpoint: str) -> str:
        """For quotations that are not live: those of a backfill, or of a checkpoint that was live before."""
        return f"{checkpoint_folder(checkpoint)}/quotes/{self.file}"

    def stances_path(self, target: str) -> str:
        return f"stances/ingested_on={self.day}/{self.name}-{target_key(target)}.parquet"

    def failures_path(self, checkpoint: str) -> str:
        """For the rejects that go with the live quotations."""
        return f"rejects/ingested_on={self.day}/{self.name}-{checkpoint}.parquet"


def untagged_articles(parts: Iterable[Part], tagged: Container[str]) -> dict[str, int]:
    """By language, for those that are not among the `tagged` ones."""
    articles: Counter[str] = Counter()
    for part in parts:
        if part.language and part.language not in tagged:
            articles[part.language] += part.rows
    return dict(+articles)


def ranges_of(rows: Iterable[int]) -> Ranges:
    ranges: Ranges = []
    for row in rows:
        if ranges and ranges[-1][1] == row:
            ranges[-1][1] += 1
        else:
            ranges.append([row, row + 1])
    return ranges


def count_of(ranges: Ranges) -> int:
    return sum(end - start for start, end in ranges)
