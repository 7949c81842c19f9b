"""The news is fictional."""

import time
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quotemill.model.text.scripts import count_words
from quotemill.pipeline.analytics import database
from quotemill.pipeline.analytics.definitions import all_definitions, definitions_for
from quotemill.pipeline.analytics.table_cache import forget_tables
from quotemill.pipeline.analytics.word_counts import word_counts

SAID = "[Ann Lee] <said> {the port is open}."
SUMMARY = "SELECT speaker, stories, versions, (SELECT sum(words)::INT FROM coverage) FROM distinct_quotes ORDER BY ALL"


@given(st.lists(st.text(" \n\ta.é中，。\xa0\u3000\u2003🌊𠀀“", max_size=12), min_size=1), st.integers(0, 3))
def test_words_are_counted_as_everywhere_else(texts, skipped):
    column = pa.chunked_array([pa.array(["x y"] * skipped + texts)[skipped:]])
    assert word_counts(column).to_pylist() == list(map(count_words, texts))


def test_only_the_views_that_are_named_are_prepared_but_all_are_listed(marked):
    marked.night(SAID)
    views = [each.name for each in all_definitions() if each.kind != "MACRO"]
    assert set(views) <= set(marked.ask("SHOW TABLES"))
    assert marked.ask('SELECT quotations FROM /* a */ main."SPEAKERS"') == [1]
    assert definitions_for("FROM quotes", lambda table: False) == []


@pytest.fixture
def cached(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "LEAST_BYTES", 0)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda: {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*.duckdb")}


def test_cached_tables_are_used_until_the_dataset_changes_and_damage_only_costs_time(marked, cached):
    marked.night(SAID)
    before = marked.dataset.store.entries("")
    assert marked.ask(SUMMARY) == [("Ann Lee", 1, 1, 7)]
    files = cached()
    assert files
    assert (marked.ask(SUMMARY), cached(), marked.dataset.store.entries("")) == ([("Ann Lee", 1, 1, 7)], files, before)
    for path in files:
        path.write_bytes(path.read_bytes()[:13_000])
    assert marked.ask(SUMMARY) == [("Ann Lee", 1, 1, 7)]
    marked.night(SAID)
    assert (marked.ask(SUMMARY), len(cached())) == ([("Ann Lee", 2, 1, 14)], len(files))
    forget_tables(marked.dataset.store)
    assert not cached()


def test_a_cache_that_cannot_be_written_is_done_without(marked, cached, tmp_path):
    (tmp_path / "cache").touch()
    marked.night(SAID)
    assert marked.ask(SUMMARY) == [("Ann Lee", 1, 1, 7)]


def test_the_end_of_an_embargo_outdates_the_cache(marked, cached):
    marked.night(SAID, embargoed_until=datetime.fromtimestamp(end := time.time() + 0.5, UTC))
    assert marked.ask("FROM current_articles") == [] or time.time() > end
    time.sleep(max(0, end - time.time()))
    assert len(marked.ask("FROM current_articles")) == 1
