"""The training objective (equation 14), taken over the table."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from quotemill.model.spans.decoding import greedy
from quotemill.model.spans.labels import FORMER, LABELS, START, histories_of
from quotemill.model.training.examples import Sample

_TEACHERS_OWN_HISTORY = 0.6


def batch_loss(tables: Tensor, batch: Sequence[Sample], head: str, shares: Sequence[float]) -> Tensor:
    """The loss summed over the words that the windows own. `tables` is `[B, W, histories, 7]`."""
    owned, first = owned_words(batch, tables.shape[1])
    histories = tables.shape[2]
    labels = np.concatenate([example.labels[window.words] for example, window in batch])
    true = np.concatenate([histories_of(x.labels, x.words.opens_paragraph, histories)[w.words] for x, w in batch])
    table, counts = tables[owned], owned.sum(1).numpy()
    if head == "crf":
        return _log_partition(table, first, true) - table[np.arange(len(table)), true, labels].sum()

    # The paper draws each former label from the truth, the prediction or chance. The table holds every draw, so
    # the loss takes their exact expectation instead.
    predicted = histories_of(greedy(table.detach().cpu().numpy(), first), first, histories)
    one_hot = np.eye(histories, dtype=np.float32)
    weights = shares[0] * one_hot[true] + shares[1] * one_hot[np.where(first, true, predicted)] + shares[2] / histories
    targets = weights[..., None] * np.eye(len(LABELS), dtype=np.float32)[labels][:, None]
    for (example, window), end, count in zip(batch, np.cumsum(counts), counts, strict=True):
        if example.table is not None:
            rows = slice(end - count, end)
            taught = history_weights(true[rows], histories)
            targets[rows] = taught[..., None] * np.exp(example.table[window.words].astype(np.float32))
    return -(table * torch.from_numpy(targets).to(table)).sum()


def owned_words(batch: Sequence[Sample], width: int) -> tuple[Tensor, np.ndarray]:
    """Which of `[B, width]` words the windows own; and of those, which open a paragraph or a window."""
    owned = np.zeros((len(batch), width), bool)
    for row, (_, window) in zip(owned, batch, strict=True):
        row[window.owned] = True
    first = np.concatenate([example.words.opens_paragraph[window.words] for example, window in batch])
    counts = owned.sum(1)
    first[np.cumsum(counts) - counts] = True
    return torch.from_numpy(owned), first


def history_weights(own: np.ndarray, histories: int) -> np.ndarray:
    """`[words, histories]`: how much each row of a teacher's table counts, given the history that it decoded."""
    return _TEACHERS_OWN_HISTORY * np.eye(histories, dtype=np.float32)[own] + (1 - _TEACHERS_OWN_HISTORY) / histories


def _log_partition(table: Tensor, first: np.ndarray, true: np.ndarray) -> Tensor:
    """The CRF's normaliser, summed over chains. Neighbouring steps are multiplied pairwise, in log depth."""
    starts = np.flatnonzero(first)
    chain = np.cumsum(first) - 1
    position = np.arange(len(first)) - starts[chain]
    never = -1e4
    stay = (1 - torch.eye(FORMER).to(table)) * never
    steps = stay.repeat(len(starts), 1 << int(position.max()).bit_length(), 1, 1)
    steps[chain, position] = functional.pad(table, (0, FORMER - START), value=never)
    while steps.shape[1] > 1:
        steps = (steps[:, 0::2].unsqueeze(-1) + steps[:, 1::2].unsqueeze(-3)).logsumexp(-2)
    return steps[np.arange(len(starts)), 0, true[starts]].logsumexp(-1).sum()
