import filecmp
import shutil
import string
from dataclasses import replace

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from quotemill.model.checkpoint import BUNDLED, Checkpoint, CheckpointAdapter, bundled_checkpoints, find_checkpoint
from quotemill.model.config import ModelConfig
from quotemill.model.engines import EngineOptions
from quotemill.model.errors import QuotemillError
from quotemill.model.evaluation import report
from quotemill.model.network import adapted
from quotemill.model.tagger import Tagger
from quotemill.model.training.corpora import read_corpora
from quotemill.model.training.plan import TrainingPlan
from quotemill.model.training.recipe import Recipe, SpeakersConfig, TrainingConfig
from quotemill.model.training.speakers.corpora import read_speaker_corpora
from quotemill.model.training.train import train
from tests.stance_model.tiny import tiny_base


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """With a tokenizer that is put together as DeBERTa-v3's is."""
    folder = tiny_base(tmp_path_factory.mktemp("base"))
    words = ["said", "added", "warned", "the", "is", "Ann", "Reed", "Bo", "Lind", "Cy", "Moss", "mayor"]
    pieces = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "▁", *'",.TR', *string.ascii_lowercase, *(f"▁{w}" for w in words)]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.normalizer = normalizers.Sequence([normalizers.Strip(), normalizers.Replace("\n", " ")])
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


@pytest.fixture(scope="module")
def plan(tmp_path_factory, base, toy_articles, write_jsonl):
    folder = tmp_path_factory.mktemp("toy")
    train, dev = (read_corpora([write_jsonl(folder / f"{n}.jsonl", toy_articles(n, n))]) for n in (32, 8))
    training = TrainingConfig(
        rank=4, epochs=6, batch_tokens=128, encoder_rate=1e-2, head_rate=1e-2, restyled=0.0, settled_layers=1
    )
    model = ModelConfig(encoder=str(base), cell_size=16, window=64)
    return TrainingPlan(recipe=Recipe(model, training), train=train, dev=dev)


@pytest.fixture(scope="module")
def trained(plan, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "whole"
    return folder, train(plan, folder)


@pytest.fixture
def adapter(trained, tmp_path):
    left_out = shutil.ignore_patterns("weights.safetensors", "tokenizer.json")
    return shutil.copytree(trained[0], tmp_path / "adapter", ignore=left_out)


def test_the_encoder_gives_what_transformers_gives_beyond_the_near_distances(base):
    from transformers import AutoModel

    network, _ = adapted.learner(base, ModelConfig(window=320), 2)
    ids = torch.randint(1, 40, (2, 320), generator=torch.Generator().manual_seed(0))
    wanted = AutoModel.from_pretrained(base).eval()(ids).last_hidden_state
    torch.testing.assert_close(network.layer_states(ids * 16)[-1], wanted, atol=2e-4, rtol=0)


def test_a_word_with_no_space_before_it_gets_none(base):
    _, tokenizer = adapted.learner(base, ModelConfig(), 2)
    assert [tokenizer.encode(word, add_special_tokens=False).tokens for word in (" said", ",")] == [["▁said"], [","]]


def test_an_adapter_learns_and_runs_on_both_engines(plan, trained):
    folder, scores = trained
    assert report.figures(scores.spans)["triplet"]["f1"] > 80
    taggers = [Tagger.load(folder, EngineOptions(engine=engine)) for engine in ("openvino", "torch")]
    quick, exact = (np.exp(next(tagger.read([tagger.segment(plan.dev[0].text)])).table) for tagger in taggers)
    assert np.abs(quick - exact).mean() < 0.01


def test_without_its_weights_it_is_made_whole_once_and_is_the_same_checkpoint(trained, adapter, monkeypatch):
    whole = find_checkpoint(adapter)
    assert whole.id == Checkpoint(trained[0]).id
    assert filecmp.cmp(whole.folder / "README.md", adapter / "README.md")
    monkeypatch.setattr("joblib.externals.loky.ProcessPoolExecutor", None)
    assert find_checkpoint(adapter).folder == whole.folder


def test_learning_links_anew_keeps_the_adapter(plan, trained, tmp_path):
    recipe = replace(plan.recipe, training=TrainingConfig(freeze_network=True))
    train(replace(plan, recipe=recipe, start=Checkpoint(trained[0])), tmp_path / "linked")
    assert filecmp.cmp(tmp_path / "linked/adapter.safetensors", trained[0] / "adapter.safetensors", shallow=False)


def test_an_adapter_gets_speakers_of_its_own_and_is_still_made_whole(
    plan, trained, toy_speakers, write_jsonl, tmp_path
):
    taught, dev = (
        read_speaker_corpora([write_jsonl(tmp_path / f"{n}.jsonl", toy_speakers(n, n))], {}) for n in (40, 12)
    )
    recipe = replace(plan.recipe, speakers=SpeakersConfig(size=32, batch_words=60, epochs=5))
    named = TrainingPlan(
        recipe=recipe, train=[], dev=[], start=Checkpoint(trained[0]), speakers_train=taught, speakers_dev=dev
    )
    train(named, tmp_path / "named")
    wanted = Checkpoint(tmp_path / "named").id
    for name in ("weights.safetensors", "tokenizer.json"):
        (tmp_path / "named" / name).unlink()
    adapted.build(CheckpointAdapter(tmp_path / "named"), tmp_path / "whole")
    tagger = Tagger.load(tmp_path / "whole")
    assert (tagger.checkpoint.id, tagger.lender) == (wanted, None)
    assert [each.speaker.name for each in next(tagger.tag(["Cy Moss said the road is shut."]))] == ["Cy Moss"]


def test_a_base_that_has_changed_is_refused(adapter, base, tmp_path):
    settings, other = adapter / "adapter.json", shutil.copytree(base, tmp_path / "other")
    settings.write_text(settings.read_text().replace(str(base.resolve()), str(other)))
    (other / "tokenizer.json").write_text("{}")
    with pytest.raises(QuotemillError, match=r"tokenizer\.json is not the file that the adapter was trained on"):
        adapted.build(CheckpointAdapter(adapter), tmp_path / "whole")


@pytest.mark.parametrize("name", ["adapter.safetensors", "linker.safetensors"])
def test_a_missing_file_is_named_before_anything_is_fetched(adapter, name):
    (adapter / name).unlink()
    with pytest.raises(QuotemillError, match=f"it lacks {name}"):
        find_checkpoint(adapter)


def test_an_adapter_cannot_start_from_a_checkpoint(plan, trained, tmp_path):
    with pytest.raises(QuotemillError, match="rank does not go with --start-from"):
        train(replace(plan, start=Checkpoint(trained[0])), tmp_path / "again")


def test_the_large_checkpoint_is_pinned_and_is_no_languages_default():
    base = CheckpointAdapter(BUNDLED / "en-large").base
    assert (len(base.revision), len(base.sha256)) == (40, 3)
    assert list(bundled_checkpoints()) == ["en", "zh"]
