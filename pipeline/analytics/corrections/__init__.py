"""What users have corrected, as it is kept in the dataset. corrections.sql finds the rows that each one reaches."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from quotemill.pipeline.analytics.edits import Edits
from quotemill.pipeline.dataset import layout, schemas
from quotemill.pipeline.dataset.tombstones import are_removed, read_tombstones
from quotemill.transforms.stores import Store

CORRECTIONS = Edits(layout.CORRECTIONS, schemas.CORRECTIONS, ("quote_id",))


def read_corrections(store: Store) -> pa.Table:
    """Those that are not undone, each with its `place` in the order in which they were made."""
    rows = CORRECTIONS.read(store)
    rows = rows.filter(pc.is_valid(rows["is_quotation"]))
    return rows.append_column("place", pa.array(np.arange(len(rows))))


def erase_removed(store: Store) -> None:
    """Delete the corrections of articles that `remove` has deleted."""
    CORRECTIONS.erase(store, lambda rows: are_removed(rows, read_tombstones(store)))
