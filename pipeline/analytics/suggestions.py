"""Pairs of speakers, and of outlets, that may be one. The views keep them apart until a user decides."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path

import duckdb
import pyarrow as pa

from quotemill.model.annotators.identity.places import Setting
from quotemill.model.annotators.identity.variants import initials_of, is_drawn_from
from quotemill.model.text.scripts import UNSPACED
from quotemill.pipeline.analytics.aliases import alias_key

Pair = tuple[str, str, str]
"""Two ids, and why they may be one."""

_LEAST_LETTERS_FOR_A_MISPRINT = 12
_AROUND_AN_OUTLET = re.compile(r"\s*(?:\(.*| - .*)$|(?:\.(?:com?|org|net))?\.[a-z]{2,3}$")
_NEWS = re.compile(r"(?: ?news| online)+$")

_PEOPLE = """
    WITH ids AS (SELECT DISTINCT name_id, speaker_id FROM person_mentions JOIN speaker_ids USING (mention))
    SELECT x.speaker_id, y.speaker_id, likeness
    FROM person_links JOIN ids x ON a = x.name_id JOIN ids y ON b = y.name_id
    UNION
    SELECT i.speaker_id, y.speaker_id, 'one word of the name'
    FROM person_groups JOIN person_mentions m USING (mention) JOIN speaker_ids i USING (mention)
    JOIN person_bearers b ON party = lone_id JOIN ids y ON b.name_id = y.name_id
    WHERE b.stories * 5 >= total AND (is_family OR b.stories > 1)"""
_BODIES = """
    SELECT speaker_id, any_value(name), mode(words), min(home) FROM body_mentions JOIN speaker_ids USING (mention)
    GROUP BY speaker_id ORDER BY speaker_id"""
_OUTLETS = r"""
    SELECT outlet, mode(lower(without_www(nullif(regexp_extract(url, '^\w+://([^/:?#]+)', 1), ''))))
    FROM current_articles WHERE outlet IS NOT NULL GROUP BY outlet ORDER BY count(*), outlet"""


def suggestions(connection: duckdb.DuckDBPyConnection, kind: str | None = None) -> duckdb.DuckDBPyRelation:
    """Rows for `alias --from`, those that would move the most stories first. `kind` keeps only speakers or outlets."""
    speakers = [*connection.sql(_PEOPLE).fetchall(), *_body_pairs(connection.sql(_BODIES).fetchall())]
    found = [("speaker", *pair) for pair in speakers]
    found += [("outlet", *pair) for pair in _outlet_pairs(connection.sql(_OUTLETS).fetchall())]
    columns = dict.fromkeys(("kind", "one", "other", "why"), pa.string())
    rows = [dict(zip(columns, row, strict=True)) for row in found if kind in (None, row[0])]
    connection.register("likely_pairs", pa.Table.from_pylist(rows, pa.schema(columns)))
    pairs = pa.table(connection.sql(Path(__file__).with_suffix(".sql").read_text("utf-8")))
    parted = set(connection.sql("SELECT kind, alias_key, unnest(apart_from) FROM aliases").fetchall())
    names = zip(*(pairs[column].to_pylist() for column in ("kind", "alias", "name")), strict=True)
    is_open = [(kind, alias_key(kind, alias), alias_key(kind, name)) not in parted for kind, alias, name in names]
    return connection.from_arrow(pairs.filter(pa.array(is_open, pa.bool_())))


def _body_pairs(bodies: Sequence[tuple[str, str, str, str | None]]) -> Iterator[Pair]:
    """Each body has its id, name, words and place. Those of two places are not one."""
    homes = {body: home for body, _, _, home in bodies}
    nowhere = Setting("")
    by_words: dict[str, list[str]] = defaultdict(list)
    for body, name, words, _ in bodies:
        if not any(each.end - each.start == len(name) for each in nowhere.mentions_in(name)):
            by_words[words].append(body)
    likely = [
        *(
            (other, body, why)
            for body, name, words, _ in bodies
            for shorter, why in _shorter_forms(name, words)
            for other in by_words.get(shorter, ())
        ),
        *_alike((key, body) for words, (body, *_) in by_words.items() for key in _misprints(words)),
        *_abbreviations(by_words),
    ]
    return (pair for pair in likely if not (homes[pair[0]] and homes[pair[1]] and homes[pair[0]] != homes[pair[1]]))


def _shorter_forms(name: str, words: str) -> Iterator[tuple[str, str]]:
    yield words, "no place given"
    if "/" not in name:  # A poll by two bodies is neither of them.
        yield words.rpartition(" ")[0], "one word more"
    for letters in initials_of(name):
        yield letters.lower(), "initials"


def _misprints(words: str) -> set[str]:
    """Two names that differ in one letter or in their spaces have one of these in common."""
    letters = words.replace(" ", "")
    if len(letters) < _LEAST_LETTERS_FOR_A_MISPRINT or any(map(str.isdigit, letters)):
        return {letters}
    return {letters, *(letters[:at] + letters[at + 1 :] for at in range(len(letters)))}


def _abbreviations(by_words: dict[str, list[str]]) -> Iterator[Pair]:
    by_ending = defaultdict(list)
    for words in filter(UNSPACED.match, by_words):
        by_ending[words[-1]].append(words)
    for names in by_ending.values():
        for short, full in ((short, full) for short in names if 3 <= len(short) <= 4 for full in names):
            if len(short) < len(full) and is_drawn_from(short, full):
                yield by_words[short][0], by_words[full][0], "abbreviation"


def _outlet_pairs(outlets: Sequence[tuple[str, str | None]]) -> Iterator[Pair]:
    """Each outlet has its name and its usual host. The largest is last."""
    bare = {name: _NEWS.sub("", _AROUND_AN_OUTLET.sub("", name.lower())) for name, _ in outlets}
    yield from _alike((re.sub(r"\W|^the", "", bare[name]), name) for name in bare)
    largest = {host: name for name, host in outlets if host}
    yield from ((name, largest[host], "the same site") for name, host in outlets if host)
    by_letters = {letters: name for name, letters in bare.items()}
    for name in bare:
        yield from (
            (by_letters[each.lower()], name, "initials") for each in initials_of(name) if each.lower() in by_letters
        )


def _alike(keyed: Iterable[tuple[str, str]]) -> Iterator[Pair]:
    """A key that very many have says nothing."""
    groups: dict[str, set[str]] = defaultdict(set)
    for key, each in keyed:
        groups[key].add(each)
    for key, group in groups.items():
        yield from (
            (*pair, "nearly the same name") for pair in combinations(sorted(group), 2) if key and len(group) <= 10
        )
