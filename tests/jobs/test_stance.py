"""`stance`, and the other ways to the same verdicts, with a tiny model."""

import csv
import io
import json
import logging
import re
import shutil
from pathlib import Path

import apache_beam as beam
import openpyxl
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to

import quotemill as library
from quotemill.jobs import cli
from quotemill.jobs.common.stance_labels import are_stance_labels
from quotemill.model.progress import silent
from quotemill.model.stance.judge import Judge, Verdict
from quotemill.model.stance.models import find_adapter
from quotemill.model.stance.target import Target
from quotemill.pipeline.analytics.database import connect
from quotemill.pipeline.dataset.targets import remembered
from quotemill.pipeline.runners.graph import build_graph
from quotemill.pipeline.samples.drawing import draw_sample, write_sample
from quotemill.pipeline.samples.labels import read_labels
from quotemill.pipeline.stance import plan_stance
from quotemill.transforms.host import Host
from quotemill.transforms.verdicts import judge_for

FOR, AGAINST, ALSO_AGAINST = "I love it and back it", "We hate it, a disaster", "We all hate it, a disaster"
HOSTILE = "=1+1 \x1b[2J the ferry’s “end”"
NEWS = [
    {"id": 1, "text": f"The ferry.\n\n“{FOR},” Ann Lee said.\n\n“{AGAINST},” Bo Lind said."},
    {"id": 2, "text": "Rain fell.\n\n“The dam is old,” Cy Moss said."},
    {"id": 3, "title": HOSTILE, "text": f"“{ALSO_AGAINST},” Di Orrin said."},
    {"id": 4, "embargo": "2999-01-01", "text": "“The ferry is a secret,” Ed Vance said."},
    {"id": 5, "language": "fr", "text": "Le ferry est fermé."},
]


@pytest.fixture(scope="module")
def judged(tmp_path_factory, quotemill, write_jsonl, stance_model):
    """The dataset, and what the command printed."""
    folder = tmp_path_factory.mktemp("judged")
    dataset, model = folder / "out", shutil.copytree(stance_model.folder, folder / "model")
    night = "extract", folder / "news", "--output", dataset, "--workers", "1"
    write_jsonl(folder / "news/1.jsonl", NEWS[:2] + NEWS[4:])
    quotemill(*night)
    shown = quotemill("stance", dataset, "--target", "the ferry", "--also=boat", "--stance-model", model).stdout
    shutil.rmtree(model)
    write_jsonl(folder / "news/2.jsonl", NEWS[2:4])
    assert "Judged      2 quotations on openvino" in quotemill(*night).stdout
    return dataset, shown


@pytest.fixture
def run(capsys, caplog, monkeypatch):
    """A command in this process. Gives all that it printed and logged."""
    monkeypatch.setattr(cli, "start_logging", lambda: caplog.set_level(logging.INFO, "quotemill"))

    def run(*arguments, status=0):
        caplog.clear()
        assert cli.main(list(map(str, arguments))) == status, caplog.text
        return capsys.readouterr().out + "\n".join(each for each in caplog.messages if status or "left out" in each)

    return run


@pytest.fixture(scope="module")
def sample(judged):
    """The rows of the file beside the dataset."""
    dataset, path = library.open(judged[0]), judged[0].with_name("sample.csv")
    write_sample(draw_sample(dataset, remembered(dataset, "the ferry"), 9, silent), path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def saved(path, rows, separator=",", encoding="utf-8"):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))
    return path


def filled(sample, labels):
    return [sample[0], *([label, *row[1:]] for label, row in zip(labels, sample[1:], strict=True))]


def test_the_command_remembers_its_target_and_names_what_it_left_out(judged, run):
    dataset, shown = judged
    assert "Judged      2 quotations" in shown
    assert "1 (1 fr): no checkpoint for the language" in shown
    assert "the ferry (also boat): " in run("stance", dataset, "--list")
    assert "the ferry (also boat): " in run("status", dataset, "--check")


def test_it_ends_with_the_speakers_on_each_side(judged, run, tmp_path, monkeypatch):
    def by_words(self, target, voices):
        passages = [each for voice in voices for each in voice]
        return [Verdict("for" if FOR in each.content else "against", len(each.content) / 99) for each in passages]

    monkeypatch.setattr(Judge, "judge", by_words)
    library.open(shutil.copytree(judged[0], tmp_path / "copy")).stance("ferry")
    run("alias", tmp_path / "copy", "speaker", "Di Orrin", "Bo Lind")
    assert run("stance", tmp_path / "copy", "--target", "ferry").split("\n\n")[1:] == [
        "Target      ferry\nAbout it    3 (2 against, 1 for)",
        f"Most for\n  Ann Lee: 1 for, 0 against; score +1.00 (-0.59 to +1.00)\n      said “{FOR},”",
        f"Most against\n  Bo Lind: 0 for, 2 against; score -1.00 (-1.00 to +0.32)\n      said “{ALSO_AGAINST},”\n",
    ]


def test_every_way_in_gives_the_datasets_verdicts(judged, stance_model, bundle, run, rows, tmp_path):
    def verdicts(found):
        return sorted((row["content"], row["stance"], row["stance_confidence"]) for row in found if row["stance"])

    bundle("en")
    dataset, text = library.open(shutil.copytree(judged[0], tmp_path / "copy")), NEWS[0]["text"]
    stored = dataset.query("FROM current_stances ORDER BY external_id").to_pylist()
    first = verdicts(row for row in stored if row["external_id"] == "1")
    tagged = library.tag([text, NEWS[1]["text"]], target="the ferry", also="boat").to_pylist()
    assert (verdicts(tagged), tagged[-1]["stance"]) == (first, None)
    assert verdicts(json.loads(run("tag", text, "--target", "the ferry", "--also", "boat", "--json"))) == first
    assert f"   stance   {first[0][1]}, confidence" in run("tag", text, "--target", "the ferry", "--also", "boat")
    with beam.Pipeline("FnApiRunner") as pipeline:
        found = pipeline | beam.Create(NEWS[:3]) | library.ExtractStances("the ferry", ["boat"])
        assert_that(found | beam.Map(lambda row: verdicts([row])[0]), equal_to(verdicts(stored)))

    before = rows(judged[0], "stances")
    dataset.drop_target("the ferry")
    assert (dataset.targets, len(dataset.query("FROM speaker_stances"))) == ({}, 0)
    speakers = dataset.stance("the ferry", ["boat"])
    assert set(speakers["speaker"].to_pylist()) == {row["speaker"] for row in stored}
    assert rows(tmp_path / "copy", "stances") == before

    run("stance", tmp_path / "copy", "--drop", "the ferry")
    job = plan_stance(dataset, Target("the ferry", ("boat",)), library.EngineOptions(), 1)
    with beam.Pipeline(FnApiRunner(), PipelineOptions([])) as pipeline:
        build_graph(pipeline, job, Host())
    assert rows(tmp_path / "copy", "stances") == before


def test_a_language_without_a_model_is_reported_and_not_guessed(stance_model, bundle, run):
    assert judge_for("zh", stance_model.folder, library.EngineOptions()) is None
    with pytest.warns(UserWarning, match="no stance model for 'en'"):
        assert library.tag(NEWS[1]["text"], target="the dam")["stance"].to_pylist() == [None]
    assert "no stance model for 'en'" in run("tag", NEWS[1]["text"], "--target", "the dam", status=1)


def test_the_documented_queries_and_chart_run(judged, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/stance.md").read_text("utf-8").replace("night buses", "the ferry")
    shutil.copytree(judged[0], tmp_path / "out/demo")
    monkeypatch.chdir(tmp_path)
    with connect(library.open("out/demo").store) as connection:
        answers = [connection.sql(sql).fetchall() for sql in re.findall(r"```sql\n(.*?)```", page, re.S)]
    assert [row[0] for row in answers[1]] == ["the ferry"]
    exec(re.findall(r"```python\n(.*?)```", page, re.S)[0], {})
    assert (tmp_path / "out/night-buses.png").read_bytes().startswith(b"\x89PNG")


def test_a_sample_is_blind_and_inert_and_never_overwrites(judged, sample, run, tmp_path):
    header, *rows = sample
    assert header[:6] == ["stance", "target", "title", "before", "cue", "content"]
    assert [row[0] for row in rows] == [""] * 3
    assert f"'{HOSTILE}" in [row[2] for row in rows]
    drawing = "stance", judged[0], "--target", "the ferry", "--sample", 2, "--output"
    assert "might hold labels" in run(*drawing, judged[0].with_name("sample.csv"), status=2)
    run(*drawing, tmp_path / "two.csv")
    assert judged[0].with_name("sample.csv").read_bytes().startswith((tmp_path / "two.csv").read_bytes())


def test_a_sample_labelled_with_the_datasets_answers_scores_in_full(judged, sample, bundle, run, rows, tmp_path):
    bundle("en")
    answers = {row["quote_id"]: row["stance"] for row in rows(judged[0], "stances")}
    labels = [answers.get(row[-1], "unrelated") for row in sample[1:]]
    found = json.loads(run("evaluate", saved(tmp_path / "a.csv", filled(sample, labels)), "--json"))
    assert (found["rows"], found["accuracy"], found["stance_flipped"]) == (3, 100, 0)
    shown = run("evaluate", saved(tmp_path / "b.csv", filled(sample, ["for"] * 3)), "--errors")
    assert "b.csv, row " in shown
    assert f"Accuracy    {100 * labels.count('for') / 3:.1f}%" in shown


def test_labels_are_read_however_they_were_typed_and_saved(sample, tmp_path):
    def read(path):
        return [(label.example, label.language) for label in read_labels([path], None)]

    sample = [[cell.replace("\x1b", "") for cell in row] for row in sample]
    clean = read(saved(tmp_path / "clean.csv", filled(sample, ["for", "against", ""])))
    assert [(each.stance, each.target.also) for each, _ in clean] == [("for", ("boat",)), ("against", ("boat",))]
    header, *rows = filled(sample, [" Pro", "AGAINST.", "?"])
    typed = [["My labels"], [], [name.title() for name in header], rows[0], [""] * len(header), *rows[1:]]
    workbook = openpyxl.Workbook()
    for row in typed:
        workbook.active.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == clean
    assert read(saved(tmp_path / "b.csv", typed, ";", "utf-8-sig")) == clean
    assert read(saved(tmp_path / "c.txt", typed, "\t", "utf-16")) == clean
    with pytest.raises(library.QuotemillError, match="row 3: '1' is not for, against"):
        read(saved(tmp_path / "d.csv", filled(sample, ["for", "1", ""])))
    with pytest.raises(library.QuotemillError, match="has no labels"):
        read(saved(tmp_path / "e.csv", sample))


def test_the_same_file_adapts_the_model(sample, bundle, run, tmp_path):
    bundle("en")
    labels = saved(tmp_path / "a.csv", filled(sample, ["for", "against", "neutral"]))
    assert "from 3 rows" in run("train", labels, "--output", tmp_path / "mine", "--device", "cpu")
    assert find_adapter(tmp_path / "mine").id != find_adapter("en").id


def test_labelled_articles_train_an_adapter_on_a_base(stance_model, run, tmp_path, write_jsonl):
    news = write_jsonl(tmp_path / "news.jsonl", [{"id": "a", "text": "“The dam is a folly,” Ida Tarn said."}])
    for split in ("train", "dev"):
        labels = [{"id": "a", "targets": [{"target": "the dam", "against": [[0, 21]], "opposite": "no dam"}]}]
        write_jsonl(tmp_path / "labels" / f"{split}.jsonl", labels)
    given = ["--texts", news, "--start-from", stance_model.folder.with_name("base"), "--set", "stance.least=0.7"]
    more = [{"text": "“The dam is a boon,” Bo Lind said.", "targets": [{"target": "the dam", "for": [[0, 20]]}]}]
    stances = ["--stances", tmp_path / "labels", write_jsonl(tmp_path / "more.jsonl", more)]
    printed = run("train", *stances, *given, "--output", tmp_path / "mine", "--device", "cpu")
    assert "from 2 labels" in printed
    assert "stance_f1 on dev" in printed
    assert find_adapter(tmp_path / "mine").least == 0.7


def test_the_papers_token_lines_are_no_spreadsheet(tmp_path, write_jsonl):
    assert not are_stance_labels([write_jsonl(tmp_path / "test.txt", [{"tokens": ["No"], "labels": ["O"]}])])
    assert are_stance_labels([saved(tmp_path / "a.txt", [["stance"], ["for"]], "\t", "utf-16")])


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["--also", "boat"], 2, "need --target"),
        (["--target", " "], 1, "no letter or digit"),
        (["--target", "x" * 999], 1, "longer than"),
        (["--target", "the ferry", "--sample", "5"], 2, "go together"),
        (["--target", "the dam", "--sample", "5", "--output", "a.csv"], 2, "no target 'the dam', only 'the ferry'"),
        (["--list", "--colour"], 2, "--colour"),
        (["--drop", "@ferry"], 2, "no target '@ferry'"),
    ],
)
def test_wrong_usage_is_named(judged, run, arguments, status, complaint):
    assert complaint in run("stance", judged[0], *arguments, status=status)
    assert list(library.open(judged[0]).targets) == ["the ferry"]
