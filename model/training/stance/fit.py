"""The training loop of a stance adapter, and its calibration."""

import logging
import random
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from quotemill.model.network.deberta import Deberta
from quotemill.model.network.devices import has_bfloat16
from quotemill.model.network.low_rank import learned
from quotemill.model.progress import Progress
from quotemill.model.stance.labels import AGAINST, FOR, NEUTRAL, SIDES, STANCES, UNRELATED, Example
from quotemill.model.stance.prompts import Prompter
from quotemill.model.stance.target import Target
from quotemill.model.text.windows import Window, pad
from quotemill.model.training.regression import minimised
from quotemill.model.training.stance.config import StanceConfig
from quotemill.model.training.work import SAVE_SECONDS, save_state

log = logging.getLogger(__name__)

_WARMUP = 0.04
_SORTED_BATCHES = 12
_SHARES = {FOR: 0.25, AGAINST: 0.25, NEUTRAL: 0.36, UNRELATED: 0.14}

Batch = list[tuple[Window, int]]


def fit(
    network: Deberta,
    prompter: Prompter,
    examples: Sequence[Example],
    config: StanceConfig,
    work: Path,
    progress: Progress,
) -> None:
    """The state is saved in `work` as it goes, and the same call goes on from it."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    adam, device = torch.optim.AdamW(weights, betas=(0.9, 0.98), fused=True), weights[0].device
    chance = random.Random(config.seed)
    batches = [batch for _ in range(config.epochs) for batch in _epoch(examples, prompter, config, chance)]
    done, path = 0, work / "stance.pt"
    if path.exists():
        state = torch.load(path, weights_only=True)
        network.load_state_dict(state["learned"], strict=False)
        adam.load_state_dict(state["adam"])
        done = state["steps"]
    if has_bfloat16(device):  # Otherwise each step would convert the frozen layers again.
        for layer in network.modules():
            if isinstance(layer, nn.Linear) and not layer.weight.requires_grad:
                layer.bfloat16()
    saved, losses = time.monotonic(), []
    for step, batch in enumerate(batches[done:], done + 1):
        share = (step - 0.5) / len(batches)
        adam.param_groups[0]["lr"] = config.rate * min(share / _WARMUP, 1, 1.5 * (1 - share))
        windows, stances = zip(*batch, strict=True)
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            scores = network(*(torch.from_numpy(array).to(device) for array in pad(windows)))[:, 0]
        loss = functional.cross_entropy(scores.float(), torch.tensor(stances, device=device))
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
        adam.step()
        adam.zero_grad()
        losses.append(loss.item())
        progress("Training stance", step, len(batches))
        if time.monotonic() - saved > SAVE_SECONDS or step == len(batches):
            log.info("Stance, step %d of %d: loss %.3f", step, len(batches), sum(losses) / len(losses))
            save_state({"learned": learned(network), "adam": adam.state_dict(), "steps": step}, path)
            saved, losses = time.monotonic(), []
    network.float()


def _epoch(examples: Sequence[Example], prompter: Prompter, config: StanceConfig, chance: random.Random) -> list[Batch]:
    drawn = list(examples)
    if 0 < config.most_examples < len(examples):
        kinds = {stance: [each for each in examples if each.stance == stance] for stance in STANCES}
        counts = {stance: min(len(kinds[stance]), round(_SHARES[stance] * config.most_examples)) for stance in STANCES}
        drawn = [each for stance in STANCES for each in chance.sample(kinds[stance], counts[stance])]
    chance.shuffle(drawn)
    varied = [_turned(each) if chance.random() < config.turned else each for each in drawn]
    prompts = [(prompter.window(each.target, each.passage), STANCES.index(each.stance)) for each in varied]
    batches, stretch = [], config.batch * _SORTED_BATCHES
    for start in range(0, len(prompts), stretch):
        alike = sorted(prompts[start : start + stretch], key=lambda prompt: len(prompt[0].codes))
        batches += [alike[at : at + config.batch] for at in range(0, len(alike), config.batch)]
    chance.shuffle(batches)
    return batches


def _turned(example: Example) -> Example:
    if not example.opposite:
        return example
    stance = SIDES[1 - SIDES.index(example.stance)] if example.stance in SIDES else example.stance
    return replace(example, target=Target(example.opposite, example.target.also), stance=stance)


def calibrate(classifier: nn.Linear, scores: Tensor, stances: Sequence[str]) -> Tensor:
    """Fit one temperature, and a bias for each stance, to held-out `scores`, and fold them into the classifier.

    The biases undo the balancing of the training examples. Returns the scores as they are now.
    """
    wanted = torch.tensor([STANCES.index(stance) for stance in stances])

    def loss(change: Tensor) -> Tensor:
        return functional.cross_entropy(scores * change[0].exp() + change[1:], wanted, reduction="sum")

    change = minimised(loss, 1 + len(STANCES), pull=2).float()
    with torch.no_grad():
        scale, biases = change[0].exp().item(), change[1:].to(classifier.bias.device)
        classifier.weight *= scale
        classifier.bias.mul_(scale).add_(biases)
        return scores * scale + change[1:]
