"""Low-rank adaptation (Hu et al., 2021): a frozen layer, plus the product of two thin matrices that learn."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from quotemill.model.network.deberta import Deberta


class LowRank(nn.Module):
    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(rank, frozen.in_features) * frozen.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, values: Tensor) -> Tensor:
        return self.frozen(values) + functional.linear(functional.linear(values, self.down), self.up)


def adapt(network: Deberta, ranks: dict[str, int]) -> None:
    """Leave only the classifier, and a low-rank product for each named layer, to learn."""
    network.requires_grad_(False)
    network.classifier.requires_grad_(True)
    for name, rank in ranks.items():
        layer = network.get_submodule(name)
        assert isinstance(layer, nn.Linear)
        network.set_submodule(name, LowRank(layer, rank))


def top_layers(network: Deberta, count: int) -> list[str]:
    """The names of the linear layers in the top `count` blocks, and of the pooler."""
    prefixes = tuple(f"layers.{at}." for at in range(len(network.layers))[-count:])
    names = [name for name, module in network.named_modules() if isinstance(module, nn.Linear)]
    return [name for name in names if name.startswith((*prefixes, "pooler"))]


def learned(network: Deberta) -> dict[str, Tensor]:
    return {name: weight.detach().cpu() for name, weight in network.named_parameters() if weight.requires_grad}
