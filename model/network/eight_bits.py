"""Swap a network's large layers for 8-bit ones, which only a graph can run, and undo that for torch."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from quotemill.model.text.windows import Window, pad


class _Linear8(nn.Module):
    """A linear layer on 8-bit weights and inputs. The input's scale is fixed, so a result has no neighbours.

    A few input channels are far larger than the rest. Dividing each by the root of its range, and multiplying its
    weights to match, shares the rounding error between inputs and weights.
    """

    def __init__(self, linear: nn.Linear, ranges: Tensor) -> None:
        super().__init__()
        smoothing = ranges.clamp(min=ranges.median().item() / 4 + 1e-4).sqrt()
        rounded, scale = _round_rows(linear.weight.detach() * smoothing)
        self.weight = nn.Buffer(rounded.T.contiguous())
        self.scale = nn.Buffer(scale)
        self.input_scale = nn.Buffer(1 / smoothing)
        self.input_step = nn.Buffer((ranges / smoothing).max().clamp(min=1e-4) / 127)
        self.bias = linear.bias

    def forward(self, values: Tensor) -> Tensor:
        operator, zero = torch.onnx.ops.symbolic, torch.tensor(0, dtype=torch.int8)
        values = values * self.input_scale
        values = operator("QuantizeLinear", (values, self.input_step, zero), dtype=torch.int8, shape=values.shape)
        values = operator("DequantizeLinear", (values, self.input_step, zero), dtype=torch.float32, shape=values.shape)
        weight = operator(
            "DequantizeLinear", (self.weight, self.scale), {"axis": 1}, dtype=torch.float32, shape=self.weight.shape
        )
        return values @ weight if self.bias is None else values @ weight + self.bias


class Embedding8(nn.Module):
    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        rounded, scale = _round_rows(embedding.weight.detach())
        self.weight = nn.Buffer(rounded)
        self.scale = nn.Buffer(scale.unsqueeze(1))

    def forward(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.weight).float() * functional.embedding(ids, self.scale)


def _round_rows(matrix: Tensor) -> tuple[Tensor, Tensor]:
    scale = matrix.abs().amax(1).clamp(min=1e-8) / 127
    return (matrix / scale.unsqueeze(1)).round().to(torch.int8), scale


@torch.no_grad()
def input_ranges(
    network: nn.Module, samples: Sequence[Window], is_wanted: Callable[[str, nn.Linear], bool]
) -> dict[str, Tensor]:
    """The largest size that each input channel of the wanted layers has on the samples."""
    ranges: dict[str, Tensor] = {}

    def watch(name: str, layer: nn.Linear) -> torch.utils.hooks.RemovableHandle:
        def note(_: nn.Module, inputs: tuple[Tensor, ...]) -> None:
            largest = inputs[0].abs().flatten(0, -2).amax(0)
            ranges[name] = torch.maximum(ranges.get(name, largest), largest)

        return layer.register_forward_pre_hook(note)

    hooks = [
        watch(name, module)
        for name, module in network.named_modules()
        if isinstance(module, nn.Linear) and is_wanted(name, module)
    ]
    for window in samples:
        network(*map(torch.from_numpy, pad([window])))
    for hook in hooks:
        hook.remove()
    return ranges


def round_layers(network: nn.Module, ranges: dict[str, Tensor]) -> None:
    for name, module in list(network.named_modules()):
        if isinstance(module, nn.Linear) and name in ranges:
            network.set_submodule(name, _Linear8(module, ranges[name]))


def unrounded(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    """The weights of the plain layers that the 8-bit ones stand for."""
    weights = dict(stored)
    for name in [name.removesuffix("weight") for name, tensor in stored.items() if tensor.dtype == torch.int8]:
        matrix = weights[f"{name}weight"] * weights.pop(f"{name}scale")
        if weights.pop(f"{name}input_step", None) is not None:
            matrix = matrix.T * weights.pop(f"{name}input_scale")
        weights[f"{name}weight"] = matrix
    return weights
