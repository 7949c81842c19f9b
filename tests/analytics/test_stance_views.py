"""The stance views, over rows that are written by hand."""

from datetime import datetime
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

from quotemill.pipeline import analytics


def said(speaker, words, stance, day="2026-01-05", **others):
    return {
        "speaker_id": speaker and speaker.lower(),
        "speaker": speaker,
        "content_key": words,
        "cue_class": "speech",
        "asserted": True,
        "negated": False,
        "outlet": "Post",
        "published_at": day and datetime.fromisoformat(day),
        "stance": stance,
    } | others


def ask(rows, sql, cuts=()):
    """`cuts` are the words of Ann's that were cut from "whole"."""
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.register("given", pa.Table.from_pylist([row | {"quote_id": n} for n, row in enumerate(rows)]))
        connection.execute(
            """CREATE VIEW current_quotes AS SELECT * EXCLUDE (stance) FROM given;
            CREATE VIEW stances AS SELECT quote_id, 'the port' AS target, stance, 0.9 AS confidence FROM given;
            CREATE VIEW speaker_facts AS SELECT 'ann' AS speaker_id, MAP {'party': 'Green'} AS facts;
            CREATE MACRO version_of(speaker_id, negated, content_key) AS hash(speaker_id, negated, content_key)"""
        )
        connection.execute(
            """CREATE TABLE cut_versions AS SELECT version_of('ann', false, 'whole') AS uncut,
            version_of('ann', false, unnest(?::VARCHAR[])) AS version""",
            [list(cuts)],
        )
        connection.execute(Path(analytics.__file__).with_name("stances.sql").read_text("utf-8"))
        return connection.sql(sql).fetchall()


def test_a_speaker_is_counted_once_for_each_thing_put_forward_or_denied():
    rows = [
        *(said("Ann", "a", "for", outlet=outlet) for outlet in ("Post", "Herald")),
        said("Ann", "a", "neutral", "2026-04-01"),
        said("Ann", "b", "against", "2026-02-01", asserted=False, negated=True),
        said("Ann", "supposed", "against", asserted=False),
        said("Ann", "it", "for", cue_class="support"),
        said("Ann", "it", "against", cue_class="oppose"),
        *(said("Ann", "in doubt", stance) for stance in ("for", "against")),
        said(None, "c", "for"),
        said("Bo", "d", "neutral"),
    ]
    columns = "speaker, n_for, n_against, n_neutral, score, month(first_seen), month(last_seen), facts['party']"
    assert ask(rows, f"SELECT {columns} FROM speaker_stances ORDER BY 1") == [
        ("Ann", 2, 2, 1, 0, 1, 2, "Green"),
        ("Bo", 0, 0, 1, None, 1, 1, None),
    ]
    by = "SELECT value::VARCHAR, n_for, speakers FROM stances_by({}) ORDER BY 1".format
    assert ask(rows, by("outlet")) == [("Herald", 1, 1), ("Post", 2, 2)]
    assert ask(rows, by("month")) == [("2026-01-01", 2, 2), ("2026-02-01", 0, 1)]
    assert ask(rows, by("facts['party']")) == [("Green", 2, 1), (None, 0, 1)]


@pytest.mark.parametrize(("whole", "counts"), [([said("Ann", "whole", "for")], (1, 0, 0)), ([], (0, 1, 0))])
def test_cut_versions_count_once_and_the_whole_one_decides(whole, counts):
    rows = [*whole, said("Ann", "start", "against"), said("Ann", "end", "against")]
    assert ask(rows, "SELECT n_for, n_against, n_neutral FROM speaker_stances", ["start", "end"]) == [counts]


def test_the_interval_is_wilsons():
    rows = [said("Ann", str(n), "for" if n < 8 else "against") for n in range(10)] + [said("Bo", "a", "against")]
    ann, bo = ask(rows, "SELECT score, score_low, score_high FROM speaker_stances ORDER BY speaker")
    assert ann == pytest.approx((0.6, 2 * 0.4902 - 1, 2 * 0.9433 - 1), abs=0.001)
    assert bo == pytest.approx((-1, -1, 2 * 0.7935 - 1), abs=0.001)


def test_only_a_lasting_turn_is_a_change_of_sides():
    sides = {"+": "for", "-": "against", "0": "neutral"}
    histories = {"Ann": "+++0--", "Bo": "--+-++++", "Cy": "+++-", "Di": "+-+-+-"}
    rows = [
        said(name, str(day), sides[sign], f"2026-01-{day:02d}")
        for name, signs in histories.items()
        for day, sign in enumerate(signs, 1)
    ]
    rows += [said("Cy", words, "against", None) for words in "ab"]
    turns = ask(rows, "SELECT speaker, became, day(last_before), day(first_after) FROM changed_sides ORDER BY 1")
    assert turns == [("Ann", "against", 3, 5), ("Bo", "for", 2, 3)]
