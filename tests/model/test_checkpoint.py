import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from quotemill.model.checkpoint import BUNDLED, KNOWN, NAMES, RESOLVER, WEIGHTS, Checkpoint, find_checkpoint
from quotemill.model.engines import EngineOptions
from quotemill.model.engines.openvino_engine import OpenVinoEngine
from quotemill.model.errors import QuotemillError
from quotemill.model.stance.models import bundled_adapters
from quotemill.model.tagger import Tagger


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copytree(BUNDLED / "en", tmp_path / "copy"))


@pytest.mark.parametrize("name", [name for name in find_checkpoint().files if name not in (WEIGHTS, NAMES)])
def test_a_damaged_checkpoint_file_is_named(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:50])
    with pytest.raises(QuotemillError, match=name):
        Tagger.load(copy)


def test_an_unknown_checkpoint_lists_the_bundled_ones():
    with pytest.raises(QuotemillError, match=r"nowhere is not a folder or a bundled checkpoint \(en"):
        find_checkpoint("nowhere")


def test_bundled_checkpoints_fit_the_size_limit():
    files = [path for folder in (BUNDLED, *bundled_adapters().values()) for path in folder.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 75e6


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("fault", [np.zeros_like, lambda output: output * np.nan, lambda output: output[::-1]])
def test_an_engine_that_computes_wrongly_is_refused(monkeypatch, language, fault):
    tables = OpenVinoEngine.tables
    monkeypatch.setattr(OpenVinoEngine, "tables", lambda *given: [fault(each) for each in tables(*given)])
    with pytest.raises(QuotemillError, match="does not give the answer"):
        Tagger.load(language, EngineOptions(device="cpu"))


def test_a_format_1_checkpoint_borrows_the_bundled_resolver(copy, tagger):
    from quotemill.model.network.storage import load_network, save_network

    text = "Engineer Mary Holt inspected the dam. She said it was safe."
    network = load_network(Checkpoint(copy))
    network.names = None
    save_network(network, tagger.windows([tagger.segment(text)]), copy, kept=copy / WEIGHTS)
    config = json.loads((copy / "config.json").read_text())
    config = {"format": 1, "model": config["model"] | {"window": 160}, "encoder": config["encoder"]}
    (copy / "config.json").write_text(json.dumps(config))
    for name in (KNOWN, NAMES, RESOLVER):
        (copy / name).unlink()
    assert [quotation.speaker.name for quotation in next(Tagger.load(copy).tag([text]))] == ["Mary Holt"]
