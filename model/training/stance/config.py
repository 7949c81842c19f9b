"""The settings of stance training."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class StanceConfig:
    language: str = "en"
    rank: int = 16
    layers: int = 8
    """How many top layers are adapted. An adapter to go on from decides these three, and `least`."""
    epochs: int = 2
    most_examples: int = 0
    """An epoch draws at most so many, half of them with a side where there are enough. 0 takes all."""
    batch: int = 16
    rate: float = 6e-4
    turned: float = 0.25
    """The share of examples with an opposite target that are learned as that, with their side turned round."""
    least: float = 0.6
    """The least chance at which a side is given."""
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.rank, self.layers, self.epochs, self.batch) < 1 or self.most_examples < 0:
            raise ValueError("rank, layers, epochs and batch must be at least 1, and most_examples not negative")
        if not 0 <= self.turned <= 1 or not 0.5 <= self.least < 1:
            raise ValueError("turned must be between 0 and 1, and least at least 0.5 and under 1")
