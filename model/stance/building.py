"""Join an adapter and its base into a whole model."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import safetensors.torch
from tokenizers import Tokenizer

from quotemill.model.adapter import BASE_CONFIG, DIFFERENCE
from quotemill.model.engines.torch_engine import TorchEngine
from quotemill.model.errors import QuotemillError
from quotemill.model.folder import CARD, CONFIG, KNOWN, TOKENIZER, WEIGHTS, write_json
from quotemill.model.network.deberta import Deberta, DebertaConfig, load_public, set_loud_apart
from quotemill.model.network.eight_bits import Embedding8, round_layers, unrounded
from quotemill.model.network.graph import save_graph, save_weights
from quotemill.model.network.low_rank import merge, ranges_in
from quotemill.model.stance import known_answer
from quotemill.model.stance.labels import AGAINST, FOR, NEUTRAL, STANCES, UNRELATED
from quotemill.model.stance.models import FORMAT, StanceAdapter, StanceModel
from quotemill.model.stance.prompts import WINDOW, Prompter

_NEAREST = {FOR: "entailment", AGAINST: "contradiction", NEUTRAL: "neutral", UNRELATED: "neutral"}


def load_base(folder: Path) -> Deberta:
    """With one output for each stance. Each starts as the nearest that the base has, or else as "not entailed"."""
    outputs = json.loads((folder / BASE_CONFIG).read_bytes()).get("label2id", {})
    rows = [outputs.get(_NEAREST[stance], outputs.get("not_entailment")) for stance in STANCES]
    if None in rows:
        raise QuotemillError(f"{folder} is not an entailment model: {BASE_CONFIG} does not name its outputs so")
    return load_public(folder, WINDOW, outputs=rows)


def build(adapter: StanceAdapter, folder: Path) -> None:
    base, difference = adapter.base.fetch(), adapter.read(DIFFERENCE, safetensors.torch.load_file)
    network = load_base(base)
    merge(network, difference)
    network, ranges = set_loud_apart(network, ranges_in(difference))
    folder.mkdir(parents=True)
    shutil.copyfile(base / TOKENIZER, folder / TOKENIZER)
    if (adapter.folder / CARD).is_file():
        shutil.copyfile(adapter.folder / CARD, folder / CARD)
    settings = {"stance_format": FORMAT, "language": adapter.language, "least": adapter.least}
    write_json(folder / CONFIG, settings | {"adapter": adapter.id, "network": asdict(network.config)})

    windows = known_answer.windows(Prompter(Tokenizer.from_file(str(base / TOKENIZER))), adapter.language)
    write_json(folder / KNOWN, known_answer.of(windows, TorchEngine(network)), compact=True)

    round_layers(network, ranges)
    network.set_submodule("embedding", Embedding8(network.embedding))
    save_weights(network.state_dict(), folder / WEIGHTS)
    save_graph(network, windows[0], WINDOW, folder, [WEIGHTS])


def load_whole(model: StanceModel) -> Deberta:
    config = DebertaConfig(**model.read_json(CONFIG)["network"])
    return Deberta.with_weights(config, unrounded(model.read(WEIGHTS, safetensors.torch.load_file)))
