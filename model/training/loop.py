"""The training loop. It saves its state as it goes, and keeps the weights that score best on dev."""

import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from quotemill.model.network.cofenet import CofeNet
from quotemill.model.progress import Progress
from quotemill.model.text.subwords import Vocabulary
from quotemill.model.training.examples import Example, make_batches
from quotemill.model.training.optimizer import Optimizer
from quotemill.model.training.work import SAVE_SECONDS, save_state

log = logging.getLogger(__name__)


def fit(
    optimizer: Optimizer,
    vocabulary: Vocabulary,
    examples_of: Callable[[int], Sequence[Example]],
    score: Callable[[CofeNet], float],
    work: Path,
    progress: Progress,
) -> None:
    """Train `optimizer.network`, going on from the state in `work`, and leave it with its best weights.

    Each epoch's batches and each step's dropout follow from the seed, so a resumed run ends like an unbroken one.
    """
    network, config = optimizer.network, optimizer.config
    place: dict[str, Any] = {"epoch": 0, "step": 0, "best": -1.0}
    if (work / "state.pt").exists():
        state = torch.load(work / "state.pt", map_location=optimizer.device, weights_only=True)
        network.load_state_dict(state["network"])
        optimizer.adam.load_state_dict(state["adam"])
        optimizer.refresh()
        place = state["place"]
        log.info("Resuming after %d epochs and %d steps", place["epoch"], place["step"])

    def save_progress() -> float:
        save_state(
            {"network": network.state_dict(), "adam": optimizer.adam.state_dict(), "place": place}, work / "state.pt"
        )
        return time.monotonic()

    saved = time.monotonic()
    for epoch in range(place["epoch"], config.epochs):
        seed = config.seed * 1000 + epoch
        batches = make_batches(examples_of(epoch), vocabulary, network.config.window, config.batch_tokens, seed)
        losses = []
        if epoch:
            optimizer.settle()
        for step in range(place["step"], len(batches)):
            torch.manual_seed(seed * 1_000_000 + step)
            losses.append(optimizer.step(batches[step], (epoch + (step + 0.5) / len(batches)) / config.epochs))
            place["step"] = step + 1
            progress(f"Epoch {epoch + 1} of {config.epochs}", step + 1, len(batches))
            if time.monotonic() - saved > SAVE_SECONDS:
                saved = save_progress()
        figure = score(optimizer.working.eval())
        optimizer.working.train()
        log.info("Epoch %d: loss %.3f, dev span F1 %.1f", epoch + 1, sum(losses) / max(1, len(losses)), figure)
        if figure > place["best"]:
            save_state(network.state_dict(), work / "best.pt")
        place = {"epoch": epoch + 1, "step": 0, "best": max(figure, place["best"])}
        saved = save_progress()
    network.load_state_dict(torch.load(work / "best.pt", map_location=optimizer.device, weights_only=True))
