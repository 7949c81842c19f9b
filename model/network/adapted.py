"""A CofeNet as a small difference from a public DeBERTa-v3 model, and the whole checkpoint that the two make."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import safetensors.torch
from tokenizers import Tokenizer
from torch import Tensor

from quotemill.model import checkpoint as files
from quotemill.model.adapter import DIFFERENCE, Adapter, Base, write_settings
from quotemill.model.config import ModelConfig
from quotemill.model.network.cofenet import CofeNet
from quotemill.model.network.deberta import load_public, set_loud_apart
from quotemill.model.network.encoders import DebertaEncoder
from quotemill.model.network.graph import save_weights
from quotemill.model.network.low_rank import adapt, learned, linear_layers, merge, ranges_in, with_ranges
from quotemill.model.network.storage import ranges_of, round_network, save_network
from quotemill.model.text.windows import Window

_STACK = "encoder.stack."


def learner(source: Path, config: ModelConfig, rank: int) -> tuple[CofeNet, Tokenizer]:
    """Only the head, the shapes and a low-rank product for each of the encoder's layers learn."""
    network = _public(source, config)
    adapt(network.encoder, dict.fromkeys(linear_layers(network.encoder, ""), rank))
    return network, Tokenizer.from_str(_tokenizer(source))


def save_adapted(network: CofeNet, base: Base, samples: Sequence[Window], folder: Path) -> None:
    """Write the adapter, and beside it the whole network and the tokenizer exactly as `build` will make them."""
    source, difference = base.fetch(), {name: each.half() for name, each in learned(network).items()}
    whole = _merged(source, network.config, difference)
    difference = with_ranges(difference, ranges_of(whole, samples))
    save_weights(difference, folder / DIFFERENCE)
    write_settings(folder, base)
    save_network(whole, samples, folder, ranges=_set_loud_apart(whole, ranges_in(difference)))
    (folder / files.TOKENIZER).write_text(_tokenizer(source), "ascii")


def build(adapter: Adapter, folder: Path) -> None:
    """Copy the adapter's checkpoint to `folder`, with the weights and the tokenizer that it lacks."""
    source, difference = adapter.base.fetch(), adapter.read(DIFFERENCE, safetensors.torch.load_file)
    network = _merged(source, files.read_settings(adapter), difference)
    round_network(network, _set_loud_apart(network, ranges_in(difference)))
    folder.mkdir()
    for path in filter(Path.is_file, adapter.folder.iterdir()):
        shutil.copyfile(path, folder / path.name)
    save_weights(network.state_dict(), folder / files.WEIGHTS)
    (folder / files.TOKENIZER).write_text(_tokenizer(source), "ascii")


def _public(source: Path, config: ModelConfig) -> CofeNet:
    return CofeNet(DebertaEncoder(load_public(source, config.window, layers=config.layers)), config)


def _merged(source: Path, config: ModelConfig, difference: dict[str, Tensor]) -> CofeNet:
    network = _public(source, config)
    merge(network, difference)
    return network.eval()


def _set_loud_apart(network: CofeNet, ranges: dict[str, Tensor]) -> dict[str, Tensor]:
    """Returns the ranges as they are afterwards."""
    assert isinstance(network.encoder, DebertaEncoder)
    own = {name.removeprefix(_STACK): each for name, each in ranges.items() if name.startswith(_STACK)}
    network.encoder.stack, own = set_loud_apart(network.encoder.stack, own)
    return ranges | {_STACK + name: each for name, each in own.items()}


def _tokenizer(source: Path) -> str:
    """The base's, as JSON. It is asked one word at a time, so it must not put a space before a word that has none."""
    described = json.loads((source / files.TOKENIZER).read_bytes())
    steps = described["normalizer"]["normalizers"]
    steps[:] = [step for step in steps if step["type"] != "Strip"]
    described["pre_tokenizer"] = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never", "split": True}
    return json.dumps(described, separators=(",", ":"))
