import filecmp
import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from quotemill.model.config import ModelConfig
from quotemill.model.engines import EngineOptions
from quotemill.model.errors import QuotemillError
from quotemill.model.evaluation import report
from quotemill.model.network.cofenet import CofeNet
from quotemill.model.network.encoders import pretrained_encoder
from quotemill.model.tagger import Tagger
from quotemill.model.text.subwords import Vocabulary
from quotemill.model.text.windows import cut_windows, pad
from quotemill.model.training.corpora import read_corpora
from quotemill.model.training.examples import Example, label_words, make_batches
from quotemill.model.training.plan import TrainingPlan
from quotemill.model.training.pruning import prune
from quotemill.model.training.recipe import Recipe, TrainingConfig, read_recipe
from quotemill.model.training.train import train
from quotemill.model.training.transitions import start_transitions
from quotemill.model.training.vocabulary import trim_vocabulary


@pytest.fixture(scope="module")
def plan(tmp_path_factory, toy_articles, toy_encoder, write_jsonl):
    folder = tmp_path_factory.mktemp("toy")
    train, dev = (read_corpora([write_jsonl(folder / f"{n}.jsonl", toy_articles(n, n))]) for n in (24, 8))
    model = ModelConfig(encoder=str(toy_encoder), tokenizer=str(toy_encoder), encoder_size=32, cell_size=16, window=64)
    training = TrainingConfig(epochs=5, batch_tokens=64, encoder_rate=5e-3, head_rate=1e-2, restyled=0.0)
    return TrainingPlan(recipe=Recipe(model, training), train=train, dev=dev)


def with_model(plan, **changes):
    return replace(plan, recipe=replace(plan.recipe, model=replace(plan.recipe.model, **changes)))


@pytest.mark.parametrize(
    "changes",
    [
        {"encoder": "cnn", "head": "crf"},
        {"encoder": "gru", "k": 2, "m": 1, "n": 2},
        {"encoder": "lstm", "without": ("gate", "former_words")},
        {"encoder": "bilstm", "head": "softmax"},
    ],
    ids=lambda changes: changes["encoder"],
)
def test_each_of_the_papers_family_learns_and_runs_on_both_engines(plan, tmp_path, changes):
    scores = train(with_model(plan, **changes), tmp_path / "new")
    assert report.figures(scores.spans)["triplet"]["f1"] > 80
    taggers = [Tagger.load(tmp_path / "new", EngineOptions(engine=engine)) for engine in ("openvino", "torch")]
    texts = [plan.dev[0].text, "Bo Lind said the port is shut.", plan.dev[1].text * 3]
    quick, exact = (np.exp(next(tagger.read(map(tagger.segment, texts))).table) for tagger in taggers)
    assert np.abs(quick - exact).mean() < 0.01 * exact.max()


def test_a_resumed_run_ends_like_an_unbroken_one(plan, tmp_path, monkeypatch):
    def stop(task, done, total):
        if task.startswith("Epoch 2") and done == 5:
            raise KeyboardInterrupt

    plan = replace(plan, recipe=replace(plan.recipe, training=replace(plan.recipe.training, settled_layers=1)))
    train(plan, tmp_path / "unbroken")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("quotemill.model.training.loop.SAVE_SECONDS", 0)
        train(plan, tmp_path / "resumed", progress=stop)
    with pytest.raises(QuotemillError, match="another recipe or other data"):
        train(replace(plan, train=plan.train[1:]), tmp_path / "resumed")
    steps = []
    train(plan, tmp_path / "resumed", progress=lambda task, done, total: steps.append((task, done)))

    assert steps[0] == ("Epoch 2 of 5", 5)
    weights = [(tmp_path / name / "weights.safetensors").read_bytes() for name in ("unbroken", "resumed")]
    assert weights[0] == weights[1]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["resumed", "unbroken"]
    assert b"site-packages" not in (tmp_path / "resumed" / "graph.onnx").read_bytes()
    assert json.loads((tmp_path / "resumed" / "config.json").read_text())["format"] == 2


def test_a_frozen_network_gets_only_a_new_linker_and_confidence(plan, tagger, tmp_path):
    plan = replace(plan, recipe=Recipe(tagger.checkpoint.config, TrainingConfig(freeze_network=True)))
    with pytest.raises(QuotemillError, match="needs --start-from"):
        train(plan, tmp_path / "unstarted")
    start = tagger.checkpoint
    scores = train(replace(plan, start=start), tmp_path / "new")
    changed = {name for name in start.files if not filecmp.cmp(start.folder / name, tmp_path / "new" / name, False)}
    assert changed == {"linker.safetensors", "confidence.json"}
    assert scores.spans.tallies["usable"].f1 > 80


def test_a_folder_in_use_is_never_overwritten(plan, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(QuotemillError, match="exists already"):
        train(plan, tmp_path)


def test_pruning_shrinks_the_layers_and_keeps_their_states(plan, tagger):
    torch.manual_seed(0)
    encoder, tokenizer = pretrained_encoder(plan.recipe.model)
    network = CofeNet(encoder, plan.recipe.model).eval()
    words = [tagger.segment(article.text) for article in plan.train]
    examples = [Example(each, label_words(each, a.triplets)) for each, a in zip(words, plan.train, strict=True)]
    *batches, unseen = make_batches(examples, Vocabulary(tokenizer), 64, 128, 0)
    inputs = [torch.from_numpy(array) for array in pad([window for _, window in unseen])]
    before = network.word_states(*inputs)
    prune(network, batches, TrainingConfig(kept_heads=0.5, kept_feed_forward=0.75, relu=True))
    assert np.sum(encoder.describe()["layer_sizes"], 0).tolist() == [32, 192]
    assert (network.eval().word_states(*inputs) - before).abs().mean() < 0.01


def test_of_units_that_do_the_same_work_one_is_kept(plan, tagger):
    torch.manual_seed(0)
    encoder, tokenizer = pretrained_encoder(plan.recipe.model)
    network = CofeNet(encoder, plan.recipe.model).eval()
    with torch.no_grad():
        for layer in encoder.layers:  # Loud twins, which a ranking by size would keep in place of the quiet units.
            layer.intermediate.dense.weight[64:] = layer.intermediate.dense.weight[0].mul_(3)
            layer.output.dense.weight *= 10
    examples = [Example(words, np.zeros(len(words))) for words in (tagger.segment(each.text) for each in plan.train)]
    batches = make_batches(examples, Vocabulary(tokenizer), 64, 128, 0)
    twins = [layer.intermediate.dense.weight[0].clone() for layer in encoder.layers]
    prune(network, batches, TrainingConfig(kept_feed_forward=0.5))
    for layer, twin in zip(encoder.layers, twins, strict=True):
        assert 1 <= (layer.intermediate.dense.weight == twin).all(1).sum() <= 8


def test_keeping_speakers_needs_a_checkpoint_that_has_them(plan, tmp_path):
    with pytest.raises(QuotemillError, match="keep_speakers needs --start-from"):
        train(replace(plan, recipe=replace(read_recipe("slim"), model=plan.recipe.model)), tmp_path / "new")


def test_the_second_papers_crf_gives_rows_with_no_cue(plan, tmp_path):
    plan = with_model(plan, scheme="sbieo", head="crf", layers=1)
    training = replace(plan.recipe.training, transitions="prior")
    scores = train(replace(plan, recipe=replace(plan.recipe, training=training)), tmp_path / "new")
    assert report.figures(scores.spans)["triplet"]["f1"] > 80
    tagger = Tagger.load(tmp_path / "new")
    assert tagger.checkpoint.encoder["num_hidden_layers"] == 1
    assert next(tagger.tag(["Bo Lind said the port is shut."]))[0].roles == (((0, 7),), (), ((13, 29),))


def test_a_prior_is_the_share_of_each_label_after_each(plan, tagger):
    config = replace(plan.recipe.model, head="crf")
    network = CofeNet(pretrained_encoder(config)[0], config)
    start_transitions(network, "prior", [Example(tagger.segment("a b c d e"), np.array([0, 0, 0, 0, 5]))])
    assert network.head.transitions[0].exp().tolist() == pytest.approx(np.array([4, 1, 1, 1, 1, 2, 1]) / 11)


def test_a_trimmed_vocabulary_reads_its_texts_as_before(plan, tagger):
    network = CofeNet(pretrained_encoder(plan.recipe.model)[0], plan.recipe.model).eval()
    network.encoder.transformer.resize_token_embeddings(tagger.vocabulary.tokenizer.get_vocab_size(), None, False)
    words = tagger.segment("Harbourmasters said 中 is unspeakable.")

    def table(vocabulary):
        return network(*map(torch.from_numpy, pad(list(cut_windows(words, vocabulary, 64)))))

    before = table(tagger.vocabulary)
    trimmed = trim_vocabulary(network, tagger.vocabulary, [words])
    assert network.encoder.embedding.num_embeddings == trimmed.tokenizer.get_vocab_size() < 300
    assert torch.equal(table(trimmed), before)
    assert trimmed.tokenizer.encode("new").tokens == ["[CLS]", "n", "##e", "##w", "[SEP]"]
