"""What the network's name head says of each word. It follows the word's table in the network's output."""

import math
from typing import Any, NamedTuple

import numpy as np

from quotemill.model.spans.labels import LABELS

NAME_KINDS = ("person", "organisation", "place")
PERSON, ORGANISATION, PLACE = range(len(NAME_KINDS))
NO_ROLE, ROLE_BEFORE, ROLE_AFTER = range(3)
FURNITURE = 1.0
"""The logit above which a word is taken for furniture. To lose a real word costs more than to keep a false one."""
WIDTH = 13
"""Of the tags, without the states."""


class Tags(NamedTuple):
    """Logits, one row a word. They are NumPy arrays when tagging, and torch tensors when learning."""

    name: Any
    """`[W, 7]`: outside, then the beginning and the inside of each of `NAME_KINDS`."""
    role: Any
    """`[W, 3]`: no role; the role of the name that follows; that of the name before."""
    furniture: Any
    """`[W]`: part of the page, and not of the article."""
    relay: Any
    """`[W]`: the cue of a quotation inside another."""
    she: Any
    """`[W]`: this name or source would be "she", not "he". It helps to resolve pronouns, and is never reported."""
    states: Any
    """`[W, S]`: what the resolver reads."""

    @classmethod
    def of(cls, output: Any) -> "Tags":
        return cls(output[:, :7], output[:, 7:10], output[:, 10], output[:, 11], output[:, 12], output[:, WIDTH:])


def split_output(output: Any, histories: int) -> tuple[Any, Any]:
    """The network's output for some words, as their table and as what `Tags.of` reads, which may have no width."""
    rows, size = output.reshape(len(output), math.prod(output.shape[1:])), histories * len(LABELS)
    return rows[:, :size].reshape(len(rows), histories, len(LABELS)), rows[:, size:]


def softmax(logits: np.ndarray) -> np.ndarray:
    """Over the last axis. NumPy reduces a short axis several times as quickly once it comes first."""
    raised = logits.T.copy()
    raised = np.exp(raised - raised.max(0))
    return (raised / raised.sum(0)).T
