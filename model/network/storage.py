"""Write a CofeNet into a checkpoint folder as 8-bit weights and a graph, and read it back into torch."""

import copy
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import safetensors.torch
from torch import Tensor, nn

from quotemill.model import checkpoint as files
from quotemill.model.checkpoint import Checkpoint
from quotemill.model.folder import write_json
from quotemill.model.network.cofenet import CofeNet
from quotemill.model.network.eight_bits import Embedding8, input_ranges, round_layers, unrounded
from quotemill.model.network.encoders import HuggingFaceEncoder, empty_encoder
from quotemill.model.network.graph import save_graph, save_weights
from quotemill.model.network.names import NameHead
from quotemill.model.text.windows import Window

_LEAST_INPUTS = 32
_LEAST_ROWS = 1024


def save_network(
    network: CofeNet,
    samples: Sequence[Window],
    folder: Path,
    *,
    ranges: dict[str, Tensor] | None = None,
    kept: Path | None = None,
) -> None:
    """Write the config, the weights and the graph. `samples` show the `ranges` of the layers' inputs, unless given.

    `kept` is the weights file that all but the name head came from. Those are not rounded a second time.
    """
    config = {"format": files.FORMAT, "model": asdict(network.config), "encoder": network.encoder.describe()}
    write_json(folder / files.CONFIG, config | {"names": network.names and asdict(network.names.config)})
    network = copy.deepcopy(network).cpu().eval()
    if isinstance(network.encoder, HuggingFaceEncoder):
        network.encoder.transformer.set_attn_implementation("eager")
    round_network(network, ranges or ranges_of(network, samples))
    if kept:
        network.load_state_dict(network.state_dict() | safetensors.torch.load_file(kept))
    parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for name, tensor in network.state_dict().items():
        parts[files.NAMES if name.startswith("names.") else files.WEIGHTS][name] = tensor
    for file, tensors in parts.items():
        save_weights(tensors, folder / file)
    save_graph(network, samples[0], network.config.window, folder, list(parts))


def ranges_of(network: CofeNet, samples: Sequence[Window]) -> dict[str, Tensor]:
    """How large the inputs get of each layer that is stored in 8 bits."""
    return input_ranges(network, samples, _reads_the_encoder)


def round_network(network: CofeNet, ranges: dict[str, Tensor]) -> None:
    round_layers(network, ranges)
    for name, module in list(network.named_modules()):
        if module is network.encoder.embedding and module.num_embeddings >= _LEAST_ROWS:
            network.set_submodule(name, Embedding8(module))


def _reads_the_encoder(name: str, layer: nn.Linear) -> bool:
    is_large = layer.in_features >= _LEAST_INPUTS and ".loud." not in name
    return is_large and (name.startswith(("encoder.", "names.")) or name.endswith(("_word", "_words")))


def load_network(checkpoint: Checkpoint) -> CofeNet:
    """The network in float32, ready for inference."""
    weights = checkpoint.read(files.WEIGHTS, safetensors.torch.load_file)
    network = CofeNet(empty_encoder(checkpoint.config, checkpoint.encoder), checkpoint.config)
    if checkpoint.names:
        weights |= checkpoint.read(files.NAMES, safetensors.torch.load_file)
        network.names = NameHead(network.encoder.width, checkpoint.names)
    network.load_state_dict(unrounded(weights))
    return network.eval()
