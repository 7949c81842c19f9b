"""Which quotations go on the page."""

import difflib
import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import duckdb

from quotemill.model.annotators.keys import speaker_key
from quotemill.model.errors import UsageError
from quotemill.model.text.scripts import simplified, without_case_or_accents

log = logging.getLogger(__name__)

MOST_QUOTATIONS = 250_000

_SELECTED = """
    FROM current_quotes
    WHERE ($since::DATE IS NULL OR published_at::DATE >= $since)
      AND ($until::DATE IS NULL OR published_at::DATE <= $until)
      AND (len($outlets::VARCHAR[]) = 0 OR list_contains($outlets, outlet))
      AND (len($speakers::VARCHAR[]) = 0 OR list_contains($speakers, speaker_id))
"""
_NEWEST_FIRST = "published_at DESC NULLS LAST, article_id, content_spans[1].start, quote_id"


@dataclass(frozen=True, kw_only=True)
class Selection:
    since: date | None = None
    until: date | None = None
    outlets: tuple[str, ...] = ()
    speakers: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Scope:
    """What a page holds."""

    description: str
    selected: int
    quotations: int
    """Fewer than `selected` beyond the limit."""
    articles: int


def choose(connection: duckdb.DuckDBPyConnection, selection: Selection) -> Scope:
    """Make the tables `chosen` (the newest selected quotations, with `place` from 0) and `chosen_articles`."""
    outlets = _find(connection, "outlet", selection.outlets, _outlets_called, "current_articles")
    speakers = _find(connection, "speaker", selection.speakers, _speakers_called, "current_quotes")
    given = {"since": selection.since, "until": selection.until, "outlets": list(outlets), "speakers": list(speakers)}
    connection.execute(
        f"""CREATE OR REPLACE TEMP TABLE chosen AS
        SELECT *, row_number() OVER (ORDER BY {_NEWEST_FIRST}) - 1 AS place FROM (
            SELECT quote_id, article_id, outlet, published_at, language, speaker_id, speaker, speaker_type,
                   speaker_role, relayed_by, source, cue, verbatim, source_spans, cue_spans, content_spans, kind,
                   cue_class, asserted, negated, confidence, corrected
            {_SELECTED} ORDER BY {_NEWEST_FIRST} LIMIT {MOST_QUOTATIONS})""",
        given,
    )
    connection.execute(
        """CREATE OR REPLACE TEMP TABLE chosen_articles AS
        SELECT article_id, title, url, text FROM articles SEMI JOIN chosen USING (article_id)"""
    )
    ((quotations, articles),) = connection.sql("SELECT count(*), count(DISTINCT article_id) FROM chosen").fetchall()
    selected = quotations
    if quotations == MOST_QUOTATIONS:
        ((selected,),) = connection.execute(f"SELECT count(*) {_SELECTED}", given).fetchall()
    dates = (f"{word} {day}" for word, day in (("from", selection.since), ("to", selection.until)) if day)
    description = ", ".join([*speakers.values(), *outlets.values(), *dates])
    return Scope(description=description, selected=selected, quotations=quotations, articles=articles)


def _find(
    connection: duckdb.DuckDBPyConnection,
    column: str,
    names: tuple[str, ...],
    look_up: Callable[[duckdb.DuckDBPyConnection, str], list[tuple[str, str]]],
    view: str,
) -> dict[str, str]:
    """The keys and proper names of what was asked for. An unknown name is a warning, or an error if all are."""
    matches = {name: look_up(connection, name) for name in names}
    found = {key: proper for pairs in matches.values() for key, proper in pairs}
    if unknown := [name for name in names if not matches[name]]:
        by_use = f"SELECT {column} FROM {view} WHERE {column} IS NOT NULL GROUP BY ALL ORDER BY count(*) DESC, 1"
        known = [name for (name,) in connection.sql(by_use).fetchall()]
        problem = "\n".join(f'the dataset has no {column} "{name}"{_hint(name, known)}' for name in unknown)
        if not found:
            raise UsageError(problem)
        log.warning("%s", problem)
    return found


def _outlets_called(connection: duckdb.DuckDBPyConnection, name: str) -> list[tuple[str, str]]:
    sql = """SELECT DISTINCT outlet, outlet FROM current_articles WHERE lower(outlet) = lower(without_www($name))
        OR outlet IN (SELECT name FROM outlet_aliases WHERE alias_key = lower(without_www($name))) ORDER BY ALL"""
    return connection.execute(sql, {"name": name}).fetchall()


def _speakers_called(connection: duckdb.DuckDBPyConnection, name: str) -> list[tuple[str, str]]:
    """Whoever goes by that name; failing that, whoever an article calls so."""
    sql = """SELECT DISTINCT speaker_id, name FROM (
        SELECT *, CASE WHEN lower(name) = lower($name) THEN 1 WHEN list_contains($keys, speaker_id) THEN 2
                       WHEN list_contains($keys, speaker_key) THEN 3 END AS rank
        FROM speaker_ids QUALIFY rank = min(rank) OVER ()) ORDER BY ALL"""
    keys = [speaker_key(name, is_person=flag) for flag in (True, False)]
    return connection.execute(sql, {"name": name, "keys": keys}).fetchall()


def _hint(name: str, known: list[str]) -> str:
    """Names that hold this one or are spelt much like it; else the commonest."""
    wanted, *others = (simplified(without_case_or_accents(each)) for each in (name, *known))
    proper = dict(zip(others, known, strict=True))
    near = [other for other in others if wanted in other] + difflib.get_close_matches(wanted, others, cutoff=0.7)
    listed = ", ".join(f'"{proper[each]}"' for each in list(dict.fromkeys(near or others))[:5])
    if near:
        return f"; did you mean {listed}?"
    return f"; the commonest are {listed}" if known else ""
