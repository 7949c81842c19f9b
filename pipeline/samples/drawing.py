"""Draw a sample, and write it as a CSV file that holds all that the model sees and nothing that it answered."""

import codecs
import heapq
import io
from dataclasses import asdict
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from quotemill.model.errors import QuotemillError
from quotemill.model.progress import Progress
from quotemill.model.stance.target import Target
from quotemill.pipeline.analytics.export import export
from quotemill.pipeline.dataset import Dataset
from quotemill.pipeline.dataset.inventory import Inventory
from quotemill.pipeline.dataset.passages import PASSAGE_COLUMNS, naming, stored_voices
from quotemill.pipeline.samples.labels import BETWEEN_NAMES
from quotemill.transforms.archives.article import hash_of


def draw_sample(dataset: Dataset, target: Target, size: int, progress: Progress) -> list[dict[str, str | None]]:
    """Of the current quotations that may be about the target, so also of those that the model took to be unrelated.

    They are ordered by a hash of their words, so copies come once, and a larger sample begins with a smaller one.
    """
    inventory = Inventory(dataset)
    drawn: dict[str, dict[str, str | None]] = {}
    current = dataset.query("SELECT quote_id FROM current_quotes")["quote_id"]
    parts = [part for part in inventory.sound_parts() if inventory.published(part)]
    for done, part in enumerate(parts):
        progress("Drawing from parts", done, len(parts))
        model = dataset.log.stance_models.get(part.language or "")
        if not (model and (articles := naming(target, dataset.read(part, PASSAGE_COLUMNS)[0]))):
            continue
        found = [each for voice in stored_voices(dataset, part, target, articles) for each in voice]
        ids = pa.array([each.quote_id for each in found], pa.string())
        kept = set(current.filter(pc.is_in(current, ids)).to_pylist())
        for quote_id, _, passage in (each for each in found if each.quote_id in kept):
            row = {"stance": None, "target": target.name, **asdict(passage), "also": BETWEEN_NAMES.join(target.also)}
            row |= {"language": part.language, "model": model, "quote_id": quote_id}
            drawn.setdefault(hash_of(target.name, passage.cue, passage.content), row)
        drawn = {key: drawn[key] for key in heapq.nsmallest(size, drawn)}
    return list(drawn.values())


def write_sample(rows: list[dict[str, str | None]], path: Path) -> None:
    """The mark at its start has Excel read it as UTF-8. A file that exists may hold labels, and is left alone."""
    if not rows:
        raise QuotemillError("no quotation may be about the target, so there is no sample to write")
    with duckdb.connect() as connection:
        export(connection, connection.from_arrow(pa.Table.from_pylist(rows)), "csv", None, text := io.BytesIO())
    with path.open("xb") as file:
        file.write(codecs.BOM_UTF8 + text.getvalue())
