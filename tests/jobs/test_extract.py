import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from model.checkpoint import BUNDLED
from transforms.schemas import ARTICLES, QUOTES


def records(dataset):
    return [json.loads(path.read_text()) for path in sorted((dataset / "runs").iterdir(), key=os.path.getmtime)]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory, quotemill, news_file):
    """Made from a folder in which a user's own modules have our packages' names."""
    folder = tmp_path_factory.mktemp("home")
    for name in ("model", "pipeline", "jobs", "transforms"):
        (folder / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    summary = quotemill("extract", news_file, "--output", "out", cwd=folder).stdout
    assert "12 new" in summary
    assert str(folder / "out") in summary
    return folder / "out"


@pytest.fixture(scope="module")
def archive(tmp_path_factory, news, write_jsonl):
    """Enough for several parts."""
    text = "\n\n".join(article["text"] for article in news)
    return write_jsonl(tmp_path_factory.mktemp("archive") / "a.jsonl", [{"id": n, "text": text} for n in range(90)])


@pytest.fixture(scope="module")
def undisturbed(archive, quotemill, rows):
    quotemill("extract", archive, "--output", archive.parent / "out", "--workers", "1")
    (record,) = records(archive.parent / "out")
    assert record["model_loads"] == 1
    assert len(list(archive.parent.glob("out/quotes/*/*"))) > 2
    return rows(archive.parent / "out", "quotes", "* EXCLUDE ingested_on")


def test_rows_point_into_the_unchanged_text(dataset, rows, news):
    articles = {row["article_id"]: row for row in rows(dataset, "articles")}
    assert {row["external_id"]: row["text"] for row in articles.values()} == {a["id"]: a["text"] for a in news}
    quotes = rows(dataset, "quotes")
    assert len({row["quote_id"] for row in quotes}) == len(quotes) > 20
    for row in quotes:
        article = articles[row["article_id"]]
        assert (row["outlet"], row["published_at"]) == (article["outlet"], article["published_at"])
        for role in ("source", "cue", "content"):
            spans = row[f"{role}_spans"]
            assert (" ".join(article["text"][span["start"] : span["end"]] for span in spans) or None) == row[role]
    assert ("Santoro", "told") in {(row["source"], row["cue"].split()[0]) for row in quotes if row["cue"]}


def test_files_have_the_declared_schema_and_nothing_is_left_in_flight(dataset):
    for table, schema in (("articles", ARTICLES), ("quotes", QUOTES)):
        (path,) = dataset.glob(f"{table}/ingested_on=*/*")
        assert pq.read_schema(path).equals(schema)
        assert pq.read_schema(path).metadata[b"quotemill.format"] == b"1"
        assert pq.read_metadata(path).row_group(0).column(0).compression == "ZSTD"
    assert list((dataset / "staging").iterdir()) == []
    (record,) = records(dataset)
    assert (record["status"], record["articles"]) == ("done", 12)
    assert (dataset / "checkpoints" / record["checkpoints"]["en"] / "weights.safetensors").exists()


def test_only_what_is_new_is_added(dataset, tmp_path, quotemill, rows, news, news_file, write_jsonl):
    copy = Path(shutil.copytree(dataset, tmp_path / "out"))
    assert "0 read, 1 unchanged" in quotemill("extract", news_file, "--output", copy).stdout
    assert rows(copy, "quotes") == rows(dataset, "quotes")
    more = [{"text": "The shop opened at nine."}, {"text": "Der Laden ist seit neun Uhr geöffnet.", "lang": "de"}]
    again = write_jsonl(tmp_path / "again.jsonl", news[::-1] + more * 2)
    summary = quotemill("extract", again, "--output", copy).stdout
    assert "2 new, 14 repeats, 1 tagged" in summary
    assert "1 de" in summary
    assert rows(copy, "quotes") == rows(dataset, "quotes")
    assert [len(list(copy.glob(f"{table}/*/*"))) for table in ("articles", "quotes")] == [3, 2]


def test_bad_records_and_files_are_named_once_and_the_rest_goes_on(tmp_path, quotemill, rows, news, write_jsonl):
    good = write_jsonl(tmp_path / "in" / "good.jsonl", [news[0], {"text": ""}, news[1]])
    broken = tmp_path / "in" / "broken\x1b[2J.jsonl.gz"
    broken.write_bytes(b"not gzip")
    for _ in range(2):
        messages = quotemill("extract", tmp_path / "in", "--output", tmp_path / "out", status=1).stderr
        assert "broken\ufffd[2J.jsonl.gz: Not a gzipped file" in messages
    assert rows(tmp_path / "out", "rejects", "input_file, position, reason") == [
        {"input_file": str(broken), "position": None, "reason": "unreadable_file"},
        {"input_file": str(good), "position": 2, "reason": "empty_text"},
    ]
    broken.write_bytes(gzip.compress(json.dumps(news[2]).encode()))
    quotemill("extract", tmp_path / "in", "--output", tmp_path / "out")
    assert len(rows(tmp_path / "out", "articles")) == 3


def test_an_input_that_matches_nothing_makes_no_dataset(tmp_path, quotemill):
    assert "matches nothing" in quotemill("extract", tmp_path / "*.gz", "--output", tmp_path / "out", status=1).stderr
    assert not (tmp_path / "out").exists()


def test_checkpoints_never_mix(dataset, tmp_path, quotemill, news_file):
    other = Path(shutil.copytree(BUNDLED / "en", tmp_path / "other"))
    (other / "confidence.json").write_text("{}")
    assert (
        "must not mix" in quotemill("extract", news_file, "--output", dataset, "--checkpoint", other, status=2).stderr
    )


def children(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("fault", ["kill driver", "kill worker", "interrupt"])
def test_the_same_command_finishes_a_broken_run(tmp_path, command, quotemill, archive, undisturbed, rows, fault):
    arguments = ["extract", str(archive), "--output", str(tmp_path), "--workers", "2"]
    with subprocess.Popen([*command, *arguments], stderr=subprocess.PIPE, text=True, process_group=0) as run:
        while not any(tmp_path.glob("articles/*/*")):
            assert run.poll() is None
            time.sleep(0.01)
        workers = children(run.pid)
        files = [os.readlink(link) for link in Path(f"/proc/{run.pid}/fd").iterdir() if link.exists()]
        network = "".join(path.read_text() for path in Path("/proc/net").glob("[tu][cd]p*"))
        assert not [name for name in files if name.startswith("socket:") and f" {name[8:-1]} " in network]
        if fault == "interrupt":
            os.killpg(run.pid, signal.SIGINT)
        else:
            os.kill(run.pid if fault == "kill driver" else workers[0], signal.SIGKILL)
        messages = run.communicate(timeout=120)[1]  # It returns only when the workers are gone too.
    assert run.returncode == (-9 if fault == "kill driver" else 1)
    assert "Traceback" not in messages
    assert len(rows(tmp_path, "quotes", "DISTINCT quote_id")) == len(rows(tmp_path, "quotes", "quote_id"))
    quotemill(*arguments)
    assert rows(tmp_path, "quotes", "* EXCLUDE ingested_on") == undisturbed


def test_two_runs_at_once_store_everything_once(tmp_path, command, archive, undisturbed, rows):
    runs = [subprocess.Popen([*command, "extract", str(archive), "--output", str(tmp_path)]) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert rows(tmp_path, "quotes", "* EXCLUDE ingested_on") == undisturbed
