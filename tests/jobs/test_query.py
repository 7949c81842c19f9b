import csv
import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from quotemill.jobs.cli import main
from quotemill.pipeline.analytics.aliases import Change, change_aliases
from quotemill.pipeline.analytics.database import connect
from quotemill.transforms.stores import open_store


@pytest.fixture(scope="module")
def dataset(tmp_path_factory, quotemill, news, write_jsonl):
    def story(number, text, outlet="Post"):
        return {"id": number, "outlet": outlet, "date": "2026-03-10", "text": text}

    records = [
        *(story(n, "“The tide has turned,” Mary Orrin said.", f"Outlet {n}") for n in range(3)),
        story(3, '"THE TIDE has turned," Orrin said.'),
        story(4, "Paul Vance said the port would close."),
        story(4, "Paul Vance said the port would stay open."),
        story(5, "Paul Vance wants a new pier. Paul Vance denied that the port was sold."),
        story(6, "Tim A. Roake said the dam was safe.\n\nTim B. Roake said the dam was old."),
        story(7, "🌊🌊 News.\n\nSara Quill said the sea was calm.", "=1+1"),
    ]
    folder = tmp_path_factory.mktemp("it's [odd]")
    quotemill("extract", write_jsonl(folder / "a.jsonl", news + records), "--output", folder / "out")
    return folder / "out"


def ask(dataset, sql):
    with connect(open_store(str(dataset))) as connection:
        return connection.sql(sql).fetchall()


def test_summaries_count_current_asserted_rows_under_one_name(dataset):
    counts = dict(ask(dataset, "SELECT speaker, quotations FROM speakers"))
    assert (counts["Mary Orrin"], counts["Paul Vance"], counts["Tim A. Roake"], counts["Tim B. Roake"]) == (4, 1, 1, 1)
    assert ask(dataset, "SELECT stories, outlets FROM distinct_quotes WHERE speaker = 'Mary Orrin'") == [(4, 4)]
    said = ask(dataset, "SELECT content, negated FROM distinct_quotes WHERE speaker = 'Paul Vance' ORDER BY negated")
    assert said == [("the port would stay open", False), ("that the port was sold", True)]
    assert ask(dataset, "SELECT articles, words FROM coverage WHERE outlet = 'Post'") == [(4, 44)]


def test_aliases_apply_chain_and_come_off(dataset, tmp_path, quotemill):
    copy = Path(shutil.copytree(dataset, tmp_path / "copy"))
    quotemill("alias", copy, "speaker", "sara quill", "Paul Vance")
    change_aliases(
        open_store(str(copy)), [Change("speaker", "Paul Vance", "P. Vance"), Change("outlet", "OUTLET 0", "Post")]
    )
    assert ask(copy, "SELECT speaker, quotations FROM speakers WHERE speaker ~ '.*(Vance|Quill)'") == [("P. Vance", 2)]
    assert ask(copy, "SELECT articles FROM coverage WHERE outlet = 'Post'") == [(5,)]
    quotemill("alias", copy, "speaker", "Sara Quill", "--remove")
    assert ask(copy, "SELECT quotations FROM speakers WHERE speaker = 'Sara Quill'") == [(1,)]


def test_the_documented_queries_give_rows(dataset):
    (block,) = re.findall(r"```sql\n(.*?)```", (Path(__file__).parents[2] / "docs/analysis.md").read_text(), re.S)
    queries = block.split("\n\n")
    assert len(queries) == 12
    with connect(open_store(str(dataset))) as connection:
        assert [query for query in queries if not connection.sql(query).fetchall()] == []


def test_the_documented_export_counts_as_the_speakers_view_does(dataset, tmp_path):
    page = (Path(__file__).parents[2] / "docs/analysis.md").read_text()
    (sql,) = set(re.findall(r'"(FROM current_quotes.*?)"', page))
    assert main(["query", str(dataset), sql, "--output", str(tmp_path / "quotes.parquet")]) == 0
    counted = Counter(pq.read_table(tmp_path / "quotes.parquet")["speaker"].drop_null().to_pylist())
    assert counted == dict(ask(dataset, "SELECT speaker, quotations FROM speakers"))


def test_exports_hold_the_rows_and_no_formula(dataset, tmp_path, quotemill):
    sql = "SELECT outlet, -1 AS n FROM quotes WHERE speaker = 'Sara Quill'"
    assert list(csv.reader(quotemill("query", dataset, sql, "--format", "csv").stdout.splitlines()))[1] == [
        "'=1+1",
        "-1",
    ]
    for name in ("a.jsonl", "a.parquet"):
        quotemill("query", dataset, "-", "--output", tmp_path / name, input=sql)
    assert [json.loads((tmp_path / "a.jsonl").read_text())] == pq.read_table(tmp_path / "a.parquet").to_pylist()
    assert pq.read_table(tmp_path / "a.parquet").to_pylist() == [{"outlet": "=1+1", "n": -1}]
    assert "\x1b" not in quotemill("query", dataset, "SELECT chr(27) || '[2J'").stdout
    assert "nowhere" in quotemill("query", dataset, "FROM nowhere", status=1).stderr


@pytest.mark.parametrize("view", ["articles", "quotes", "rejects", "speakers", "distinct_quotes", "coverage"])
def test_an_empty_dataset_has_empty_views(tmp_path, view):
    assert ask(tmp_path, f"FROM {view}") == []


def test_the_report_is_written_and_a_refused_one_replaces_nothing(dataset, tmp_path, quotemill):
    file = tmp_path / "report.html"
    assert (
        "4 quotations in 4 articles" in quotemill("report", dataset, "--output", file, "--speaker", "Mary Orrin").stdout
    )
    written = file.read_bytes()
    assert '"Outlet 0"' in quotemill("report", dataset, "--output", file, "--outlet", "Outlet", status=2).stderr
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (written, [file])


def test_relayed_words_count_once_for_the_one_who_said_them(tmp_path, quotemill, write_jsonl, rows):
    text = "“The mill will close,” Mary Holt said, according to the Tarn Gazette."
    quotemill("extract", write_jsonl(tmp_path / "a.jsonl", [{"text": text}]), "--output", tmp_path / "out")
    outer, inner = sorted(rows(tmp_path / "out", "quotes"), key=lambda row: row["parent_quote_id"] is not None)
    assert inner["parent_quote_id"] == outer["quote_id"]
    sql = "SELECT speaker, relayed_by, quotations FROM current_quotes FULL JOIN speakers USING (speaker)"
    quotemill("query", tmp_path / "out", sql, "--output", tmp_path / "found.csv")
    assert (tmp_path / "found.csv").read_text("utf-8-sig").splitlines()[1:] == ["Mary Holt,Tarn Gazette,1"]
