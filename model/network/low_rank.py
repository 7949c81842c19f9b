"""Low-rank adaptation (Hu et al., 2021): a frozen layer, plus the product of two thin matrices that learn."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_RANGE = ".range"


class LowRank(nn.Module):
    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(rank, frozen.in_features) * frozen.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, values: Tensor) -> Tensor:
        return self.frozen(values) + functional.linear(functional.linear(values, self.down), self.up)


def adapt(network: nn.Module, ranks: dict[str, int]) -> None:
    """Freeze the network, and give each named layer a low-rank product that learns."""
    network.requires_grad_(False)
    for name, rank in ranks.items():
        layer = network.get_submodule(name)
        assert isinstance(layer, nn.Linear)
        network.set_submodule(name, LowRank(layer, rank))


def linear_layers(network: nn.Module, *prefixes: str) -> list[str]:
    """The names, that start with one of the prefixes, of its linear layers."""
    return [name for name, each in network.named_modules() if isinstance(each, nn.Linear) and name.startswith(prefixes)]


def learned(network: nn.Module) -> dict[str, Tensor]:
    return {name: weight.detach().cpu() for name, weight in network.named_parameters() if weight.requires_grad}


@torch.no_grad()
def merge(network: nn.Module, difference: dict[str, Tensor]) -> None:
    """Add each low-rank product to its layer's weights, and put in the weights that the difference has whole.

    A product of half-precision matrices is exact in double precision, so every processor gives the same weights.
    """
    for name, layer in network.named_modules():
        if isinstance(layer, nn.Linear) and f"{name}.up" in difference:
            layer.weight += (difference[f"{name}.up"].double() @ difference[f"{name}.down"].double()).float()
    network.load_state_dict(difference, strict=False)


def with_ranges(difference: dict[str, Tensor], ranges: dict[str, Tensor]) -> dict[str, Tensor]:
    """An adapter holds how large each layer's inputs get, so that making its whole 8-bit model needs no text."""
    return difference | {name + _RANGE: each.half() for name, each in ranges.items()}


def ranges_in(difference: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removesuffix(_RANGE): each.float() for name, each in difference.items() if name.endswith(_RANGE)}
