"""A dataset that the first release really wrote."""

import json
import shutil
import sys
from itertools import count

import pytest

import quotemill
from quotemill.jobs.common import running
from quotemill.model import annotators
from quotemill.model.progress import silent
from quotemill.pipeline.analytics.database import connect
from quotemill.pipeline.analytics.report.page import write_report
from quotemill.pipeline.analytics.report.selection import Selection
from quotemill.pipeline.compare import compare
from quotemill.pipeline.dataset.checkpoints import named_or_live
from quotemill.pipeline.dataset.mending import mend
from quotemill.pipeline.night import changed_files
from quotemill.transforms.archives.inputs import InputFile, Inputs
from quotemill.transforms.archives.options import ReadOptions

TOY = """
import pyarrow as pa

from quotemill.model.annotators.annotator import Annotator


def _annotate(text, language, quotations):
    return [(sum(end - start for start, end in quotation.content),) for quotation in quotations]


LENGTH = Annotator(name="length", version=1, columns={"content_length": pa.int32()}, annotate=_annotate)
"""


@pytest.fixture
def old(mill, format_1):
    shutil.copytree(format_1 / "dataset", mill.path)
    return mill


@pytest.fixture
def add_annotator(tmp_path, monkeypatch):
    """As if its file were put into model/annotators/."""

    def add(source):
        (tmp_path / "length.py").write_text(source)
        sys.modules.pop(f"{annotators.__name__}.length", None)
        annotators.find_annotators.cache_clear()

    monkeypatch.setattr(annotators, "__path__", [*annotators.__path__, str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield add
    sys.modules.pop(f"{annotators.__name__}.length", None)
    annotators.find_annotators.cache_clear()


def as_before(rows, before):
    """Without the columns that are new, all of which must be null."""
    assert {value for row in rows for name, value in row.items() if name not in before[0]} <= {None}
    return [{name: row[name] for name in before[0]} for row in rows]


def test_it_opens_whole_and_reading_writes_nothing(old):
    files, dataset = sorted(old.path.rglob("*")), quotemill.open(old.path)
    assert dataset.query("SELECT count(*) AS n, count(parent_quote_id) AS inner FROM quotes").to_pylist() == [
        {"n": len(old.glob()), "inner": 0}
    ]
    assert "Bo Lindqvist" in old.ask("SELECT speaker FROM speakers")
    status = old.status()
    assert (status["format"], status["articles"], status["unfinished_parts"]) == (1, {"en": 7, "de": 1}, 1)
    assert status["stale"]["spans"] == 6
    assert compare(dataset, named_or_live(dataset, old.toys.second), 1, silent).articles == 6
    with connect(dataset.store) as connection:
        assert write_report(connection, Selection(), old.path.parent / "report.html").articles
    assert old.faults() == {}
    assert sorted(old.path.rglob("*")) == files


def test_it_takes_further_nights_and_keeps_its_ids(old, format_1):
    quotes, articles = old.glob(), old.glob("articles")
    shutil.copytree(format_1 / "news", old.news)
    record = old.night([{"text": "Ann Reed added the road is safe."}], "4.jsonl")
    assert (record.status, record.articles, record.repeats, record.articles_tagged) == ("done", 1, 8, 2)
    kept = {row["article_id"] for row in articles}
    assert as_before([row for row in old.glob() if row["article_id"] in kept], quotes) == quotes
    assert as_before([row for row in old.glob("articles") if row["article_id"] in kept], articles) == articles
    assert "Ann Reed said the port is open." not in old.current()
    assert (old.faults(), old.status()["format"], old.status()["stale"]["spans"]) == ({}, 2, 6)


def test_a_story_that_was_hidden_comes_back_and_has_its_own_versions(old):
    hidden = "Bo Lind denied the school is shut.\n\nCy Moss said the road is open."
    other = "Rain fell all day.\n\nAnn Reed added the port is safe."
    assert [text in old.current() for text in (hidden, other)] == [False, True]
    mend(old.dataset)
    assert {hidden, other} <= set(old.current())
    old.night([{"id": 1, "text": f"{other} Snow fell."}])
    assert set(old.ask("SELECT text FROM current_articles WHERE external_id = '1'")) == {hidden, f"{other} Snow fell."}


def test_files_that_were_read_are_not_read_again(old):
    commits = [json.loads(path.read_text()) for path in old.path.glob("commits/*")]
    files = [InputFile(path, 1, mark.rpartition("-")[0]) for each in commits for path, mark in each["inputs"].items()]
    inputs = Inputs([*files, InputFile("/news/new.jsonl", 1, "1-1")], [])
    for _ in ("before", "after"):
        assert changed_files(old.dataset, inputs, ReadOptions()) == inputs.files[3:]
        mend(old.dataset)


def test_the_trial_keeps_its_rows_and_its_reject_until_it_is_promoted(old):
    assert len(list(old.path.glob("checkpoints/*/quotes*/*/*"))) == 4
    mend(old.dataset)
    assert len(list(old.path.glob("checkpoints/*/quotes*/*/*"))) == 2
    assert old.status()["rejects"] == {"empty_text": 1}
    assert old.promote(old.toys.second).articles_tagged == 1
    assert old.status()["rejects"] == {"empty_text": 1, "model_failed": 1}
    old.promote(old.toys.first)
    assert old.ask("SELECT reason FROM rejects") == ["empty_text"]


def test_a_glob_is_right_wherever_the_migration_is_killed(tmp_path, new_mill, format_1):
    for changes in count():
        mill = new_mill(tmp_path / str(changes))
        shutil.copytree(format_1 / "dataset", mill.path)
        before = {table: mill.glob(table) for table in ("quotes", "articles")}
        was_killed = mill.killed(changes, lambda mill=mill: mend(mill.dataset))
        assert {table: as_before(mill.glob(table), rows) for table, rows in before.items()} == before
        mend(mill.dataset)
        assert {table: as_before(mill.glob(table), rows) for table, rows in before.items()} == before
        assert "speaker_confidence" in mill.glob()[0]
        assert len(list(mill.path.glob("checkpoints/*/quotes*/*/*"))) == 2
        assert mill.holders("no words") != []
        if not was_killed:
            break
    assert changes > 10


def test_an_annotator_in_one_file_is_backfilled_without_the_encoder(old, add_annotator, monkeypatch):
    old.night([])
    before = old.glob()
    add_annotator(TOY)
    assert old.status()["stale"]["length"] == 7
    monkeypatch.setattr(old.toys, "tagger", lambda batch: pytest.fail("the model was asked for"))
    record = old.backfill(keep_spans=True)
    assert (record.articles_annotated, record.articles_tagged) == (7, 0)
    assert as_before(old.glob(), before) == before
    compared = compare(old.dataset, named_or_live(old.dataset, None), 1, silent)
    assert compared.by_column["content_length"] == len(before)
    old.promote()
    assert [(row["quote_id"], row["content_length"]) for row in old.glob()] == [
        (row["quote_id"], len(row["content"])) for row in before
    ]
    assert (old.status()["stale"], old.backfill(keep_spans=True).articles_annotated) == ({"spans": 6}, 0)


def test_a_night_with_a_new_annotator_hides_no_column_from_a_glob(mill, add_annotator):
    mill.night([{"text": "Ann Reed said the port is open."}])
    add_annotator(TOY)
    mill.night([{"text": "Bo Lind said the road is shut."}])
    assert {row["source"]: row["content_length"] for row in mill.glob()} == {"Ann Reed": None, "Bo Lind": 16}
    assert mill.backfill().articles_annotated == 1


def test_a_crash_in_an_annotator_costs_only_its_columns_of_that_article(mill, add_annotator, capsys):
    add_annotator(TOY.replace("    return [", '    assert "road" not in text, "no roads"\n    return ['))
    record = mill.night([{"text": "Ann Reed said the port is open."}, {"text": "Bo Lind said the road is shut."}])
    assert "AssertionError: no roads" in record.problems[0]
    running._summarise(record, "DIR", 1.0)
    assert "Rejects     1 (1 annotator_failed)" in capsys.readouterr().out
    rows = {row["source"]: (row["cue_lemma"], row["content_length"]) for row in mill.glob()}
    assert rows == {"Ann Reed": ("say", 16), "Bo Lind": ("say", None)}
    assert (mill.status()["rejects"], mill.status()["stale"]) == ({"annotator_failed": 1}, {"length": 2})
    add_annotator(TOY)
    assert mill.backfill().articles_tagged == 0
    mill.promote()
    assert ([row["content_length"] for row in mill.glob()], mill.status()["rejects"]) == ([16, 16], {})
