"""Give a checkpoint a name head and a resolver, or go on from those it has. Its spans stay exactly as they are."""

import copy
import logging
import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

from quotemill.model import checkpoint as files
from quotemill.model.checkpoint import Checkpoint
from quotemill.model.config import NamesConfig
from quotemill.model.engines import EngineOptions, open_engine
from quotemill.model.evaluation.speakers import SpeakerScores, score_speakers
from quotemill.model.network.cofenet import CofeNet
from quotemill.model.network.devices import choose_device, has_bfloat16
from quotemill.model.network.names import NameHead
from quotemill.model.network.storage import load_network, save_network
from quotemill.model.progress import Progress
from quotemill.model.speakers.labels import SpeakerArticle
from quotemill.model.speakers.resolver import Resolver
from quotemill.model.tagger import Tagger
from quotemill.model.text.windows import Window, by_token_budget, pad
from quotemill.model.training.known import write_known_answer
from quotemill.model.training.recipe import SpeakersConfig
from quotemill.model.training.speakers.examples import Example, example_of
from quotemill.model.training.speakers.fit import States, calibrated, fit
from quotemill.model.training.speakers.learner import Learner
from quotemill.model.training.speakers.swaps import swapped
from quotemill.model.training.work import stored_array

log = logging.getLogger(__name__)

_ARTICLES_A_FILE = 64
_BATCH_SUBWORDS = 1536
_RANGE_SAMPLES = 200


def train_speakers(
    start: Checkpoint,
    train: Sequence[SpeakerArticle],
    dev: Sequence[SpeakerArticle],
    config: SpeakersConfig,
    work: Path,
    device: str,
    progress: Progress,
) -> tuple[Path, SpeakerScores]:
    """Returns the new checkpoint's folder, which is inside `work`, and its scores on dev."""
    tagger, network = Tagger(start, open_engine(start, EngineOptions(device=device))), load_network(start)
    torch.manual_seed(0)
    if network.names is None:
        layers = tuple(sorted({round(depth * network.encoder.depth) for depth in config.depths}))
        network.names = NameHead(network.encoder.width, NamesConfig(layers=layers, size=config.size, gaps=config.gaps))
    learner = Learner(network.names, config.dropout, tagger.resolver)

    def examples(articles: Sequence[SpeakerArticle]) -> list[Example]:
        return [example_of(article, tagger.segment(article.text)) for article in articles if article.text.strip()]

    taught, held_out = examples([*train, *swapped(train, config.swapped, random.Random(0))]), examples(dev)
    states = _stored_states(network.to(choose_device(device)), tagger, [*taught, *held_out], work, progress)
    network.cpu()
    before = copy.deepcopy(learner.state_dict())
    fit(learner, taught, states, config, work, progress)
    if start.names:  # Halfway between the old weights and the new, little of what was known is forgotten.
        learner.load_state_dict({name: (before[name] + after) / 2 for name, after in learner.state_dict().items()})

    log.info("Calibrating the speakers, and rounding the name head to 8 bits")
    samples = tagger.windows([example.words for example in random.Random(0).choices(taught, k=_RANGE_SAMPLES)])
    folder = work / "with-speakers"
    write_checkpoint(start, network, calibrated(learner, held_out, states), samples[:_RANGE_SAMPLES], folder)
    finished = Tagger.load(folder, EngineOptions(device=device, threads=torch.get_num_threads()))
    return folder, score_speakers(dev, finished.tag(article.text for article in dev))


def write_checkpoint(
    start: Checkpoint, network: CofeNet, resolver: Resolver, samples: list[Window], folder: Path
) -> None:
    start.copy_into(folder)
    resolver.save(folder / files.RESOLVER)
    save_network(network, samples, folder, kept=start.folder / files.WEIGHTS)
    write_known_answer(folder)


def _stored_states(network: CofeNet, tagger: Tagger, examples: list[Example], work: Path, progress: Progress) -> States:
    """The encoder runs once. Its states take 3 kB a word for the bundled English checkpoint, so they stay on disk."""
    stored: dict[int, list[np.ndarray]] = {}
    for at in range(0, len(examples), _ARTICLES_A_FILE):
        some, path = examples[at : at + _ARTICLES_A_FILE], work / f"states-{at}.npy"
        windows = [tagger.windows([example.words]) for example in some]
        states = stored_array(path, partial(_encode, network, [window for each in windows for window in each]))
        for example, its_windows in zip(some, windows, strict=True):
            stored[id(example)] = [states[window.words] for window in its_windows]
            states = states[len(example.words) :]
        progress("Encoding articles", at + len(some), len(examples))
    return lambda example: stored[id(example)]


@torch.inference_mode()
def _encode(network: CofeNet, windows: list[Window]) -> np.ndarray:
    states: dict[int, np.ndarray] = {}
    device = network.shapes.weight.device
    for batch in by_token_budget(windows, _BATCH_SUBWORDS):
        codes, firsts = (torch.from_numpy(array).to(device) for array in pad([windows[index] for index in batch]))
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            layers = network.name_inputs(network.layer_states(codes), firsts).half().cpu().numpy()
        states |= {index: row[windows[index].owned] for index, row in zip(batch, layers, strict=True)}
    return np.concatenate([states[index] for index in range(len(windows))])
