"""A user's spreadsheet of aliases and facts, as changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import duckdb

from quotemill.model.errors import QuotemillError
from quotemill.pipeline.analytics.aliases import KINDS, Change, alias_key
from quotemill.pipeline.analytics.sheets import read_sheet

_NAME_COLUMNS = ("name", *KINDS)
_NO_FACTS = frozenset(
    {"kind", "alias", "same", "speaker_id", "speaker_type", "speaker_role", "facts"}
    | {"quotations", "stories", "outlets", "first_seen", "last_seen"}
)
"""Ours, and those of a sheet that began as an export of `speakers`."""
_ANSWERS = dict.fromkeys(("yes", "y", "x", "true", "1", "是"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "否"), False
)


def read_changes(path: str, kind: str | None, encoding: str | None) -> tuple[list[Change], int]:
    """With the number of pairs that are not decided yet. `kind` is for rows that give none."""
    column, rows = _rows(path, encoding)
    sheet = _Sheet(column, kind or (column if column in KINDS else "speaker"))
    for number, row in rows.items():
        try:
            sheet.add(number, row)
        except ValueError as error:
            raise QuotemillError(f"{path}, row {number}: {error}. Nothing was loaded.") from None
    if not sheet.changes and not sheet.undecided:
        raise QuotemillError(f"{path} gives no alias and no fact: it needs a column `alias`, or others such as `party`")
    return sheet.changes, sheet.undecided


def _rows(path: str, encoding: str | None) -> tuple[str, dict[int, dict[str, str]]]:
    errors = []
    for column in _NAME_COLUMNS:
        try:
            rows = read_sheet(path, [column], encoding).rows
        except QuotemillError as error:
            errors.append(error)
            continue
        # Under a column of kinds, a row may have been taken for the header.
        if column == "name" or not any(row[column].lower() in KINDS for row in rows.values()):
            return column, rows
    raise next((error for error in errors if " has no " not in str(error)), errors[0])


@dataclass
class _Sheet:
    name_column: str
    usual_kind: str
    changes: list[Change] = field(default_factory=list)
    undecided: int = 0
    said: dict[tuple[str, str, str], tuple[str, int]] = field(default_factory=dict)
    """For a kind, a name's key and a column: the value, and the row that gave it."""

    def add(self, number: int, row: dict[str, str]) -> None:
        kind = row.get("kind", "").lower() or self.usual_kind
        alias, name = (" ".join(row.get(column, "").split()) for column in ("alias", self.name_column))
        facts = {
            column: cell
            for column, cell in row.items()
            if cell and column != self.name_column and column not in _NO_FACTS and not column.startswith("evidence")
        }
        answer = row.get("same", "yes").lower()
        if kind not in KINDS:
            raise ValueError(f"its kind is {row['kind']!r}, and must be speaker or outlet")
        if answer and answer not in _ANSWERS:
            raise ValueError(f"`same` is {row['same']!r}, and must be yes, no or empty")
        for written in (name or alias, alias or name):
            if (written or facts) and not any(map(str.isalnum, alias_key(kind, written))):
                raise ValueError("a name needs a letter or a digit")
        if alias and name and answer:
            if _ANSWERS[answer]:
                self._note(number, kind, alias, self.name_column, alias_key(kind, name))
            elif alias_key(kind, alias) == alias_key(kind, name):
                raise ValueError(f"{alias} and {name} are the same name, which cannot be told apart")
            self.changes.append(Change(kind, alias, name, apart=not _ANSWERS[answer]))
        self.undecided += bool(alias) and not (name and answer)
        for column, cell in facts.items():
            self._note(number, kind, name or alias, column, cell)
        if facts:
            self.changes.append(Change(kind, name or alias, facts=facts))

    def _note(self, number: int, kind: str, name: str, column: str, value: str) -> None:
        earlier, at = self.said.setdefault((kind, alias_key(kind, name), column), (value, number))
        if earlier != value:
            raise ValueError(f"{name} has another {column} in row {at}")


def unknown_names(connection: duckdb.DuckDBPyConnection, changes: Sequence[Change]) -> list[str]:
    """Those that stand for no speaker or outlet of the dataset, as when they are mistyped."""
    known = set(
        connection.sql(
            """SELECT 'speaker', unnest([alias_key, name_key]) FROM aliased_mentions
               UNION SELECT 'outlet', lower(unnest([outlet, without_www(outlet), 'www.' || outlet]))
                     FROM (SELECT outlet FROM articles UNION SELECT outlet FROM current_articles)"""
        ).fetchall()
    )
    return list(dict.fromkeys(c.alias for c in changes if (c.kind, alias_key(c.kind, c.alias)) not in known))
