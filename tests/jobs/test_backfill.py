import json
import shutil
from pathlib import Path

import pytest

from quotemill.model.checkpoint import find_checkpoint
from quotemill.pipeline.compare import differences


@pytest.fixture
def dataset(undisturbed, tmp_path):
    return Path(shutil.copytree(undisturbed, tmp_path / "dataset"))


def test_from_a_backfill_to_a_rollback(dataset, stricter, quotemill, quotes, news_file, write_jsonl):
    def status():
        return json.loads(quotemill("status", dataset, "--json", "--check", "--max-age", "1h").stdout)

    january = [{"text": "“The pier is open,” Ann Lee said.", "date": "2026-01-15"}]
    quotemill("extract", write_jsonl(dataset.parent / "january.jsonl", january), "--output", dataset)
    old, new, first = find_checkpoint().id, find_checkpoint(stricter).id, quotes(dataset)
    articles = status()["articles"]["en"]
    selected = len(january)
    quotemill("backfill", dataset, "--checkpoint", stricter, "--since", "2026-01-15", "--until", "2026-01-15")
    assert quotes(dataset) == first
    assert {each["id"]: each["articles_tagged"] for each in status()["checkpoints"]} == {old: articles, new: selected}
    refusal = quotemill("promote", dataset, "--checkpoint", new, status=2).stderr
    assert f"{articles - selected} of {articles} articles have not been backfilled" in refusal

    assert f"{articles - selected} tagged" in quotemill("backfill", dataset, "--checkpoint", new).stdout
    compared = json.loads(quotemill("compare", dataset, "--checkpoint", new, "--json").stdout)
    sure = sum(row["confidence"] >= 0.9 for row in first)
    (counts,) = compared["by_outlet"].values()
    assert (counts["same"] + counts.get("changed", 0), counts["removed"]) == (sure, len(first) - sure)
    assert [len(compared["examples"][change]) for change in ("added", "removed")] == [0, 3]

    quotemill("extract", news_file, "--output", dataset)
    second = quotes(dataset)
    assert "12 tagged" in quotemill("promote", dataset, "--checkpoint", new).stdout
    unsure = dict.fromkeys(("speaker_confidence", "speaker_gender"))  # They depend on the article's other rows too.
    kept = [row | unsure | {"checkpoint": new} for row in second if row["confidence"] >= 0.9]
    assert [row | unsure for row in quotes(dataset)] == kept
    assert status()["quotations"] == len(quotes(dataset))
    assert "is live" in quotemill("prune", dataset, "--checkpoint", new, status=2).stderr
    assert "`promote`" in quotemill("extract", news_file, "--output", dataset, "--checkpoint", "en", status=2).stderr

    assert "0 tagged" in quotemill("promote", dataset, "--checkpoint", old).stdout
    assert quotes(dataset) == second
    quotemill("prune", dataset, "--checkpoint", new)
    assert [path.name for path in (dataset / "checkpoints").iterdir()] == [old]


def test_later_nights_use_the_live_checkpoint(dataset, stricter, quotemill, quotes, news_file, tmp_path):
    quotemill("promote", dataset, "--checkpoint", stricter, "--yes")
    (tmp_path / "night.args").write_text(f"# Every night\n'{news_file}'\n--output {dataset}\n")
    assert "12 new" in quotemill("extract", f"@{tmp_path / 'night.args'}").stdout
    assert {row["checkpoint"] for row in quotes(dataset)} == {find_checkpoint(stricter).id}


def test_the_check_and_the_dry_run_see_unfinished_work(dataset, archive, news_file, quotemill):
    assert "no extract has succeeded" in quotemill("status", dataset, "--check", "--max-age", "0s", status=1).stdout
    next(dataset.glob("quotes/*/*")).unlink()
    files = sorted(dataset.rglob("*"))
    assert "1 parts are unfinished" in quotemill("status", dataset, "--check", status=1).stdout
    plan = quotemill("extract", archive, news_file, "--output", dataset, "--dry-run").stdout
    assert f"Would read  {news_file}\nFiles       1 to read (0.0 MB), 1 unchanged\nUnfinished  1 parts" in plan
    assert sorted(dataset.rglob("*")) == files


def test_a_folder_that_is_no_dataset_is_named(tmp_path, quotemill):
    assert f"{tmp_path} is not a dataset" in quotemill("status", tmp_path, status=1).stderr


def test_quotations_that_share_half_their_content_have_changed():
    def row(name, start, end, article="a"):
        return {
            "quote_id": name,
            "article_id": article,
            "speaker": None,
            "content_spans": [{"start": start, "end": end}],
        }

    live = [row("same", 0, 9), row("longer", 10, 20), row("gone", 30, 40)]
    new = [row("same", 0, 9), row("longer now", 10, 25), row("elsewhere", 30, 40, "b")]
    assert [change for change, _, _ in differences(live, new)] == ["same", "changed", "removed", "added"]


@pytest.mark.parametrize(
    ("column", "change"),
    [("asserted", "changed"), ("a_new_one", "changed"), ("confidence", "same"), ("checkpoint", "same")],
)
def test_any_column_but_a_score_makes_a_change(column, change):
    live = {"quote_id": "a", "asserted": True, "confidence": 1, "checkpoint": "a"}
    assert [found for found, _, _ in differences([live], [live | {column: 0}])] == [change]
