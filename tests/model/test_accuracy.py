"""The bundled checkpoints on labelled data. The test set is left for publishing a checkpoint's figures."""

import pytest

from benchmarks.styles import STYLES, usable_f1
from quotemill.model.evaluation.metrics import score_all
from quotemill.model.tagger import Tagger
from quotemill.model.training.corpora import read_corpora


@pytest.fixture(scope="module")
def dev(data):
    return read_corpora([data / "gold" / "polnear-dev.jsonl"])


@pytest.fixture(scope="module")
def scores(tagger, dev):
    return score_all(dev, tagger.tag(article.text for article in dev))


def test_dev_scores_hold(scores):
    least = {"source_exact": 84, "cue_exact": 77, "content_exact": 73, "triplet": 64, "usable": 78}
    assert {name: scores.tallies[name].f1 for name in least if scores.tallies[name].f1 < least[name]} == {}
    assert scores.calibration_error <= 0.05


def test_world_news_scores_hold(tagger, data):
    articles = read_corpora([data / "gold" / "world-dev.jsonl"])
    assert score_all(articles, tagger.tag(article.text for article in articles)).tallies["usable"].f1 >= 90


def test_house_style_changes_little(tagger, dev):
    found = {name: usable_f1(tagger, dev[::3], restyle) for name, restyle in STYLES.items()}
    assert found == pytest.approx(dict.fromkeys(STYLES, next(iter(found.values()))), abs=2)


def test_chinese_dev_scores_hold(data):
    articles = read_corpora([data / "gold" / "zh-dev.jsonl"])
    tallies = score_all(articles, Tagger.load("zh").tag(article.text for article in articles)).tallies
    least = {"source_exact": 80, "content_exact": 70, "usable": 78}
    assert {name: tallies[name].f1 for name in least if tallies[name].f1 < least[name]} == {}
