"""Make a stance adapter, from a public entailment model or from another adapter."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from tokenizers import Tokenizer
from torch import Tensor

from quotemill.model.adapter import DIFFERENCE, Base, write_settings
from quotemill.model.engines.torch_engine import TorchEngine
from quotemill.model.errors import QuotemillError
from quotemill.model.evaluation.stances import score_stances
from quotemill.model.folder import CARD, TOKENIZER
from quotemill.model.network.deberta import Deberta
from quotemill.model.network.devices import choose_device
from quotemill.model.network.eight_bits import input_ranges
from quotemill.model.network.graph import save_weights
from quotemill.model.network.low_rank import adapt, learned, linear_layers, merge, with_ranges
from quotemill.model.progress import Progress, silent
from quotemill.model.stance.building import load_base
from quotemill.model.stance.judge import verdict_of
from quotemill.model.stance.labels import SIDES, UNRELATED, Example
from quotemill.model.stance.models import find_adapter
from quotemill.model.stance.prompts import Prompter
from quotemill.model.text.windows import Window
from quotemill.model.training.stance.config import StanceConfig
from quotemill.model.training.stance.fit import calibrate, fit
from quotemill.model.training.work import claim_work_folder

_RANGE_SAMPLES = 128
_REPORT_EVERY = 256
_GOING_ON = 1 / 3
"""The share of the rate at which an adapter goes on learning, so that a small sample does not undo the rest."""


def train_stance(
    examples: Sequence[Example],
    output: Path,
    *,
    start: str | Path = "en",
    dev: Sequence[Example] = (),
    config: StanceConfig | None = None,
    device: str = "auto",
    progress: Progress = silent,
) -> dict[str, float] | None:
    """Write the adapter folder `output`, and give its scores on `dev`, which also calibrates it.

    `start` is an adapter, or else the base. Work in progress lives in `<output>.work`.
    """
    if not any(example.stance in SIDES for example in examples):
        raise QuotemillError("no labelled quotation takes a side, so there is nothing to learn from")
    config, adapter = config or StanceConfig(), find_adapter(start)
    base = adapter.base if adapter else Base.pin(str(start))
    if adapter:
        config = replace(config, language=adapter.language, least=adapter.least, rate=config.rate * _GOING_ON)
    plan = ascii((config, base, adapter and adapter.id, examples, dev))
    work, source = claim_work_folder(output, hashlib.sha256(plan.encode()).hexdigest()), base.fetch()
    prompter = Prompter(Tokenizer.from_file(str(source / TOKENIZER)))

    torch.manual_seed(config.seed)
    network = _learner(source, adapter.read(DIFFERENCE, safetensors.torch.load_file) if adapter else None, config)
    fit(network.to(choose_device(device)), prompter, examples, config, work, progress)
    scores = _calibrated(network, prompter, dev, config.least, progress) if dev else None

    folder = work / "adapter"
    folder.mkdir(exist_ok=True)
    spread = examples[:: max(1, len(examples) // _RANGE_SAMPLES)]
    save_difference(learned(network), source, [prompter.window(each.target, each.passage) for each in spread], folder)
    write_settings(folder, base, language=config.language, least=config.least)
    _write_card(folder, base, config, len(examples), scores)
    folder.replace(output)
    shutil.rmtree(work)
    return scores


def _learner(source: Path, earlier: dict[str, Tensor] | None, config: StanceConfig) -> Deberta:
    network = load_base(source)
    if earlier is None:
        top = [f"layers.{at}." for at in range(len(network.layers))[-config.layers :]]
        adapt(network, dict.fromkeys(linear_layers(network, *top, "pooler"), config.rank))
    else:
        ranks = {name.removesuffix(".down"): len(each) for name, each in earlier.items() if name.endswith(".down")}
        adapt(network, ranks)
        network.load_state_dict(earlier, strict=False)
    network.classifier.requires_grad_(True)
    return network


def _calibrated(
    network: Deberta, prompter: Prompter, dev: Sequence[Example], least: float, progress: Progress
) -> dict[str, float]:
    """Calibrate the network on `dev`, and score it there."""
    windows = [prompter.window(each.target, each.passage) for each in dev]
    engine, tables = TorchEngine(network), []
    for at in range(0, len(windows), _REPORT_EVERY):
        tables += engine.tables(windows[at : at + _REPORT_EVERY])
        progress("Calibrating", len(tables), len(windows))
    before = torch.from_numpy(np.concatenate(tables))
    stances = [each.stance for each in dev]
    after = calibrate(network.classifier, before, stances)
    verdicts = [verdict_of(chances, least) for chances in after.softmax(1).numpy()]
    return score_stances(stances, [verdict.stance if verdict else UNRELATED for verdict in verdicts])


def save_difference(weights: dict[str, Tensor], source: Path, samples: Sequence[Window], folder: Path) -> None:
    difference = {name: each if name.startswith("classifier.") else each.half() for name, each in weights.items()}
    network = load_base(source)
    merge(network, difference)
    ranges = input_ranges(network, samples, lambda name, _: name.startswith("layers."))
    save_weights(with_ranges(difference, ranges), folder / DIFFERENCE)


def _write_card(folder: Path, base: Base, config: StanceConfig, examples: int, scores: dict[str, float] | None) -> None:
    figures = ", ".join(f"`{name}` {value}" for name, value in scores.items()) if scores else "None were held out"
    settings = "\n".join(f"{name} = {json.dumps(value)}" for name, value in asdict(config).items())
    (folder / CARD).write_text(
        f"""# A Quotemill stance adapter

It judges whether a quotation in `{config.language}` text is for or against a target.

## Data

{examples:,} labelled quotations. Its use is bound by their terms, those of {base.model}, and those of any adapter
that it started from. Name the data and its terms here before you share it.

## Scores on held-out quotations

{figures}.

## Settings

```toml
{settings}
```
""",
        "utf-8",
    )
