"""DeBERTa-v3 (He et al., 2021) as an encoder or a classifier of short texts.

It gives what the class in `transformers` gives, in less time and as a graph that OpenVINO runs well. The positions'
keys and queries are worked out once, a reshape takes the place of each gather, and a classifier's last layer
finishes only the position that the answer is read from.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from quotemill.model.adapter import BASE_CONFIG, BASE_WEIGHTS
from quotemill.model.errors import QuotemillError

_MASKED = -1e4
_TABLE_STEPS = 2**16
_ONE_LOUD_IN = 48

_LAYER_NAMES = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "norm": "output.LayerNorm",
}


@dataclass(frozen=True, kw_only=True)
class DebertaConfig:
    vocab_size: int
    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    layer_norm_eps: float
    window: int
    """The longest text, in subwords."""
    classes: int
    """0 for an encoder."""
    loud: int = 0
    """Neurons of each feed-forward block that stand apart from the `intermediate_size` others: see `set_loud_apart`."""


class Layer(nn.Module):
    def __init__(self, config: DebertaConfig) -> None:
        super().__init__()
        width, self.heads, self.window = config.hidden_size, config.num_attention_heads, config.window
        self.query, self.key, self.value, self.mix = (nn.Linear(width, width) for _ in range(4))
        self.widen, self.narrow = nn.Linear(width, config.intermediate_size), nn.Linear(config.intermediate_size, width)
        self.loud = _feed_forward(width, config.loud) if config.loud else None
        self.mix_norm, self.norm = (nn.LayerNorm(width, config.layer_norm_eps) for _ in range(2))
        # `[heads, head width, distances]`, for the other subword lying from `1 - window` to `window` places on.
        self.distance_keys = nn.Buffer(torch.empty(self.heads, width // self.heads, 2 * self.window))
        self.distance_queries = nn.Buffer(torch.empty(self.heads, width // self.heads, 2 * self.window))

    def forward(self, states: Tensor, mask: Tensor, *, first_only: bool) -> Tensor:
        """`[B, T, width]`, with `mask` `[B, 1, 1, T]` added to the scores."""
        query, key, value = (
            project(states).unflatten(2, (self.heads, -1)).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )
        scores = (
            query @ key.transpose(2, 3)
            + self._by_distance(query, self.distance_keys)
            + self._by_distance(key, self.distance_queries).transpose(2, 3)
        )
        weights = torch.softmax(scores * (3 * query.shape[3]) ** -0.5 + mask, 3)
        attended = (weights @ value).transpose(1, 2).flatten(2)
        if first_only:
            states, attended = states[:, :1], attended[:, :1]
        states = self.mix_norm(states + self.mix(attended))
        fed = self.narrow(functional.gelu(self.widen(states)))
        return self.norm(states + (fed + self.loud(states) if self.loud else fed))

    def _by_distance(self, own: Tensor, table: Tensor) -> Tensor:
        """`[B, heads, T, T]`: each subword's product with the table's entry for its distance to each other one."""
        length = own.shape[2]
        products = (own @ table.narrow(2, self.window - length, 2 * length)).flatten(2)
        # Read as rows that are one shorter, each row starts one place further left.
        shifted = products.narrow(2, length - 1, length * (2 * length - 1)).unflatten(2, (length, 2 * length - 1))
        return shifted.narrow(3, 0, length)


def _feed_forward(width: int, neurons: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(width, neurons), nn.GELU(), nn.Linear(neurons, width, bias=False))


class Deberta(nn.Module):
    def __init__(self, config: DebertaConfig) -> None:
        super().__init__()
        self.config = config
        self.embedding = nn.Embedding(config.vocab_size, config.hidden_size)
        self.norm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)
        self.layers = nn.ModuleList(Layer(config) for _ in range(config.num_hidden_layers))
        if config.classes:
            self.pooler = nn.Linear(config.hidden_size, config.hidden_size)
            self.classifier = nn.Linear(config.hidden_size, config.classes)

    @classmethod
    def with_weights(cls, config: DebertaConfig, weights: dict[str, Tensor]) -> "Deberta":
        with torch.device("meta"):
            network = cls(config)
        network.load_state_dict({name: each.float().contiguous() for name, each in weights.items()}, assign=True)
        return network.eval()

    def forward(self, codes: Tensor, firsts: Tensor) -> Tensor:
        """From a `Batch` of windows whose one word is their first subword, to scores `[B, 1, classes]`."""
        states = self.layer_states(self.embedding(codes.clamp(min=0)), codes >= 0)[-1]
        return self.classifier(functional.gelu(self.pooler(states)))

    def layer_states(self, embedded: Tensor, present: Tensor) -> list[Tensor]:
        """Before the first layer and after each. A classifier's last has only the first position."""
        states = [self.norm(embedded)]
        mask = ((~present).to(embedded.dtype) * _MASKED)[:, None, None]
        for layer in self.layers:
            states.append(layer(states[-1], mask, first_only=layer is self.layers[-1] and self.config.classes > 0))
        return states


def load_public(folder: Path, window: int, *, layers: int = 0, outputs: Sequence[int] = ()) -> Deberta:
    """From a folder that `transformers` saved: its lowest `layers` (0 for all), and those of its `outputs`."""
    try:
        settings = json.loads((folder / BASE_CONFIG).read_bytes())
        settings["num_hidden_layers"] = min(settings["num_hidden_layers"], layers or settings["num_hidden_layers"])
        return _converted(settings, safetensors.torch.load_file(folder / BASE_WEIGHTS), window, list(outputs))
    except (KeyError, ValueError) as error:
        raise QuotemillError(f"{folder} is not a DeBERTa-v3 model: {error}") from error


def _converted(settings: dict[str, Any], stored: dict[str, Tensor], window: int, outputs: list[int]) -> Deberta:
    is_v3 = settings.get("share_att_key") and not settings.get("position_biased_input", True)
    if not is_v3 or settings.get("conv_kernel_size") or settings.get("position_buckets", 0) < 2:
        raise ValueError("its positions are not those of one")
    sizes = {name: settings[name] for name in DebertaConfig.__annotations__.keys() - {"window", "classes", "loud"}}
    config = DebertaConfig(**sizes, window=window, classes=len(outputs))

    def pair(name: str) -> tuple[Tensor, Tensor]:
        return stored[f"{name}.weight"].double(), stored[f"{name}.bias"].double()

    names = {"norm": "deberta.embeddings.LayerNorm"}
    weights = {"embedding.weight": stored["deberta.embeddings.word_embeddings.weight"]}
    if outputs:
        names["pooler"] = "pooler.dense"
        weights["classifier.weight"], weights["classifier.bias"] = (each[outputs] for each in pair("classifier"))
    relative = stored["deberta.encoder.rel_embeddings.weight"].double()
    relative = functional.layer_norm(
        relative, [config.hidden_size], *pair("deberta.encoder.LayerNorm"), config.layer_norm_eps
    )
    middle = settings["position_buckets"]
    buckets = torch.tensor([_bucket(distance, settings) for distance in range(1 - window, window + 1)])
    for at in range(config.num_hidden_layers):
        names |= {f"layers.{at}.{ours}": f"deberta.encoder.layer.{at}.{name}" for ours, name in _LAYER_NAMES.items()}
        for table, projection, rows in (("keys", "key", middle - buckets), ("queries", "query", middle + buckets)):
            projected = functional.linear(
                relative[rows.clamp(0, 2 * middle - 1)], *pair(names[f"layers.{at}.{projection}"])
            )
            # Rounded, so that the order in which a processor adds does not show in a model's id.
            projected = (projected * _TABLE_STEPS).round() / _TABLE_STEPS + 0.0
            weights[f"layers.{at}.distance_{table}"] = projected.T.unflatten(0, (config.num_attention_heads, -1))
    for ours, theirs in names.items():
        weights[f"{ours}.weight"], weights[f"{ours}.bias"] = stored[f"{theirs}.weight"], stored[f"{theirs}.bias"]
    return Deberta.with_weights(config, weights)


def _bucket(distance: int, settings: dict[str, Any]) -> int:
    """Near distances have an embedding each. Further ones share them, on a logarithmic scale."""
    near = settings["position_buckets"] // 2
    if abs(distance) <= near:
        return distance
    furthest = max(settings.get("max_relative_positions", 0), 0) or settings["max_position_embeddings"]
    beyond = math.ceil(math.log(abs(distance) / near) / math.log((furthest - 1) / near) * (near - 1))
    return int(math.copysign(near + beyond, distance))


def set_loud_apart(network: Deberta, ranges: dict[str, Tensor]) -> tuple[Deberta, dict[str, Tensor]]:
    """The same function, with each block's loudest neurons in small layers of their own; and the others' ranges.

    A few neurons fire up to thirty times as strongly as the rest. In 8 bits together, they put a fifth of the block's
    output wrong.
    """
    size = network.config.intermediate_size
    count, weights, ranges = max(1, size // _ONE_LOUD_IN), network.state_dict(), dict(ranges)
    for layer in (f"layers.{at}" for at in range(len(network.layers))):
        loud, quiet = ranges[f"{layer}.narrow"].argsort(descending=True, stable=True).split([count, size - count])
        ranges[f"{layer}.narrow"] = ranges[f"{layer}.narrow"][quiet]
        for name, apart, axis in (
            ("widen.weight", "loud.0.weight", 0),
            ("widen.bias", "loud.0.bias", 0),
            ("narrow.weight", "loud.2.weight", 1),
        ):
            both = weights[f"{layer}.{name}"]
            weights[f"{layer}.{apart}"] = both.index_select(axis, loud)
            weights[f"{layer}.{name}"] = both.index_select(axis, quiet)
    return Deberta.with_weights(replace(network.config, intermediate_size=size - count, loud=count), weights), ranges
