"""A recipe: a small TOML file with `[model]`, `[training]`, `[speakers]` and `[stance]` tables."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from quotemill.model.config import ModelConfig, settings_from
from quotemill.model.errors import QuotemillError
from quotemill.model.training.brat import read_text
from quotemill.model.training.stance.config import StanceConfig

RECIPES = Path(__file__).parent.parent / "recipes"
_BARE_NAME = re.compile(r"=(?!true$|false$)([A-Za-z/.][\w/.-]*)$")


@dataclass(frozen=True, kw_only=True)
class TrainingConfig:
    epochs: int = 4
    batch_tokens: int = 1536
    encoder_rate: float = 2e-4
    head_rate: float = 1e-3
    warmup: float = 0.05
    weight_decay: float = 0.01
    dropout: float = 0.1
    rank: int = 0
    """Above 0, a DeBERTa-v3 encoder stays as it is, and a low-rank adapter of its layers is learned."""
    freeze_embeddings: bool = False
    freeze_network: bool = False
    """Learn only the linker and the confidence. The rest is that of the checkpoint that training starts from."""
    settled_layers: int = 0
    """The lowest layers of the encoder, which are trained in the first epoch only."""
    former_labels: tuple[float, ...] = (0.5, 0.4, 0.1)
    """The weight in the loss of true, predicted and random former labels."""
    transitions: str = "zero"
    """Where a CRF's transitions start: at `zero`, at `random`, or at the training set's `prior`."""
    restyled: float = 0.1
    """The share of articles that lose their paragraph breaks, and the share that lose some quotation marks."""
    composed: float = 0.0
    """Passages put together from the labelled quotations in other layouts, for each labelled article."""
    gold_repeats: int = 1
    """When distilling: how often the labelled articles are read in an epoch."""
    kept_heads: float = 1.0
    """Before training, prune the encoder to this share of its attention heads."""
    kept_feed_forward: float = 1.0
    """The same for its feed-forward units."""
    relu: bool = False
    """While pruning, change the feed-forward activation to ReLU, which is cheaper than GELU."""
    keep_speakers: bool = False
    """Hold the name head to the answers that it gave before, so that the checkpoint's resolver still fits."""
    trim_vocabulary: bool = False
    """Drop the subwords that no training text uses."""
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.epochs, self.batch_tokens) < 1:
            raise ValueError("epochs and batch_tokens must be at least 1")
        if len(self.former_labels) != 3 or abs(sum(self.former_labels) - 1) > 1e-6:
            raise ValueError("former_labels must be three shares that add up to 1")
        if self.transitions not in ("zero", "random", "prior"):
            raise ValueError(f"transitions is {self.transitions!r}, not zero, random or prior")
        if self.rank < 0 or (self.rank and (self.prunes or self.trim_vocabulary)):
            raise ValueError("rank must not be negative, and an adapter's encoder cannot be pruned or trimmed")
        if not 0 <= self.dropout < 1:
            raise ValueError("dropout must be at least 0 and under 1")
        if not (0 < self.kept_heads <= 1 and 0 < self.kept_feed_forward <= 1):
            raise ValueError("kept_heads and kept_feed_forward must be above 0 and at most 1")

    @property
    def prunes(self) -> bool:
        return self.relu or min(self.kept_heads, self.kept_feed_forward) < 1


@dataclass(frozen=True, kw_only=True)
class SpeakersConfig:
    depths: tuple[float, ...] = (0.0, 0.33, 0.67, 1.0)
    """The layers that the name head reads, as shares of the encoder's depth."""
    size: int = 128
    gaps: tuple[int, ...] = (1, 2, 0, 1)
    """The head's blocks: a convolution over words that far apart, or for 0 attention over the window."""
    epochs: int = 10
    batch_words: int = 1500
    rate: float = 3e-3
    weight_decay: float = 0.1
    dropout: float = 0.12
    swapped: float = 0.4
    """The share of short articles that are also learned with other people's names."""

    def __post_init__(self) -> None:
        if min(self.size, self.epochs, self.batch_words, len(self.depths), len(self.gaps)) < 1:
            raise ValueError("size, epochs and batch_words must be at least 1, and depths and gaps not empty")
        if self.size % 4 or min(self.gaps) < 0:
            raise ValueError("size must be a multiple of 4, and no gap negative")
        if not all(0 <= depth <= 1 for depth in self.depths) or not 0 <= self.dropout < 1:
            raise ValueError("depths must be between 0 and 1, and dropout at least 0 and under 1")


@dataclass(frozen=True)
class Recipe:
    model: ModelConfig
    training: TrainingConfig
    speakers: SpeakersConfig = SpeakersConfig()
    stance: StanceConfig = field(default_factory=StanceConfig)


def read_recipe(name: str, changes: list[str] | None = None) -> Recipe:
    """Read a bundled recipe or a file. Each change is a line of TOML, in which a lone name needs no quotation marks."""
    bundled = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = bundled.get(name, Path(name))
    if not path.is_file():
        raise QuotemillError(f"{name} is neither a file nor a bundled recipe ({', '.join(bundled)})")
    tables: dict[str, dict] = {"model": {}, "training": {}, "speakers": {}, "stance": {}}
    lines = [(change, _BARE_NAME.sub(r'="\1"', change)) for change in changes or []]
    for origin, source in [(name, read_text(path)), *lines]:
        try:
            parsed = tomllib.loads(source)
        except tomllib.TOMLDecodeError as error:
            raise QuotemillError(f"{origin}: not valid TOML: {error}") from error
        for table, values in parsed.items():
            if table not in tables or not isinstance(values, dict):
                raise QuotemillError(f"{origin}: {table} belongs under [model], [training], [speakers] or [stance]")
            tables[table] |= values
    return Recipe(
        settings_from(ModelConfig, tables["model"], name),
        settings_from(TrainingConfig, tables["training"], name),
        settings_from(SpeakersConfig, tables["speakers"], name),
        settings_from(StanceConfig, tables["stance"], name),
    )
