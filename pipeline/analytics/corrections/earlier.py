"""The speakers that a row may have shown when a sheet was exported, which is some time before it comes back."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from quotemill.model.annotators.keys import speaker_key
from quotemill.pipeline.analytics import aliases
from quotemill.pipeline.analytics.corrections import CORRECTIONS
from quotemill.pipeline.analytics.corrections.verdicts import Verdict
from quotemill.pipeline.dataset import Dataset
from quotemill.pipeline.dataset.files import read_stamped
from quotemill.pipeline.dataset.layout import CHECKPOINTS, TRIAL_FILE

Row = dict[str, Any]

COLUMNS = ["quote_id", "article_id", "story_id", "source_spans", "cue_spans", "content_spans"]
COLUMNS += ["speaker", "speaker_key", "speaker_type"]

_QUALIFIER = re.compile(r" \(.*\)$")


def once_live_rows(dataset: Dataset, ids: Iterable[str]) -> dict[str, list[Row]]:
    """From the checkpoints that were live before, until they are pruned."""
    wanted, rows = pa.array(ids, pa.string()), defaultdict(list)
    for name in dataset.store.entries(CHECKPOINTS):
        if (trial := TRIAL_FILE.fullmatch(name)) and trial[1] in dataset.log.live_until:
            table = read_stamped(dataset.store, name, COLUMNS)[0]
            for row in table.filter(pc.is_in(table["quote_id"], wanted)).to_pylist():
                rows[row["quote_id"]].append(row)
    return dict(rows)


class EarlierNames:
    def __init__(self, connection: duckdb.DuckDBPyConnection, dataset: Dataset) -> None:
        self._verdicts: dict[str, set[Verdict]] = defaultdict(set)
        for row in CORRECTIONS.history(dataset.store).to_pylist():
            if row["is_quotation"] is not None:
                self._verdicts[row["quote_id"]].add(Verdict(row["is_quotation"], row["speaker"]))
        self._aliases: dict[str, set[str]] = defaultdict(set)
        for row in aliases.EDITS.history(dataset.store).to_pylist() + aliases.read_aliases(dataset.store).to_pylist():
            if row["kind"] == "speaker" and row["name"]:
                self._aliases[_key(row["alias"])].add(_key(row["name"]))
        self._shown_as: dict[str, set[str]] = defaultdict(set)
        self._spellings: dict[str, set[str]] = defaultdict(set)
        for spelling, name in connection.sql("SELECT DISTINCT speaker, name FROM speaker_ids").fetchall():
            self._shown_as[spelling].add(name)
            self._spellings[name].add(spelling)

    def was_corrected_to(self, quote_id: str, verdict: Verdict) -> bool:
        return verdict in self._verdicts[quote_id]

    def is_known(self, name: str) -> bool:
        return name in self._shown_as or name in self._spellings

    def may_have_shown(self, rows: list[Row], verdict: Verdict) -> bool:
        """`rows` are each checkpoint's for one quotation, the live one first."""
        found = [name for row in rows for name in (row["speaker"], row["speaker_key"] and row["speaker"])]
        held = {*(Verdict(True, name) for name in found), *self._verdicts[rows[0]["quote_id"]]}
        if not verdict.speaker:
            return verdict in held
        own = {each.speaker for each in held if each.speaker}
        shown = {name for spelling in own for name in self._shown_as.get(spelling, ())}
        keys = set(map(_key, own | shown | {spelling for name in shown for spelling in self._spellings[name]}))
        while more := {name for key in keys for name in self._aliases.get(key, ())} - keys:
            keys |= more
        if _key(verdict.speaker) in keys:
            return True
        # More articles can take a lone surname from the full name that it had joined, or part two namesakes.
        name = _key(_QUALIFIER.sub("", verdict.speaker))
        joins = any(_key(each) in (name, name.rpartition(" ")[2]) for each in own)
        return (len(rows) > 1 or rows[0].get("has_aged", True)) and joins and self.is_known(verdict.speaker)


def _key(name: str) -> str:
    return speaker_key(name, is_person=False)
