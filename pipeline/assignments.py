"""The work that is left to do on a dataset's parts, cut so that the workers finish together."""

import math
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import TypeVar

from quotemill.pipeline.dataset.files import Stamp
from quotemill.pipeline.dataset.inventory import Inventory
from quotemill.pipeline.dataset.layers import layer_versions
from quotemill.pipeline.dataset.parts import Part
from quotemill.pipeline.dataset.pieces import Range, gaps, piece_folder, ranges_by_folder, stance_piece_folder

MOST_CHARACTERS = 2_500_000
LEAST_CHARACTERS = 60_000
LEAST_CHARACTERS_TO_JUDGE, _MOST_CHARACTERS_TO_JUDGE = 15_000, 1_000_000
_FINER_TO_JUDGE = 24
"""The news about a target comes in bursts, so one long range could hold all the work."""


@dataclass(frozen=True)
class Assignment:
    """One worker's task. Without a checkpoint, it is only to move the part out of `staging/`."""

    part: Part
    checkpoint: str | None = None
    publish: bool = False
    """Whether the quotations become the live ones, or stay beside them."""
    source: str | None = None
    """The file to take the spans from. Without one they are found anew, in `rows`."""
    rows: Range = (0, 0)
    annotate: bool = False
    """Make the source's stale columns again."""

    @property
    def name(self) -> str:
        return f"{self.part.name}-{self.checkpoint}-{self.rows[0]}-{self.rows[1]}"

    @property
    def size(self) -> int:
        """In articles."""
        return self.part.rows if self.annotate else self.rows[1] - self.rows[0]


@dataclass(frozen=True)
class StanceAssignment:
    """One worker's task: to judge the live quotations in a range of a part's rows, on one target."""

    part: Part
    stamp: Stamp
    """The one that its file is to get, which says what the target and the model are."""
    rows: Range

    @property
    def folder(self) -> str:
        return stance_piece_folder(self.part, self.stamp)

    @property
    def name(self) -> str:
        return f"{self.folder}-{self.rows[0]}-{self.rows[1]}"

    @property
    def size(self) -> int:
        """In articles."""
        return self.rows[1] - self.rows[0]


Task = TypeVar("Task", Assignment, StanceAssignment)


def to_finish(inventory: Inventory, workers: int, promoted: Container[str | None] = ()) -> list[Assignment]:
    """Store and publish what is unfinished. In the `promoted` languages, also publish what was backfilled."""
    assignments = []
    for part in inventory.sound_parts():
        live = inventory.log.live.get(part.language or "")
        ready = inventory.trials[part.name].get(live or "")
        if inventory.needs_publishing(part) or (ready and part.language in promoted):
            assignments.append(Assignment(part, live, publish=True, source=ready))
        elif part.path not in inventory.stamps:
            assignments.append(Assignment(part))
    return spread(inventory, assignments, workers)


def spread(inventory: Inventory, assignments: list[Assignment], workers: int) -> list[Assignment]:
    """Cut the parts that need tagging into ranges, which shrink towards the end. Pieces that exist are kept."""
    ordered = sorted(assignments, key=lambda each: -each.part.characters)
    to_tag = [each for each in ordered if each.checkpoint and not each.source]
    others = [each for each in ordered if each.source or not each.checkpoint]
    if not to_tag:
        return others
    done, versions = ranges_by_folder(inventory.dataset), layer_versions()
    waiting = []
    for each in to_tag:
        missing = gaps(done[piece_folder(each.part, each.checkpoint or "", versions)], each.part.rows)
        waiting += [replace(each, rows=rows) for rows in missing]
        others += [] if missing else [each]  # Its pieces have only to be joined.
    return [*_cut(waiting, workers, LEAST_CHARACTERS, MOST_CHARACTERS), *others]


def to_judge(inventory: Inventory, wanted: list[tuple[Part, str]], workers: int) -> list[StanceAssignment]:
    """Cut the parts into ranges, for each one's target. Pieces that exist are kept."""
    done = ranges_by_folder(inventory.dataset)
    waiting, others = [], []
    for part, target in sorted(wanted, key=lambda each: -each[0].characters):
        whole = StanceAssignment(part, inventory.stance_stamp(part, target), (0, part.rows))
        if not whole.stamp.stance_model:
            others.append(whole)  # Its articles are only counted.
        elif missing := gaps(done[whole.folder], part.rows):
            waiting += [replace(whole, rows=rows) for rows in missing]
        else:
            others.append(replace(whole, rows=(0, 0)))  # Its pieces have only to be joined.
    return [*_cut(waiting, workers * _FINER_TO_JUDGE, LEAST_CHARACTERS_TO_JUDGE, _MOST_CHARACTERS_TO_JUDGE), *others]


def _cut(waiting: list[Task], workers: int, least_characters: int, most_characters: int) -> list[Task]:
    left, ranges = sum(each.size * _row_size(each.part) for each in waiting), []
    for each in waiting:
        start, end = each.rows
        while start < end:
            share = min(most_characters, max(least_characters, left / (2 * workers)))
            count = min(end - start, math.ceil(share / _row_size(each.part)))
            ranges.append(replace(each, rows=(start, start + count)))
            start, left = start + count, left - count * _row_size(each.part)
    return ranges


def _row_size(part: Part) -> float:
    return max(1.0, part.characters / max(1, part.rows_at(0)))
