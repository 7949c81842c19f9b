"""The name head and the resolver as one torch module, with their loss."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from quotemill.model.network.names import NameHead
from quotemill.model.speakers import resolver
from quotemill.model.speakers.mentions import find_mentions
from quotemill.model.speakers.picks import VALUES, span_vectors
from quotemill.model.speakers.sources import FEATURES, UNNAMED, Scene
from quotemill.model.speakers.spellings import find_spellings
from quotemill.model.speakers.tags import PLACE, Tags
from quotemill.model.training.optimizer import ByteDropout
from quotemill.model.training.speakers.examples import UNKNOWN, Example

_SIZE = 64
_PLACE_TAGS = [1 + 2 * PLACE, 2 + 2 * PLACE]


class Learner(nn.Module):
    def __init__(self, head: NameHead, dropout: float, start: resolver.Resolver | None = None) -> None:
        super().__init__()
        self.head, self.dropout = head, dropout
        head.dropout = ByteDropout(dropout)
        shapes: dict[str, tuple[int, ...]] = {
            f"{name}.features": (count * VALUES, _SIZE) for name, count in FEATURES.items()
        }
        shapes |= {f"{name}.states": (6 * head.config.size, _SIZE) for name in ("mention", "source")}
        for name, parts in (("spelling", 1), ("party", 3), ("earlier", 1)):
            shapes |= {
                f"{name}.{side}": (_SIZE, 2 * _SIZE) for side in ("child", *(f"part{at}" for at in range(parts)))
            }
            shapes |= {f"{name}.hidden": (_SIZE, _SIZE), f"{name}.bias": (_SIZE,), f"{name}.output": (_SIZE,)}
        shapes |= {"own.hidden": (_SIZE, _SIZE), "own.bias": (_SIZE,), "own.output": (_SIZE, len(UNNAMED) + 1)}
        self.names = list(shapes)
        self.tensors = nn.ParameterList(
            torch.randn(shape) * (0.15 if name.endswith("features") else 0.7 / shape[0] ** 0.5)
            for name, shape in shapes.items()
        )
        if start:
            self.tensors.load_state_dict({str(at): torch.tensor(start.weights[name]) for at, name in enumerate(shapes)})

    @property
    def weights(self) -> dict[str, Tensor]:
        return dict(zip(self.names, self.tensors, strict=True))

    def outputs(self, windows: Sequence[np.ndarray]) -> Tensor:
        """The head's output for the encoder's states of some windows, end to end."""
        layers = torch.from_numpy(np.concatenate(windows)).float()
        layers *= functional.dropout(torch.ones(layers.shape[1]), self.dropout, self.training)
        lengths = torch.tensor([len(window) for window in windows])
        present = torch.arange(int(lengths.max())) < lengths[:, None]
        states = torch.zeros(*present.shape, self.head.config.size).index_put((present,), self.head.read(layers))
        return self.head.refine(states, present)[present]

    def loss(self, example: Example, tags: Tags) -> Tensor:
        names = tags.name.log_softmax(1)
        losses = functional.nll_loss(names, torch.from_numpy(example.names), reduction="none")
        if not example.article.is_linked:
            return losses.sum()
        may_be_a_place = -names[:, [0, *_PLACE_TAGS]].logsumexp(1)
        losses = torch.where(torch.from_numpy(example.names == 0), may_be_a_place, losses)
        losses = losses + 0.5 * functional.cross_entropy(tags.role, torch.from_numpy(example.roles), reduction="none")
        return (
            losses[example.furniture == 0].sum()
            + 0.2 * _binary(tags.furniture, example.furniture)
            + _binary(tags.relay, example.relays)
            + _binary(tags.she[example.she != UNKNOWN], example.she[example.she != UNKNOWN])
            + self._picks_loss(example, tags)
        )

    def _picks_loss(self, example: Example, tags: Tags) -> Tensor:
        """The picks are among the names that the head finds just now, as they will be when tagging."""
        weights, array = self.weights, torch.from_numpy
        found = Tags(*(each.detach().numpy() for each in tags))
        mentions = find_mentions(example.words, found)
        scene, spellings = (
            Scene(example.words, mentions, example.sources, found.she),
            find_spellings(example.words, mentions),
        )
        named, sources = (
            functional.dropout(span_vectors(weights, name, tags.states, spans), self.dropout)
            for name, spans in (("mention", scene.mention_spans()), ("source", scene.source_spans()))
        )
        spelled = resolver.spelling_scores(weights, named, spellings, array)
        cast = resolver.cast_of(example.words, mentions, spellings, spelled.detach().numpy())
        choices, count = scene.choices(cast.party_of), len(sources)
        *scores, real = resolver.source_scores(weights, sources, named, cast, choices, array)

        table = torch.zeros(count, count + len(cast.fullest) + len(UNNAMED))
        table = table.scatter_add(
            1, array(resolver.outcomes(choices, len(cast.fullest))), torch.hstack(scores).softmax(1)
        )
        chances = torch.linalg.solve_triangular(-table[:, :count], table[:, count:], upper=False, unitriangular=True)
        return (
            _surprise(functional.pad(spelled, (0, 1)).softmax(1), example.right_spellings(mentions, spellings))
            + 2 * _surprise(chances, example.right_speakers(cast))
            + 0.5 * _binary(real, example.is_real)
        )


def _surprise(chances: Tensor, right: np.ndarray) -> Tensor:
    return -((chances * torch.from_numpy(right)).sum(1) + 1e-4).log().sum()


def _binary(logits: Tensor, right: np.ndarray) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, torch.from_numpy(right).float(), reduction="sum")
