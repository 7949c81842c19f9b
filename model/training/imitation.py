"""How far one network's whole output is from another's: its table, and its name head's tags and states."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from quotemill.model.spans.decoding import greedy
from quotemill.model.spans.labels import SOURCE, begin, histories_of
from quotemill.model.speakers.tags import Tags, split_output
from quotemill.model.training.examples import Sample
from quotemill.model.training.losses import history_weights, owned_words

_STATES = 0.015
"""What the squared error of a name's or a source's states counts for, beside a divergence."""
_OTHER_WORDS = 0.05


def names_loss(output: Tensor, wanted: Tensor, batch: Sequence[Sample], histories: int) -> Tensor:
    """Of the name head's part alone, summed over the words that the windows own."""
    apart = signals(output, wanted, batch, histories) - signals(wanted, wanted, batch, histories)
    return split_output(apart, histories)[1].square().sum()


def signals(output: Tensor, guide: Tensor, batch: Sequence[Sample], histories: int) -> Tensor:
    """`[owned words, ...]`: the output, scaled so that a squared difference is about the divergence that it causes.

    `guide` is an output that says what matters most: the history that is decoded, and the words of names and sources.
    """
    owned, first = owned_words(batch, output.shape[1])
    table, names = split_output(output[owned].float(), histories)
    guiding, guiding_names = split_output(guide.detach()[owned].float(), histories)
    labels = greedy(guiding.cpu().numpy(), first)
    weights = torch.from_numpy(history_weights(histories_of(labels, first, histories), histories)).to(table)
    found = [(_roots(table) * weights.sqrt().unsqueeze(-1)).flatten(1)]
    if names.shape[1]:
        tags = Tags.of(names)
        is_source = torch.from_numpy(np.isin(labels, (begin(SOURCE), begin(SOURCE) + 1))).to(table)
        matters = torch.maximum(is_source, 1 - Tags.of(guiding_names).name.softmax(1)[:, 0]).unsqueeze(1) + _OTHER_WORDS
        furniture, relay, she = (functional.pad(x.unsqueeze(1), (1, 0)) for x in (tags.furniture, tags.relay, tags.she))
        found += map(_roots, (tags.name, tags.role, furniture, relay))
        found += [_roots(she) * matters.sqrt(), tags.states * (_STATES * matters).sqrt()]
    return torch.cat(found, 1)


def _roots(logits: Tensor) -> Tensor:
    """Between near distributions, twice the squared distance of their roots is the Kullback-Leibler divergence."""
    return (logits.log_softmax(-1) / 2).exp() * 2**0.5
