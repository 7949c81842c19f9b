"""Make a trained encoder cheaper: drop its least useful heads and feed-forward units, and refit what reads them."""

import copy
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from quotemill.model.errors import QuotemillError
from quotemill.model.network.cofenet import CofeNet
from quotemill.model.network.encoders import HuggingFaceEncoder
from quotemill.model.text.windows import pad
from quotemill.model.training.examples import Sample
from quotemill.model.training.imitation import signals
from quotemill.model.training.recipe import TrainingConfig

_UNITS_TOGETHER = 64
"""Feed-forward widths are multiples of this, and heads come in pairs: matrix kernels are quickest so."""
_ROUNDS = 4
"""In which those are chosen. Two units that stand in for each other must not both go in one."""
_SUBWORD_WEIGHTS = (0.3, 10)


def prune(network: CofeNet, batches: Sequence[Sequence[Sample]], config: TrainingConfig) -> None:
    """Units are ranked across all layers by how much the answers lean on them, so the layers end up unequal."""
    encoder = network.eval().encoder
    if not isinstance(encoder, HuggingFaceEncoder):
        raise QuotemillError(f"the {network.config.encoder} encoder cannot be pruned; BERT's kin can")
    head_size = encoder.layers[0].attention.self.attention_head_size
    readers, states = _survey(network, encoder.layers, batches)
    channels = _choose(readers[0::2], config.kept_heads, head_size, 2)
    units = _choose(readers[1::2], config.kept_feed_forward, 1, _UNITS_TOGETHER)

    originals = copy.deepcopy(encoder.layers)
    encoder.resize([[len(attention), len(feed)] for attention, feed in zip(channels, units, strict=True)])
    if config.relu:
        encoder.transformer.config.hidden_act = "relu"
    wanted = states
    with torch.no_grad():
        for layer, original, attention, feed in zip(encoder.layers, originals, channels, units, strict=True):
            for name in ("query", "key", "value"):
                _copy_rows(getattr(layer.attention.self, name), getattr(original.attention.self, name), attention)
            _copy_rows(layer.intermediate.dense, original.intermediate.dense, feed)
            if config.relu:
                layer.intermediate.intermediate_act_fn = nn.ReLU()
            wanted, states = _refit(
                (original.attention.output, [original.attention.self(x)[0] for x in wanted], wanted),
                (layer.attention.output, [layer.attention.self(x)[0] for x in states], states),
            )
            wanted, states = _refit(
                (original.output, [original.intermediate(x) for x in wanted], wanted),
                (layer.output, [layer.intermediate(x) for x in states], states),
            )


class _Reader(NamedTuple):
    """What is known of a layer that reads heads or units."""

    weight: Tensor
    covariance: Tensor
    """Of its inputs, with more weight on the subwords that matter more."""
    sensitivity: Tensor
    """An error `e` in its output moves the network's answer by `e @ sensitivity @ e`."""


def _survey(
    network: CofeNet, layers: list[Any], batches: Sequence[Sequence[Sample]]
) -> tuple[list[_Reader], list[Tensor]]:
    """For each layer, the reader of its heads and that of its units; and the first layer's input for each window."""
    readers = [block.dense for layer in layers for block in (layer.attention.output, layer.output)]
    passed: list[tuple[Tensor, Tensor]] = []
    hooks = [each.register_forward_hook(lambda _, given, made: passed.append((given[0], made))) for each in readers]
    grams = [torch.zeros(each.in_features + 1, each.in_features + 1).double() for each in readers]
    sensitivities = [torch.zeros(each.out_features, each.out_features).double() for each in readers]
    entering: list[Tensor] = []
    hooks.append(layers[0].register_forward_pre_hook(lambda _, given: entering.append(given[0].detach())))
    inputs: list[Tensor] = []
    for batch in batches:
        passed.clear()
        codes, firsts = map(torch.from_numpy, pad([window for _, window in batch]))
        output, present = network(codes, firsts), codes >= 0
        answer = signals(output, output, batch, network.config.histories)
        slopes = torch.autograd.grad(answer, [made for _, made in passed], torch.randn_like(answer))
        for (given, _), padded, gram, sensitivity in zip(passed, slopes, grams, sensitivities, strict=True):
            slope = padded[present]
            sizes = slope.norm(dim=1, keepdim=True)
            weights = (sizes / (sizes.mean() + 1e-12)).clamp(*_SUBWORD_WEIGHTS)
            values = nn.functional.pad(given.detach()[present], (0, 1), value=1.0) * weights.sqrt()
            gram += values.T @ values
            sensitivity += slope.T @ slope
        inputs += [row[None, mask] for row, mask in zip(entering.pop(), present, strict=True)]
    for hook in hooks:
        hook.remove()
    covariances = [gram[:-1, :-1] - gram[:-1, -1].outer(gram[:-1, -1]) / gram[-1, -1] for gram in grams]
    return list(map(_Reader, [each.weight.detach().double() for each in readers], covariances, sensitivities)), inputs


def _choose(readers: list[_Reader], share: float, size: int, together: int) -> list[Tensor]:
    """The inputs that each reader keeps. A head or a unit is `size` of them. Each layer keeps some."""
    if share == 1:
        return [torch.arange(reader.weight.shape[1]) for reader in readers]
    steps = [list(_shrinking(reader, size, together)) for reader in readers]
    later = [(cost, at) for at, each in enumerate(steps) for cost in accumulate((cost for cost, _ in each[1:]), max)]
    groups = max(0, round(share * (len(later) + len(steps))) - len(steps))
    dropped = [at for _, at in sorted(later)[: len(later) - groups]]
    return [each[dropped.count(at)][1] for at, each in enumerate(steps)]


def _shrinking(reader: _Reader, size: int, together: int) -> Iterator[tuple[float, Tensor]]:
    """All the inputs, then ever fewer, each time with what that step costs once the rest have made up for it.

    This is the optimal brain surgeon (Hassibi and Stork, 1993): a unit that others can stand in for is cheap to lose.
    """
    weight, covariance, sensitivity = reader
    kept, ridge = torch.arange(len(covariance)), 1e-4 * covariance.diagonal().mean() + 1e-12
    inverse = torch.linalg.inv(covariance + ridge * torch.eye(len(kept)))
    yield 0.0, kept
    while (surplus := (len(kept) // size - 1) % together + 1) < len(kept) // size:
        cost = 0.0
        for count in map(len, torch.arange(surplus).split(-(-together // _ROUNDS))):
            members = torch.arange(len(kept)).view(-1, size)
            blocks = inverse[members[:, :, None], members[:, None, :]]
            losses = torch.einsum("ogi,ogj->gij", weight[:, members], (sensitivity @ weight)[:, members])
            costs, order = torch.linalg.solve(blocks, losses).diagonal(dim1=1, dim2=2).sum(1).sort()
            gone, left = members[order[:count]].flatten(), members[order[count:].sort().values].flatten()
            making_up = torch.linalg.solve(inverse[gone][:, gone], inverse[gone][:, left])
            weight = weight[:, left] - weight[:, gone] @ making_up
            inverse = inverse[left][:, left] - inverse[left][:, gone] @ making_up
            kept, cost = kept[left], cost + float(costs[:count].sum())
        yield cost, kept


def _copy_rows(into: nn.Linear, source: nn.Linear, rows: Tensor) -> None:
    into.weight.copy_(source.weight[rows])
    into.bias.copy_(source.bias[rows])


_Block = tuple[Any, list[Tensor], list[Tensor]]
"""An output block (dense, add the residual, normalise), with its inputs and residuals for each window."""


def _refit(original: _Block, pruned: _Block) -> tuple[list[Tensor], list[Tensor]]:
    """Least squares makes the pruned block's sum match the original's. Returns both blocks' outputs."""
    (old, old_inputs, old_residuals), (new, inputs, residuals) = original, pruned
    target = (old.dense(torch.cat(old_inputs, 1)) + torch.cat(old_residuals, 1) - torch.cat(residuals, 1))[0]
    given = nn.functional.pad(torch.cat(inputs, 1)[0], (0, 1), value=1.0)
    gram = (given.T @ given).double()
    ridge = 1e-3 * gram.diagonal().mean() * torch.eye(len(gram))
    solution = torch.linalg.solve(gram + ridge, (given.T @ target).double())
    new.dense.weight.copy_(solution[:-1].T)
    new.dense.bias.copy_(solution[-1])
    return list(map(old, old_inputs, old_residuals)), list(map(new, inputs, residuals))
