"""The regression behind every confidence. Not scikit-learn's: NLTK would import that at every start."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


def logistic_regression(evidence: np.ndarray, right: Sequence[bool]) -> np.ndarray:
    """The weights, with the bias last."""
    inputs = functional.pad(torch.tensor(evidence, dtype=torch.float64), (0, 1), value=1)
    wanted = torch.tensor(right, dtype=torch.float64)

    def loss(weights: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(inputs @ weights, wanted, reduction="sum")

    return minimised(loss, inputs.shape[1], pull=0.5).numpy()


@torch.enable_grad()
def minimised(loss: Callable[[Tensor], Tensor], count: int, pull: float) -> Tensor:
    """The `count` weights with the least loss. A mild `pull` towards zero gives few examples a finite answer."""
    weights = torch.zeros(count, dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=500, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        total = loss(weights) + pull * weights.square().sum()
        total.backward()
        return total

    optimizer.step(step)
    return weights.detach()
