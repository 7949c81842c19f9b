"""The network, its adapters, and the verdicts, on a tiny base."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from quotemill.model.engines import EngineOptions
from quotemill.model.engines.openvino_engine import OpenVinoEngine
from quotemill.model.errors import QuotemillError
from quotemill.model.evaluation.stances import score_stances
from quotemill.model.network.deberta import load_public, set_loud_apart
from quotemill.model.stance.judge import Judge, verdict_of, weighed_together
from quotemill.model.stance.models import StanceAdapter, StanceModel, find_stance_model
from quotemill.model.stance.passages import Passage
from quotemill.model.stance.target import Target
from quotemill.model.training.stance.config import StanceConfig
from quotemill.model.training.stance.corpora import examples_of, read_stance_corpus
from quotemill.model.training.stance.train import train_stance
from tests.stance_model.tiny import toy_examples

FERRY = Target("the ferry")
PASSAGES = [each.passage for each in toy_examples()[:4]]


@pytest.fixture(scope="module")
def judge(stance_model):
    return Judge(stance_model, EngineOptions(device="cpu"))


@pytest.fixture
def adapter(stance_model, tmp_path):
    return shutil.copytree(stance_model.folder.parent / "adapter", tmp_path / "adapter")


def test_the_network_gives_what_transformers_gives(stance_model):
    from transformers import AutoModelForSequenceClassification

    base = stance_model.folder.parent / "base"
    ours = load_public(base, 128, outputs=[0, 1])
    apart, _ = set_loud_apart(ours, {f"layers.{at}.narrow": torch.rand(64) for at in range(2)})
    theirs = AutoModelForSequenceClassification.from_pretrained(base).eval()
    for length in (3, 40, 128):
        codes = torch.randint(1, ours.config.vocab_size, (3, length), generator=torch.Generator().manual_seed(length))
        codes[1, length // 2 :] = -1
        wanted = theirs(codes.clamp(min=0), attention_mask=(codes >= 0).long()).logits
        for network in (ours, apart):
            torch.testing.assert_close(network(codes, codes)[:, 0], wanted, atol=1e-4, rtol=0)


@pytest.mark.parametrize("engine", ["openvino", "torch"])
def test_each_engine_gives_what_was_learned(stance_model, engine):
    judge = Judge(stance_model, EngineOptions(device="cpu", engine=engine))
    verdicts = judge.judge(FERRY, [(each,) for each in PASSAGES])
    assert [verdict and verdict.stance for verdict in verdicts] == ["for", "against", "neutral", None]


def test_chances_do_not_depend_on_the_rest_of_the_batch(judge):
    long = Passage(title="t " * 99, before="b " * 99, cue="c " * 99, content="[SEP] word " * 500)
    mixed = [*PASSAGES, long, replace(long, content="Rain")] * 3
    alone = [judge.chances([(FERRY, each)])[0] for each in mixed]
    np.testing.assert_array_equal(judge.chances([(FERRY, each) for each in mixed]), alone)
    assert judge.judge(FERRY, []) == []


@pytest.mark.parametrize(
    ("chances", "verdict"),
    [
        ([0.7, 0.1, 0.1, 0.1], ("for", 0.7)),
        ([0.0, 0.6, 0.0, 0.4], ("against", 0.6)),
        ([0.55, 0.05, 0.3, 0.1], ("neutral", 0.4)),
        ([0.45, 0.45, 0.0, 0.1], ("neutral", 0.1)),
        ([0.1, 0.1, 0.2, 0.6], None),
    ],
)
def test_an_unsure_side_is_neutral(chances, verdict):
    assert verdict_of(np.array(chances), 0.6) == verdict


def test_a_speakers_other_quotations_settle_a_doubtful_side_and_leave_the_rest():
    sure_for, doubtful_for, fact = [0.9, 0.02, 0.06, 0.02], [0.5, 0.05, 0.4, 0.05], [0.1, 0.02, 0.8, 0.08]
    sure_against, doubtful_against = [0.01, 0.96, 0.02, 0.01], [0.1, 0.62, 0.23, 0.05]

    def last(*voice):
        return verdict_of(weighed_together(np.array(voice))[-1], 0.6).stance

    assert (last(doubtful_for), last(sure_for, sure_for, doubtful_for)) == ("neutral", "for")
    assert (last(doubtful_against), last(sure_for, sure_for, doubtful_against)) == ("against", "neutral")
    assert last(sure_for, sure_for, sure_against) == "against"
    assert last(*[sure_for] * 50, fact) == "neutral"


def test_weighing_favours_no_side_and_no_order():
    chance = np.random.default_rng(0)
    for size in (1, 2, 3, 40):
        alone, order, turned = chance.dirichlet([0.3] * 4, size), chance.permutation(size), [1, 0, 2, 3]
        weighed = weighed_together(alone)
        np.testing.assert_allclose(weighed_together(alone[order][:, turned]), weighed[order][:, turned])
        np.testing.assert_allclose(weighed.sum(1), 1)
        np.testing.assert_allclose(weighed_together(alone[:1]), alone[:1])


def test_an_engine_that_answers_wrongly_judges_nothing(stance_model, monkeypatch):
    tables = OpenVinoEngine.tables
    monkeypatch.setattr(OpenVinoEngine, "tables", lambda *given: [-each for each in tables(*given)])
    with pytest.raises(QuotemillError, match="does not give the answer"):
        Judge(stance_model, EngineOptions(device="cpu"))


def test_a_changed_base_is_refused_and_leaves_nothing_in_the_cache(adapter, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    settings = json.loads((adapter / "adapter.json").read_text())
    settings["base"]["sha256"]["model.safetensors"] = "0" * 64
    (adapter / "adapter.json").write_text(json.dumps(settings))
    with pytest.raises(QuotemillError, match=r"model\.safetensors is not the file"):
        find_stance_model(adapter)
    assert not list((tmp_path / "cache" / "quotemill" / "stance").iterdir())


def test_a_folder_of_another_kind_is_named(adapter, tagger, tmp_path):
    (adapter / "adapter.json").write_text('{"format": 1}')
    for reference, cause in [
        (adapter, r"adapter\.json cannot be read"),
        (tagger.checkpoint.folder, "is not a stance model"),
        (tmp_path / "absent", "absent is not a folder"),
    ]:
        with pytest.raises(QuotemillError, match=cause):
            find_stance_model(reference)
    with pytest.raises(QuotemillError, match="lacks"):
        StanceModel(tmp_path)


def test_an_adapter_goes_on_learning_and_resumes_to_the_same_weights(adapter, tmp_path, monkeypatch):
    examples = [replace(each, stance=each.stance.replace("neutral", "for")) for each in toy_examples()]
    given = {"start": adapter, "dev": examples, "config": StanceConfig(epochs=40, rate=3e-2), "device": "cpu"}
    assert train_stance(examples, tmp_path / "whole", **given)["stance_f1"] == 100

    def stop(task, done, total):
        if done == 5:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("quotemill.model.training.stance.fit.SAVE_SECONDS", 0)
        train_stance(examples, tmp_path / "broken", progress=stop, **given)
    steps = []
    train_stance(examples, tmp_path / "broken", progress=lambda task, done, total: steps.append(done), **given)
    assert steps[0] == 5
    assert StanceAdapter(tmp_path / "broken").id == StanceAdapter(tmp_path / "whole").id


def test_labels_find_their_quotations(tagger, tmp_path, write_jsonl):
    text = "“The dam is a folly,” Ida Tarn said. Bo Li said that it would open in May."
    targets = [{"target": "the dam", "against": [[1, 19]], "neutral": [[53, 73]], "for": [[22, 30]]}]
    path = write_jsonl(tmp_path / "a.jsonl", [{"id": "a", "targets": targets}])
    (article,) = read_stance_corpus(path, {"a": text}, {"a": "A row"})
    examples = examples_of(article, next(tagger.tag([text])))
    assert [(each.stance, each.passage.title, each.passage.content) for each in examples] == [
        ("against", "A row", "“The dam is a folly,”"),
        ("neutral", "A row", "that it would open in May"),
    ]
    with pytest.raises(QuotemillError, match=r"a\.jsonl, line 1: the for span"):
        read_stance_corpus(path, {"a": "Short."}, {})


def test_scores_count_unrelated_as_no_side():
    labels = ["for", "for", "against", "against", "neutral", "unrelated"]
    answers = ["for", "against", "against", "neutral", "unrelated", "for"]
    assert score_stances(labels, answers) == {
        "stance_f1": 50.0,
        "stance_precision": 50.0,
        "stance_flipped": 25.0,
        "stance_recall": 50.0,
    }
