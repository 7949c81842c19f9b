"""A dataset's stances through nights, promotions, removals, kills and damage."""

import os
import random
import shutil
from pathlib import Path

import pytest

from quotemill.model.engines import EngineOptions
from quotemill.model.errors import QuotemillError, UsageError
from quotemill.model.stance.target import Target
from quotemill.pipeline import assignments
from quotemill.pipeline.dataset import inventory, passages, stance_models
from quotemill.pipeline.dataset.stance_models import prune_stance_model
from quotemill.pipeline.night import begin_night, wants_a_stance_model
from quotemill.pipeline.stance import plan_stance
from quotemill.transforms.archives.inputs import find_inputs
from quotemill.transforms.archives.options import ReadOptions
from quotemill.transforms.verdicts import verdicts_on

CPU = EngineOptions(device="cpu")


def article(number, thing="port", **others):
    states = ("open", "shut", "safe")
    text = (
        f"Ann Reed said the {thing} is {states[number % 3]}.\n\nRain fell {number} day.\n\n"
        f"Bo Lind added the {thing} is {states[number // 3 % 3]}."
    )
    return {"url": f"https://post.example/{number}", "text": text} | others


@pytest.fixture
def mill(mill, bundle, toys, monkeypatch):
    """Its second checkpoint finds only the first quotation of each article."""
    bundle("en")
    second = toys.taggers[Path(toys.second).name]
    tag_words = second.tag_words
    monkeypatch.setattr(second, "tag_words", lambda words: (found[:1] for found in tag_words(words)))
    mill.night([*map(article, range(4)), article(4, "school"), article(5, "road")])
    return mill


def stored(mill):
    """Through a plain glob, which must have no row twice, and none without its quotation."""
    quotes, rows = {row["quote_id"]: row for row in mill.glob()}, mill.glob("stances")
    assert len({(row["quote_id"], row["target"]) for row in rows}) == len(rows)
    starts = {key: (row["url"], row["content_spans"][0]["start"]) for key, row in quotes.items()}
    return {(row["target"], *starts[row["quote_id"]]): (row["stance"], row["confidence"]) for row in rows}


def afresh(mill):
    """What the live checkpoint and the stance model make of the articles' texts, with no dataset."""
    tagger, verdicts = mill.toys.taggers[mill.dataset.log.live["en"]], {}
    judge = mill.toys.judge(None, mill.dataset.log.stance_models.get("en"))
    for row in mill.glob("articles"):
        (found,) = tagger.tag([row["text"]])
        for name, also in mill.dataset.targets.items():
            given = verdicts_on(Target(name, tuple(also)), [(row["text"], found)], lambda: judge)
            verdicts |= {
                (name, row["url"], q.content[0][0]): each for q, each in zip(found, given, strict=True) if each
            }
    return verdicts


def test_a_target_is_remembered_and_each_night_judges_only_what_is_new(mill):
    first = mill.stance("the port", ["the school"])
    assert stored(mill) == afresh(mill) != {}
    assert (first.quotations_judged, first.verdicts_reused) == (9, 1)  # One passage comes twice.
    assert mill.night([article(7)]).quotations_judged == 2
    assert stored(mill) == afresh(mill)
    assert mill.stance("the port").quotations_judged == 0
    assert mill.dataset.targets == {"the port": ["the school"]}
    assert begin_night(find_inputs([str(mill.news)]), mill.dataset, ReadOptions(), None).record.finished_at

    mill.stance("the port", ["the road", "the school"])
    assert stored(mill) == afresh(mill)
    assert mill.stance("the port", ["the school", "the road"]).quotations_judged == 0
    mill.stance("the road")
    mill.dataset.drop_target("the port")
    assert {key[0] for key in stored(mill)} <= {"the road"}
    assert (len(list(mill.path.glob("stances/*/*"))), mill.faults(), mill.status()["alarms"]) == (2, {}, [])
    with pytest.raises(UsageError, match="no target 'port', only 'the road'"):
        mill.dataset.drop_target("port")


def test_a_target_that_no_article_names_needs_no_model_and_no_quotations(mill, monkeypatch):
    monkeypatch.setattr(passages, "read_stamped", None)
    assert mill.stance("the airport").status == "done"
    assert not (mill.path / "stance-models").exists()
    night = begin_night(find_inputs([str(mill.news)]), mill.dataset, ReadOptions(), None)
    assert (bool(night.record.finished_at), wants_a_stance_model(night)) == (True, False)


def test_a_language_without_a_model_is_reported_until_there_is_one(mill, bundle, tmp_path):
    shutil.rmtree(tmp_path / "bundled")
    assert mill.stance("the port").unjudged == {"the port": {"en": 4}}
    assert (stored(mill), mill.status()["targets"][0]["unjudged"], mill.status()["alarms"]) == ({}, {"en": 4}, [])
    night = begin_night(find_inputs([str(mill.news)]), mill.dataset, ReadOptions(), None)
    assert not wants_a_stance_model(night)
    bundle("en")
    assert wants_a_stance_model(night)
    assert mill.stance().unjudged == {}
    assert stored(mill) == afresh(mill) != {}


def test_a_model_that_cannot_be_had_leaves_no_target_behind(mill):
    with pytest.raises(QuotemillError, match="nowhere"):
        mill.stance("the port", model="./nowhere")
    assert mill.dataset.targets == {}


def test_a_killed_run_keeps_the_ranges_that_it_finished(mill, monkeypatch):
    monkeypatch.setattr(assignments, "LEAST_CHARACTERS_TO_JUDGE", 1)
    dataset = mill.dataset
    job = plan_stance(dataset, Target("the port"), CPU, 4)
    assert mill.killed(2, lambda: mill.run(job))
    assert (stored(mill), mill.status()["alarms"]) == ({}, ["the stances on 'the port' are unfinished"])
    assert mill.night().quotations_judged == 4
    assert stored(mill) == afresh(mill)
    assert list(mill.path.glob("staging/**/*.piece")) == []


def test_a_promotion_drops_rows_before_their_quotations_and_reuses_verdicts(mill):
    mill.stance("the port")
    before = stored(mill)
    mill.backfill(mill.toys.second)
    assert stored(mill) == before
    mill.store.watchers.append(lambda name: name.startswith(("quotes", "stances", "runs")) and stored(mill))
    record = mill.promote(mill.toys.second)
    assert stored(mill) == afresh(mill) != before
    assert (record.verdicts_reused, record.quotations_judged) == (len(stored(mill)), 4 - len(stored(mill)))
    mill.promote(mill.toys.first)
    assert stored(mill) == before


@pytest.mark.parametrize("rival", ["promote", "remove", "drop", "rename"])
def test_a_writer_that_is_overtaken_leaves_nothing_stale(mill, rival):
    rivals = {
        "promote": lambda: mill.promote(mill.toys.second),
        "remove": lambda: mill.remove("url LIKE '%/1'"),
        "drop": lambda: mill.dataset.drop_target("the port"),
        "rename": lambda: mill.stance("the port", ["the road"]),
    }
    mill.before("stances/", rivals[rival])
    record = mill.stance("the port")
    assert (record.status == "done") == (rival in ("remove", "drop"))
    assert rival == "rename" or stored(mill).keys() <= afresh(mill).keys()
    mill.night()
    assert stored(mill) == afresh(mill)


def test_a_takedown_reaches_stances_and_their_pieces(mill, monkeypatch):
    mill.stance("the port")
    monkeypatch.setattr(assignments, "LEAST_CHARACTERS_TO_JUDGE", 1)
    job = plan_stance(mill.dataset, Target("the port", ("the road",)), CPU, 4)
    mill.killed(4, lambda: mill.run(job))
    gone = mill.glob("stances")[0]["article_id"]
    mill.remove(f"article_id = '{gone}'")
    assert mill.holders(gone) == []


def test_an_upgrade_changes_nothing_until_it_is_asked_to(mill, monkeypatch, tmp_path):
    mill.stance("the port")
    before = stored(mill)
    shutil.rmtree(tmp_path / "bundled")
    monkeypatch.setattr(inventory, "STANCE_VERSION", 99)
    assert (mill.night([article(7)]).quotations_judged, mill.stance("the port").quotations_judged) == (2, 0)
    assert before.items() <= stored(mill).items()
    assert mill.status()["targets"][0]["articles_stale"] == 6
    refreshed = mill.stance(refresh=True)
    assert (refreshed.quotations_judged, refreshed.verdicts_reused) == (7, 1)
    assert mill.status()["targets"][0]["articles_stale"] == 0


def test_a_dataset_moves_to_another_model_and_back_and_prunes_it(mill, stance_model, tmp_path):
    other = shutil.copytree(stance_model.folder, tmp_path / "other")
    (other / "config.json").write_text((other / "config.json").read_text() + " ")
    mill.stance("the port")
    mill.stance("the road")
    before = stored(mill)
    mill.stance(model=str(other))
    (second,) = {row["model"] for row in mill.glob("stances")}
    assert stored(mill) == afresh(mill) != before
    with pytest.raises(UsageError, match="is live"):
        prune_stance_model(mill.dataset, second)
    with pytest.raises(UsageError, match="holds no stance model"):
        prune_stance_model(mill.dataset, "../quotes")
    (first,) = (each["id"] for each in mill.status()["stance_models"] if not each["live_for"])
    mill.stance(model=first)
    assert stored(mill) == before
    assert prune_stance_model(mill.dataset, second) > 0
    assert (mill.status()["stance_models"], mill.faults()) == ([{"id": first, "live_for": "en"}], {})


@pytest.mark.parametrize("harm", ["flip", "cut", "delete", "copy", "model", "commits", "quotes"])
def test_damage_is_found_and_repaired(mill, harm):
    mill.stance("the port", ["the school"])
    before, (file,) = stored(mill), mill.path.glob("stances/*/*")
    data = file.read_bytes()
    if harm in ("flip", "cut"):
        file.write_bytes(data[:-9] if harm == "cut" else data[:40] + bytes([data[40] ^ 1]) + data[41:])
    elif harm == "copy":
        file.with_stem(file.stem[:-4] + "0000").write_bytes(data)
    elif harm == "model":
        next(mill.path.glob("stance-models/*/weights.*")).write_bytes(b"lost")
    elif harm == "commits":
        for commit in sorted(mill.path.glob("commits/*"))[-2:]:
            commit.unlink()
    else:
        (file if harm == "delete" else next(mill.path.glob("quotes/*/*"))).unlink()
    assert len(mill.faults()) == 1
    mill.repair()
    assert (stored(mill), mill.faults(), mill.dataset.targets) == (before, {}, {"the port": ["the school"]})
    assert stance_models.damaged_stance_models(mill.dataset) == {}


@pytest.mark.parametrize("seed", range(int(os.environ.get("QUOTEMILL_HISTORIES", "1"))))
def test_any_history_leaves_the_stances_of_the_live_quotations(mill, seed, monkeypatch):
    monkeypatch.setattr(assignments, "LEAST_CHARACTERS_TO_JUDGE", 1)
    chance = random.Random(seed)
    mill.stance("the port")
    for step in range(8):
        number, things = chance.randrange(9), chance.sample(["the port", "the road", "the school"], 2)
        record = article(number, chance.choice(["port", "road"]), outlet=chance.choice(["Post", "Herald"]))
        record["url"] += record["text"].split()[4]  # So that an address has one text, and a new outlet corrects it.
        checkpoint, workers = chance.choice([mill.toys.first, mill.toys.second]), chance.choice([1, 4])
        work, *arguments = chance.choice(
            [
                *[(mill.night, [record], f"night-{step}.jsonl", workers)] * 2,
                (mill.stance, things[0], things[1 : chance.randint(1, 2)], workers),
                (mill.promote, checkpoint),
                (mill.remove, f"url LIKE '%/{number}%'"),
                (lambda name: name in mill.dataset.targets and mill.dataset.drop_target(name), things[0]),
            ]
        )
        if mill.killed(chance.randrange(30), lambda work=work, arguments=arguments: work(*arguments)):
            stored(mill)
            work(*arguments)
            mill.night()
        assert stored(mill) == afresh(mill)
    assert mill.faults() == {}
