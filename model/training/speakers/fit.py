"""Train the name head and the resolver on the encoder's stored states, and calibrate the confidence."""

import logging
import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from quotemill.model.evaluation.speakers import same_name
from quotemill.model.progress import Progress
from quotemill.model.speakers.resolver import EVIDENCE, Resolver
from quotemill.model.speakers.tags import Tags
from quotemill.model.training.recipe import SpeakersConfig
from quotemill.model.training.regression import logistic_regression
from quotemill.model.training.speakers.examples import Example
from quotemill.model.training.speakers.learner import Learner
from quotemill.model.training.work import save_state

log = logging.getLogger(__name__)

States = Callable[[Example], list[np.ndarray]]
"""The encoder's states for each window of an example."""

_WARMUP = 0.03


def fit(
    learner: Learner,
    examples: Sequence[Example],
    states: States,
    config: SpeakersConfig,
    work: Path,
    progress: Progress,
) -> None:
    """The state is saved in `work` after each epoch, and the same call goes on from it."""
    adam = torch.optim.AdamW(learner.parameters(), betas=(0.9, 0.98), weight_decay=config.weight_decay, fused=True)
    done, path = 0, work / "speakers.pt"
    if path.exists():
        state = torch.load(path, weights_only=True)
        learner.load_state_dict(state["learner"])
        adam.load_state_dict(state["adam"])
        done = state["epochs"]
    learner.train()
    for epoch in range(done, config.epochs):
        torch.manual_seed(epoch)
        batches, total = list(_batches(random.Random(epoch).sample(examples, len(examples)), config.batch_words)), 0.0
        for step, batch in enumerate(batches):
            share = (epoch + (step + 0.5) / len(batches)) / config.epochs
            adam.param_groups[0]["lr"] = config.rate * min(share / _WARMUP, 1 - share)
            loss = torch.stack([learner.loss(*pair) for pair in _tagged(learner, batch, states)]).sum()
            (loss / config.batch_words).backward()
            nn.utils.clip_grad_norm_(learner.parameters(), 1.0, foreach=True)
            adam.step()
            adam.zero_grad()
            total += loss.item()
            progress(f"Speakers, epoch {epoch + 1} of {config.epochs}", step + 1, len(batches))
        log.info("Speakers, epoch %d: loss %.1f an article", epoch + 1, total / len(examples))
        save_state({"learner": learner.state_dict(), "adam": adam.state_dict(), "epochs": epoch + 1}, path)
    learner.eval()


def _batches(examples: Sequence[Example], words: int) -> Iterator[list[Example]]:
    batch: list[Example] = []
    for example in examples:
        batch.append(example)
        if sum(len(each.words) for each in batch) >= words:
            yield batch
            batch = []
    if batch:
        yield batch


def _tagged(learner: Learner, batch: Sequence[Example], states: States) -> Iterator[tuple[Example, Tags]]:
    outputs = learner.outputs([window for example in batch for window in states(example)])
    return zip(batch, map(Tags.of, outputs.split([len(example.words) for example in batch])), strict=True)


@torch.no_grad()
def calibrated(learner: Learner, dev: Sequence[Example], states: States) -> Resolver:
    """Fit the confidence to whether each source's likeliest party has the right name."""
    weights = {name: weight.detach().numpy() for name, weight in learner.weights.items()}
    resolver, evidence, right = Resolver(weights), [], []
    for example in (each for each in dev if each.article.is_linked):
        tags = Tags.of(learner.outputs(states(example)).numpy())
        resolution, article = resolver.resolve(example.words, tags, example.sources), example.article
        for at, speaker in enumerate(resolution.likeliest(example.words)):
            if speaker.name and example.is_real[at]:
                evidence.append(resolution.evidence[at])
                right.append(same_name(article.text, article.parties[example.speakers[at]], speaker.name))
    return Resolver(weights | {"confidence": logistic_regression(np.reshape(evidence, (-1, EVIDENCE)), right)})
