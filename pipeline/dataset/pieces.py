"""Several workers tag or judge one part, each a range of its rows. Their pieces wait in `staging/` until they cover it.

So the number of files follows the data and not the workers, and a run that is killed loses only the ranges in flight.
"""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from quotemill.pipeline.dataset.dataset import Dataset
from quotemill.pipeline.dataset.files import DamageError, Stamp, read_stamped, write_stamped
from quotemill.pipeline.dataset.parts import Part
from quotemill.transforms.archives.article import hash_of
from quotemill.transforms.stores import STAGING

PIECE = re.compile(rf"({STAGING}/([\w-]+)\.(\w+)\.\w+)/(\d+)-(\d+)\.piece")
"""Gives the folder, the part, the checkpoint or `OF_STANCES`, and the range."""
OF_STANCES = "stances"

Range = tuple[int, int]


def piece_folder(part: Part, checkpoint: str, versions: dict[str, int]) -> str:
    """Only pieces of the same revision and layers fit together."""
    return f"{STAGING}/{part.name}.{checkpoint}.{hash_of(str(part.revision), str(sorted(versions.items())))[:8]}"


def stance_piece_folder(part: Part, stamp: Stamp) -> str:
    """Only pieces that are to get the same stamp fit together."""
    return f"{STAGING}/{part.name}.{OF_STANCES}.{hash_of(str(stamp))[:16]}"


def _piece_file(folder: str, rows: Range) -> str:
    return f"{folder}/{rows[0]}-{rows[1]}.piece"


def ranges_by_folder(dataset: Dataset, under: str = STAGING) -> dict[str, list[Range]]:
    found = defaultdict(list)
    for match in filter(None, map(PIECE.fullmatch, dataset.store.entries(under))):
        found[match[1]].append((int(match[4]), int(match[5])))
    return found


def gaps(done: list[Range], rows: int) -> list[Range]:
    missing, reached = [], 0
    for start, end in [*sorted(done), (rows, rows)]:
        if start > reached:
            missing.append((reached, start))
        reached = max(reached, end)
    return missing


def assemble(
    dataset: Dataset, part: Part, folder: str, rows: Range, own: tuple[pa.Table, Stamp]
) -> tuple[pa.Table, Stamp] | None:
    """All the part's rows, if a worker's `own`, made from that range of it, were the last to be wanted."""
    if rows == (0, part.rows):
        return own
    if rows[0] < rows[1]:
        with suppress(FileNotFoundError):  # Another run has just joined the part, and taken the folder away.
            write_stamped(dataset.store, _piece_file(folder, rows), *own)
    return _join(dataset, part, folder)


def _join(dataset: Dataset, part: Part, folder: str) -> tuple[pa.Table, Stamp] | None:
    """All the part's rows, unless some are still to come or another worker has taken them away.

    Each worker calls this after writing its own piece, so the last to finish sees them all.
    """
    ranges = sorted(ranges_by_folder(dataset, folder)[folder])
    if not ranges or gaps(ranges, part.rows):
        return None
    tables: list[pa.Table] = []
    failures: dict[str, dict[str, str]] = defaultdict(dict)
    reached = 0
    for start, end in ranges:
        try:
            table, stamp = read_stamped(dataset.store, _piece_file(folder, (start, end)))
        except FileNotFoundError:
            return None
        except DamageError:
            dataset.store.delete(_piece_file(folder, (start, end)))  # The next run tags those rows again.
            return None
        if start < reached:  # Two runs have cut the part in different places.
            seen = pa.concat_tables(each.select(["article_id"]) for each in tables)["article_id"]
            table = table.filter(pc.invert(pc.is_in(table["article_id"], seen)))
        tables.append(table)
        reached = max(reached, end)
        for layer, causes in stamp.failures.items():
            failures[layer] |= causes
    whole = pa.concat_tables(tables, promote_options="default")
    return whole, replace(stamp, revision=part.revision, failures=dict(failures))
