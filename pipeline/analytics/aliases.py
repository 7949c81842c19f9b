"""What users say of speakers and outlets: which names are one, which are not, and facts about them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from quotemill.model.annotators.keys import speaker_key
from quotemill.model.errors import UsageError
from quotemill.pipeline.analytics.edits import Edits, Rows
from quotemill.pipeline.dataset import layout, schemas
from quotemill.pipeline.dataset.files import to_parquet
from quotemill.transforms.stores import Store

KINDS = ("speaker", "outlet")
EDITS = Edits(layout.ALIASES, schemas.ALIASES, ("kind", "alias_key"))
SUMMARY = f"{layout.ALIASES}/aliases.parquet"
"""The sum of the edits, for other tools to read. An older dataset has nothing else, so edits apply on top of it."""

Row = dict[str, Any]


@dataclass(frozen=True)
class Change:
    kind: str
    alias: str
    name: str | None = None
    """What the alias counts as from now on."""
    apart: bool = False
    """Instead, the two are never to be counted as one."""
    facts: dict[str, str] = field(default_factory=dict)
    """About the name, or without one about the alias."""
    remove: bool = False
    """Forget all that was said of the alias."""


def alias_key(kind: str, written: str) -> str:
    return speaker_key(written, is_person=False) if kind == "speaker" else written.strip().lower()


def read_aliases(store: Store) -> pa.Table:
    """One row for each name of which anything was said, with its `place` in the order of their latest changes."""
    rows = _Aliases(store, EDITS.read(store)).in_force()
    return pa.Table.from_pylist(rows, schemas.ALIASES).append_column("place", pa.array(np.arange(len(rows))))


def change_aliases(store: Store, changes: Sequence[Change]) -> None:
    """All of them or none. If someone else is first, they are made on top of that person's."""

    def edited_rows(edits: pa.Table) -> Rows:
        aliases = _Aliases(store, edits)
        before = dict(aliases.rows)
        for change in changes:
            aliases.apply(change)
        return [row for key, row in aliases.rows.items() if row != before.get(key)]

    EDITS.append(store, edited_rows)
    summed_up = None
    while summed_up != (summed_up := EDITS.files(store)):  # A slower writer may have put an older summary in its place.
        rows = _Aliases(store, EDITS.read(store)).in_force()
        store.write(SUMMARY, to_parquet(pa.Table.from_pylist(_for_every_speaker_key(rows), schemas.ALIASES)))


def _for_every_speaker_key(rows: Rows) -> Rows:
    """A person's `speaker_key` has no middle name, so a row is repeated under that key unless another has it."""
    by_key = {(row["kind"], row["alias_key"]): row for row in rows}
    for row in (row for row in rows if row["kind"] == "speaker"):
        key = speaker_key(row["alias"], is_person=True)
        by_key.setdefault(("speaker", key), row | {"alias_key": key})
    return list(by_key.values())


class _Aliases:
    """Aliases never form a chain. A name that others count as has a row in which it counts as itself."""

    def __init__(self, store: Store, edits: pa.Table) -> None:
        self.rows: dict[tuple[str, str], Row] = {}
        self._counted_as: dict[tuple[str, str], set[str]] = defaultdict(set)
        summary = EDITS.read_file(store, SUMMARY).to_pylist() if store.exists(SUMMARY) else []
        for row in summary:
            row["alias_key"] = alias_key(row["kind"], row["alias"])
            row["name_key"] = row["name"] and alias_key(row["kind"], row["name"])
        for row in summary + edits.to_pylist():
            self._put(row)

    def in_force(self) -> Rows:
        return [row for row in self.rows.values() if row["name"] or row["facts"] or row["apart_from"]]

    def apply(self, change: Change) -> None:
        kind, alias, name = change.kind, change.alias, change.name
        if change.remove:
            self._remove(kind, alias)
        elif name and change.apart:
            self._part(kind, alias, name)
        elif name:
            self._join(kind, alias, name)
        if change.facts:
            row = self._row(kind, name or alias)
            self._put(row | {"facts": sorted((dict(row["facts"] or ()) | change.facts).items())})

    def _join(self, kind: str, alias: str, name: str) -> None:
        own, other = self._row(kind, alias), self._row(kind, name)
        if other["name"] and other["name_key"] not in (own["alias_key"], other["alias_key"]):
            name = other["name"]
        self._set_apart(kind, alias, name, is_apart=False)
        target = {"name": name, "name_key": alias_key(kind, name)}
        for key in sorted(self._counted_as[kind, own["alias_key"]] | self._counted_as[kind, target["name_key"]]):
            self._put(self.rows[kind, key] | target)
        for written in (alias, name):
            self._put(self._row(kind, written) | target)

    def _part(self, kind: str, alias: str, name: str) -> None:
        rows = self._row(kind, alias), self._row(kind, name)
        if rows[0]["alias_key"] == rows[1]["alias_key"]:
            raise UsageError(f"{alias} and {name} are the same name, which cannot be told apart")
        if rows[0]["name"] and rows[0]["name_key"] == rows[1]["name_key"]:
            leaving = rows[1] if rows[0]["name_key"] == rows[0]["alias_key"] else rows[0]
            self._unjoin(leaving)
        self._set_apart(kind, alias, name, is_apart=True)

    def _set_apart(self, kind: str, alias: str, name: str, *, is_apart: bool) -> None:
        for one, other in ((alias, name), (name, alias)):
            row, key = self._row(kind, one), {alias_key(kind, other)}
            known = set(row["apart_from"] or ())
            self._put(row | {"apart_from": sorted(known | key if is_apart else known - key) or None})

    def _remove(self, kind: str, alias: str) -> None:
        row = self._row(kind, alias)
        if not (row["name"] or row["facts"] or row["apart_from"]):
            raise UsageError(f"{alias} is no alias of any {kind}")
        for other in row["apart_from"] or ():
            self._set_apart(kind, alias, other, is_apart=False)
        self._put(row | {"facts": None, "apart_from": None})
        if row["name"]:
            self._unjoin(self._row(kind, alias))

    def _unjoin(self, row: Row) -> None:
        """A name's own row stays for as long as another counts as it."""
        kind, unnamed = row["kind"], {"name": None, "name_key": None}
        if row["alias_key"] != row["name_key"]:
            self._put(row | unnamed)
        if self._counted_as[kind, row["name_key"]] == {row["name_key"]}:
            self._put(self.rows[kind, row["name_key"]] | unnamed)

    def _row(self, kind: str, written: str) -> Row:
        key = alias_key(kind, written)
        if not any(map(str.isalnum, key)):
            raise UsageError(f"a name needs a letter or a digit, and {written!r} has none")
        new = dict.fromkeys(schemas.ALIASES.names) | {"kind": kind, "alias": written, "alias_key": key}
        return self.rows.get((kind, key), new)

    def _put(self, row: Row) -> None:
        kind, key = row["kind"], row["alias_key"]
        if old := self.rows.pop((kind, key), None):
            self._counted_as[kind, old["name_key"]].discard(key)
        self.rows[kind, key] = row
        self._counted_as[kind, row["name_key"]].add(key)
