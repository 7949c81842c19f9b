"""The model card that a new checkpoint starts with."""

import json
from dataclasses import asdict
from pathlib import Path

from quotemill.model.checkpoint import CARD
from quotemill.model.evaluation import report
from quotemill.model.evaluation.metrics import Scores
from quotemill.model.evaluation.speakers import SpeakerScores
from quotemill.model.training.recipe import Recipe


def write_card(
    folder: Path, recipe: Recipe, articles: tuple[int, int, int], spans: Scores | None, speakers: SpeakerScores | None
) -> None:
    """`articles` counts those with labelled quotations, those that a teacher labelled, and those with names."""
    used = {"model": True, "training": spans, "speakers": speakers}
    settings = "\n\n".join(
        "\n".join([f"[{name}]", *(f"{key} = {json.dumps(value)}" for key, value in table.items() if value is not None)])
        for name, table in asdict(recipe).items()
        if used.get(name)
    )
    kinds = ("with labelled quotations", "labelled by a teacher model", "with labelled names or speakers")
    data = "; ".join(f"{count:,} articles {kind}" for count, kind in zip(articles, kinds, strict=True) if count)
    (folder / CARD).write_text(
        f"""# A Quotemill checkpoint

It finds quotations (source, cue, content) in `{recipe.model.language}` text.

## Data

{data}. It finds what their labels count as a quotation, and its use is bound by their
terms and those of the encoder or checkpoint that it started from. Name the data and its terms here before you share it.

## Scores on dev

The best epoch and the confidence model were chosen on these articles, so other text will score lower.

{report.tables(spans, speakers)}

## Recipe

```toml
{settings}
```
""",
        "utf-8",
    )
