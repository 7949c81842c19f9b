"""The model's answers, and a labelled example."""

from dataclasses import dataclass

from quotemill.model.stance.passages import Passage
from quotemill.model.stance.target import Target

FOR, AGAINST, NEUTRAL, UNRELATED = STANCES = ("for", "against", "neutral", "unrelated")
"""In the order of the network's outputs."""
SIDES = (FOR, AGAINST)


@dataclass(frozen=True, kw_only=True)
class Example:
    target: Target
    passage: Passage
    stance: str
    opposite: str | None = None
    """A target on which the same words take the other side: "abolishing the death penalty"."""


def side_of(stance: str) -> str:
    """As it is scored: `unrelated` takes no side either, and counts as `neutral`."""
    return stance if stance in SIDES else NEUTRAL
