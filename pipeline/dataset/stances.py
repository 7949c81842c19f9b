"""A part has one file of stances for each target. No row in it outlives its live quotation, or its target.

The file's stamp names the quotations that were judged, by their checkpoint and the version of their spans.
"""

from contextlib import suppress
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from quotemill.pipeline.dataset.dataset import Dataset
from quotemill.pipeline.dataset.files import DamageError, Stamp, read_stamp, read_stamped
from quotemill.pipeline.dataset.layers import SPANS_LAYER
from quotemill.pipeline.dataset.log import Log
from quotemill.pipeline.dataset.parts import Part

STANCES_LAYER = "stances"


def have_same_spans(one: Stamp, other: Stamp) -> bool:
    return (one.checkpoint, one.layers.get(SPANS_LAYER)) == (other.checkpoint, other.layers.get(SPANS_LAYER))


def is_current(stances: Stamp, quotes: Stamp, log: Log) -> bool:
    """Whether they are for those quotations, and for the names and the model that the log has now.

    The code's version does not count, since an upgrade must change nothing.
    """
    name, *also = stances.target
    needed_no_model = not (stances.stance_model or stances.unjudged)
    has_model = stances.stance_model == log.stance_models.get(log.parts[stances.part].language or "")
    return have_same_spans(stances, quotes) and log.targets.get(name) == also and (has_model or needed_no_model)


def read_stances(dataset: Dataset, part: Part, target: str) -> tuple[pa.Table, Stamp] | None:
    """A file that is damaged is set aside, so that it is made again."""
    name = part.stances_path(target)
    with suppress(FileNotFoundError):
        with suppress(DamageError):
            rows, stamp = read_stamped(dataset.store, name)
            if (stamp.part, stamp.target[:1]) == (part.name, [target]):
                return rows, stamp
        dataset.set_aside(name)
    return None


def save_stances(dataset: Dataset, part: Part, rows: pa.Table, stamp: Stamp) -> None:
    """Nothing is written if another run has changed the quotations, the target or the model since they were judged."""
    dataset.log.refresh()
    if is_current(stamp, read_stamp(dataset.store, part.quotes_path), dataset.log):
        write_stances(dataset, part, rows, stamp)
        if not have_same_spans(stamp, read_stamp(dataset.store, part.quotes_path)):
            trim_to_live_quotes(dataset, part, stamp.target[0])


def write_stances(dataset: Dataset, part: Part, rows: pa.Table, stamp: Stamp) -> None:
    name = part.stances_path(stamp.target[0])
    dataset.save_quotes(name, part, rows, stamp, "stances")
    if stamp.target[0] not in dataset.log.targets:  # It has just been dropped.
        dataset.store.delete(name)


def trim(dataset: Dataset, part: Part, target: str, quote_ids: pa.ChunkedArray) -> None:
    """Keep only the rows of those quotations. Such a file names no checkpoint, so the part is judged again."""
    if found := read_stances(dataset, part, target):
        rows, stamp = found
        kept = rows.filter(pc.is_in(rows["quote_id"], quote_ids))
        write_stances(dataset, part, kept, replace(stamp, checkpoint=None))


def trim_to_live_quotes(dataset: Dataset, part: Part, target: str) -> None:
    trim(dataset, part, target, read_stamped(dataset.store, part.quotes_path, ["quote_id"])[0]["quote_id"])
