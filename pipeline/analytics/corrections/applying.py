"""Tell the edited rows of an exported sheet from the others, and store them as corrections."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

import duckdb
import pyarrow as pa

from quotemill.model.annotators.keys import key_of_speaker
from quotemill.model.quotation import Speaker
from quotemill.model.speakers.sources import UNNAMED
from quotemill.pipeline.analytics.corrections import CORRECTIONS, erase_removed
from quotemill.pipeline.analytics.corrections.earlier import COLUMNS, EarlierNames, Row, once_live_rows
from quotemill.pipeline.analytics.corrections.verdicts import Verdict, is_copy, verdict_in
from quotemill.pipeline.analytics.database import connect
from quotemill.pipeline.analytics.edits import Rows
from quotemill.pipeline.analytics.sheets import Sheet
from quotemill.pipeline.dataset import Dataset

NEEDED_COLUMNS = ("quote_id", "speaker")

_ID = re.compile(r"[0-9a-f]{32}")
_NUMBER = re.compile(r"[\d.,]+(e[+-]?\d+)?|inf|#num!")
_NAMED_TYPES = ("person", "organisation")
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Change:
    number: int
    """The row's, in the sheet."""
    before: Verdict
    after: Verdict
    replaces: bool
    """`before` was somebody's correction."""


@dataclass
class Outcome:
    changes: list[Change] = field(default_factory=list)
    doubtful: list[int] = field(default_factory=list)
    """Rows that differ from the dataset's, but may have been exported so."""
    refused: dict[int, str] = field(default_factory=dict)
    """Rows with the cause."""
    edits: Rows = field(default_factory=list)


def apply_sheet(
    dataset: Dataset, sheet: Sheet, *, fresh: bool = False, undo: bool = False, dry_run: bool = False
) -> Outcome:
    """A `fresh` sheet was exported from the dataset as it is now. To `undo` is to take back what its rows say."""
    outcome = Outcome()

    def decide(_: pa.Table) -> Rows:
        nonlocal outcome
        with connect(dataset.store, "current_quotes") as connection:
            comparison = _Comparison(connection, dataset, sheet)
            outcome = comparison.undoing() if undo else comparison.correcting(fresh=fresh)
        return [] if dry_run else outcome.edits

    if CORRECTIONS.append(dataset.store, decide):
        erase_removed(dataset.store)  # A takedown may have overtaken this.
    return outcome


class _Comparison:
    """A sheet beside the dataset as it is now."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, dataset: Dataset, sheet: Sheet) -> None:
        self.connection, self.dataset, self.outcome = connection, dataset, Outcome()
        self.is_unicode = not sheet.guessed_encoding
        self.cells = {n: row | {"quote_id": row["quote_id"].lstrip("'").lower()} for n, row in sheet.rows.items()}
        ids = pa.array({row["quote_id"] for row in self.cells.values()}, pa.string())
        connection.register("sheet_ids", pa.table({"quote_id": ids}))
        shown = connection.sql("SELECT quote_id, speaker FROM current_quotes SEMI JOIN sheet_ids USING (quote_id)")
        self.shown = {quote_id: Verdict(True, speaker) for quote_id, speaker in shown.fetchall()}
        self.in_force: dict[str, list[Row]] = {}
        """For each quotation, the corrections that reach it or were made for it, the latest last."""
        for row in self._rows(
            """SELECT r.quote_id AS reached, c.* FROM stored_corrections c
               JOIN (FROM reached_quotes UNION SELECT place, quote_id FROM stored_corrections) r USING (place)
               SEMI JOIN sheet_ids s ON r.quote_id = s.quote_id ORDER BY place"""
        ):
            self.in_force.setdefault(row["reached"], []).append(row)

    def undoing(self) -> Outcome:
        for number, cells in self.cells.items():
            quote_id, verdict = cells["quote_id"], verdict_in(cells["speaker"])
            if not _ID.fullmatch(quote_id):
                self.outcome.refused[number] = _why_unknown(quote_id)
            elif quote_id in self.in_force and self._stands(quote_id, verdict):
                self.outcome.changes.append(Change(number, verdict, verdict, True))
                self._retire(quote_id)
        return self.outcome

    def correcting(self, *, fresh: bool) -> Outcome:
        differing = {number: cells for number, cells in self.cells.items() if self._differs(cells)}
        if not differing:
            return self.outcome
        ids = {cells["quote_id"] for cells in differing.values()}
        self.connection.register("differing_ids", pa.table({"quote_id": pa.array(ids, pa.string())}))
        live = {
            row["quote_id"]: row
            for row in self._rows(
                f"""SELECT {", ".join(COLUMNS)}, ingested_at < latest AS has_aged
                    FROM quotes SEMI JOIN differing_ids USING (quote_id)
                    JOIN (SELECT article_id, ingested_at, max(ingested_at) OVER () AS latest FROM stored_articles)
                    USING (article_id)"""
            )
        }
        once_live, earlier = once_live_rows(self.dataset, ids), EarlierNames(self.connection, self.dataset)
        # Ids that have gone show a sheet from before a promotion. What was live then may have been pruned since.
        is_untraceable = bool(self.dataset.log.live_until) and any(map(_ID.fullmatch, ids - {*live, *once_live}))
        edited: dict[str, int] = {}
        for number, cells in differing.items():
            quote_id, verdict = cells["quote_id"], verdict_in(cells["speaker"])
            rows = [live[quote_id]] if quote_id in live else []
            if not (rows := rows + once_live.get(quote_id, [])):
                self.outcome.refused[number] = _why_unknown(quote_id)
                continue
            if "speaker_was" in cells:
                is_up_to_date = self._stands(quote_id, verdict_in(cells["speaker_was"]))
                is_doubtful = earlier.was_corrected_to(quote_id, verdict) and not is_up_to_date
            else:
                is_doubtful = earlier.may_have_shown(rows, verdict)
                is_doubtful |= is_untraceable and quote_id not in once_live and verdict.is_quotation
            if is_doubtful and not fresh:
                self.outcome.doubtful.append(number)
            elif cause := self._why_no_name(verdict.speaker, rows[0], earlier):
                self.outcome.refused[number] = cause
            elif (first := edited.setdefault(quote_id, number)) == number:
                self._correct(number, rows[0], verdict)
            elif verdict != verdict_in(self.cells[first]["speaker"]):
                self.outcome.refused[number] = f"row {first} gives the same quotation another speaker"
        return self.outcome

    def _differs(self, cells: dict[str, str]) -> bool:
        verdict = verdict_in(cells["speaker"])
        is_as_exported = "speaker_was" in cells and verdict == verdict_in(cells["speaker_was"])
        return not is_as_exported and not self._stands(cells["quote_id"], verdict)

    def _stands(self, quote_id: str, verdict: Verdict) -> bool:
        """Whether that is what the views show, or what the row was last corrected to."""
        now = [self.shown.get(quote_id), self._corrected_to(quote_id)]
        return any(is_copy(verdict, each, is_unicode=self.is_unicode) for each in now if each)

    def _corrected_to(self, quote_id: str) -> Verdict | None:
        corrections = self.in_force.get(quote_id)
        return Verdict(corrections[-1]["is_quotation"], corrections[-1]["speaker"]) if corrections else None

    def _why_no_name(self, name: str | None, row: Row, earlier: EarlierNames) -> str | None:
        if not name or earlier.is_known(name):
            return None
        is_garbled = bool(re.search("[?\ufffd]", name))
        if is_garbled or not (self.is_unicode or name.isascii() or self._is_in_article(name, row)):
            return f"the name {name!r:.60} may be garbled: save the sheet as CSV UTF-8 or .xlsx, or give --encoding"
        if len(name) > _LONGEST_NAME or not any(map(str.isalpha, name)):
            return f"{name!r:.60} is no name"
        return None

    def _is_in_article(self, name: str, row: Row) -> bool:
        sql = "FROM stored_articles WHERE article_id = ? AND contains(text, ?)"
        return bool(self.connection.execute(sql, [row["article_id"], name]).fetchone())

    def _correct(self, number: int, row: Row, verdict: Verdict) -> None:
        quote_id = row["quote_id"]
        corrected = self._corrected_to(quote_id)
        before = corrected or self.shown.get(quote_id) or Verdict(True, row["speaker"])
        self.outcome.changes.append(Change(number, before, verdict, corrected is not None))
        self._retire(quote_id)
        speaker = Speaker(verdict.speaker, self._type_of(verdict, self.cells[number], row))
        columns = {"speaker": speaker.name, "speaker_key": key_of_speaker(speaker), "speaker_type": speaker.type}
        columns["speaker_place"] = self._usual.get(verdict.speaker, {}).get("speaker_place")
        self.outcome.edits.append(
            row | columns | {"is_quotation": verdict.is_quotation, "corrected_at": datetime.now(UTC)}
        )

    def _retire(self, quote_id: str) -> None:
        for row in self.in_force.pop(quote_id, []):
            ids = {name: row[name] for name in ("quote_id", "article_id")}
            self.outcome.edits.append(ids | {"corrected_at": datetime.now(UTC)})

    def _type_of(self, verdict: Verdict, cells: dict[str, str], row: Row) -> str | None:
        """The sheet's, if that was edited too; or else the usual one of a known speaker."""
        if not verdict.is_quotation:
            return None
        typed = cells.get("speaker_type", "").lower().replace("organization", "organisation")
        if typed != row["speaker_type"] and typed in (_NAMED_TYPES if verdict.speaker else UNNAMED):
            return typed
        if not verdict.speaker:
            return "anonymous" if cells["speaker"].lower() == "anonymous" else "unknown"
        choices = (self._usual.get(verdict.speaker, {}).get("speaker_type"), row["speaker_type"], "person")
        return next(each for each in choices if each in _NAMED_TYPES)

    @cached_property
    def _usual(self) -> dict[str | None, Row]:
        """By name. A corrected row needs the speaker's place too, or it could be taken for a namesake's."""
        sql = """SELECT speaker, mode(speaker_type) AS speaker_type, mode(speaker_place) AS speaker_place
                 FROM current_quotes WHERE speaker IS NOT NULL GROUP BY ALL"""
        return {row["speaker"]: row for row in self._rows(sql)}

    def _rows(self, sql: str) -> Rows:
        return list(pa.table(self.connection.sql(sql)).to_pylist())


def _why_unknown(quote_id: str) -> str:
    if _ID.fullmatch(quote_id):
        return f"the dataset has no quotation {quote_id}"
    if _NUMBER.fullmatch(quote_id):
        return f"a spreadsheet has made the number {quote_id:.40} of its quote_id: import that column as text"
    return f"{quote_id!r:.60} is no quote_id" if quote_id else "it has no quote_id"
