"""Join an adapter and its base into a whole model."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import safetensors.torch
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from quotemill.model.engines.torch_engine import TorchEngine
from quotemill.model.errors import QuotemillError
from quotemill.model.folder import CARD, CONFIG, KNOWN, TOKENIZER, WEIGHTS, write_json
from quotemill.model.network.deberta import Deberta, DebertaConfig, converted, set_loud_apart
from quotemill.model.network.eight_bits import Embedding8, round_layers, unrounded
from quotemill.model.network.graph import save_graph, save_weights
from quotemill.model.stance import known_answer
from quotemill.model.stance.adapter import BASE_CONFIG, BASE_WEIGHTS, DIFFERENCE, Adapter
from quotemill.model.stance.labels import AGAINST, FOR, NEUTRAL, STANCES, UNRELATED
from quotemill.model.stance.models import FORMAT, StanceModel
from quotemill.model.stance.prompts import WINDOW, Prompter

_NEAREST = {FOR: "entailment", AGAINST: "contradiction", NEUTRAL: "neutral", UNRELATED: "neutral"}


def load_base(folder: Path) -> Deberta:
    """With one output for each stance. Each starts as the nearest that the base has, or else as "not entailed"."""
    settings = json.loads((folder / BASE_CONFIG).read_bytes())
    stored = safetensors.torch.load_file(folder / BASE_WEIGHTS)
    try:
        outputs = settings["label2id"]
        rows = [outputs[_NEAREST[stance] if _NEAREST[stance] in outputs else "not_entailment"] for stance in STANCES]
        for name in ("classifier.weight", "classifier.bias"):
            stored[name] = stored[name][rows]
        return converted(settings, stored, WINDOW)
    except (KeyError, ValueError) as error:
        raise QuotemillError(f"{folder} is not a DeBERTa-v3 entailment model: {error}") from error


@torch.no_grad()
def merge(network: Deberta, difference: dict[str, Tensor]) -> None:
    """Add each layer's low-rank product to its weights, and put the adapter's classifier in."""
    for name, layer in network.named_modules():
        if isinstance(layer, nn.Linear) and f"{name}.up" in difference:
            layer.weight += difference[f"{name}.up"].float() @ difference[f"{name}.down"].float()
    network.classifier.load_state_dict({name: difference[f"classifier.{name}"] for name in ("weight", "bias")})


def build(adapter: Adapter, folder: Path) -> None:
    base, difference = adapter.base.fetch(), adapter.read(DIFFERENCE, safetensors.torch.load_file)
    network = load_base(base)
    merge(network, difference)
    ranges = {name.removesuffix(".range"): each.float() for name, each in difference.items() if name.endswith(".range")}
    network, ranges = set_loud_apart(network, ranges)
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
    save_graph(network, windows[0], WINDOW - 1, folder, [WEIGHTS])  # Traced at its limit, the length is fixed.


def load_whole(model: StanceModel) -> Deberta:
    config = DebertaConfig(**model.read_json(CONFIG)["network"])
    return Deberta.with_weights(config, unrounded(model.read(WEIGHTS, safetensors.torch.load_file)))
