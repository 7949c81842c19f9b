"""Train the network that finds spans, its linker and its confidence: from labels, and from a teacher if given."""

import copy
import logging
import random
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from tokenizers import Tokenizer

from quotemill.model import checkpoint as files
from quotemill.model.adapter import Base
from quotemill.model.checkpoint import Checkpoint
from quotemill.model.engines import EngineOptions, open_engine
from quotemill.model.engines.torch_engine import TorchEngine
from quotemill.model.errors import QuotemillError
from quotemill.model.evaluation.metrics import Scores, Tally, score_all
from quotemill.model.folder import write_json
from quotemill.model.network import adapted
from quotemill.model.network.cofenet import CofeNet
from quotemill.model.network.devices import choose_device
from quotemill.model.network.encoders import pretrained_encoder
from quotemill.model.network.storage import load_network, save_network
from quotemill.model.progress import Progress
from quotemill.model.quotation import LabelledArticle
from quotemill.model.spans.decoding import viterbi
from quotemill.model.spans.labels import ROLES, spans_of
from quotemill.model.spans.schemes import SCHEMES
from quotemill.model.speakers.tags import split_output
from quotemill.model.tagger import Tagger
from quotemill.model.text.sentences import SentenceSplitter
from quotemill.model.text.subwords import Vocabulary
from quotemill.model.text.windows import cut_windows
from quotemill.model.text.words import plain_text, split_words
from quotemill.model.training.calibration import calibrate
from quotemill.model.training.compose import compose
from quotemill.model.training.examples import Example, label_words, make_batches
from quotemill.model.training.known import write_known_answer
from quotemill.model.training.links import learn_linker
from quotemill.model.training.loop import fit
from quotemill.model.training.optimizer import Optimizer
from quotemill.model.training.plan import TrainingPlan
from quotemill.model.training.pruning import prune
from quotemill.model.training.restyle import restyle
from quotemill.model.training.teaching import teach
from quotemill.model.training.transitions import start_transitions
from quotemill.model.training.vocabulary import trim_vocabulary

log = logging.getLogger(__name__)

_PRUNING_BATCHES = 32
_RANGE_SAMPLES = 100


def train_spans(plan: TrainingPlan, work: Path, device: str, progress: Progress) -> tuple[Path, Scores]:
    config = plan.recipe.training
    scheme = SCHEMES[plan.recipe.model.scheme]

    def learnable(articles: Sequence[LabelledArticle]) -> list[LabelledArticle]:
        return [replace(each, triplets=tuple(map(scheme.learnable, each.triplets))) for each in articles]

    plan = replace(plan, train=learnable(plan.train), dev=learnable(plan.dev))
    if config.freeze_network:
        return _train_links(plan, work / "checkpoint", device)
    if plan.start and config.rank:
        raise QuotemillError("an adapter starts from a public encoder: rank does not go with --start-from")
    chosen = choose_device(device)
    torch.manual_seed(config.seed)
    base = Base.pin(plan.recipe.model.encoder) if config.rank else None
    network, vocabulary, sentences = _starting_point(plan, base)

    def example(article: LabelledArticle, text: str) -> Example:
        words = split_words(text, sentences)
        return Example(words, scheme.from_bio(label_words(words, article.triplets)))

    def labelled(seed: int) -> list[tuple[LabelledArticle, Example]]:
        return [(article, example(article, text)) for article, text in _varied(plan, seed)]

    pool = [split_words(text, sentences) for text in plan.unlabelled]
    taught = teach(plan.teacher, pool, work, progress) if plan.teacher else []

    def examples_of(epoch: int) -> list[Example]:
        repeats = config.gold_repeats if taught else 1
        seeds = range(config.seed * 1000 + epoch * repeats, config.seed * 1000 + (epoch + 1) * repeats)
        return taught + [each for seed in seeds for _, each in labelled(seed)]

    articles, examples = zip(*labelled(config.seed), strict=True)
    if config.trim_vocabulary:
        vocabulary = trim_vocabulary(network, vocabulary, (each.words for each in (*taught, *examples)))
    if not plan.start:
        start_transitions(network, config.transitions, examples)
    samples = make_batches([*examples, *taught], vocabulary, network.config.window, config.batch_tokens, config.seed)
    imitated = copy.deepcopy(network) if config.keep_speakers else None
    if config.prunes:
        log.info("Pruning the encoder")
        prune(network, samples[:_PRUNING_BATCHES], config)
    dev = [example(article, article.text) for article in plan.dev]
    fit(
        Optimizer(network, config, chosen, imitated),
        vocabulary,
        examples_of,
        lambda n: _span_f1(n, vocabulary, dev),
        work,
        progress,
    )

    log.info("Learning links, rounding to 8 bits and calibrating")
    folder = work / "checkpoint"
    folder.mkdir(exist_ok=True)
    learn_linker(articles, [each.words for each in examples], config.seed).save(folder / files.LINKER)
    windows = [window for batch in samples for _, window in batch][:_RANGE_SAMPLES]
    if base:
        adapted.save_adapted(network, base, windows, folder)
    else:
        save_network(network, windows, folder)
        vocabulary.tokenizer.save(str(folder / files.TOKENIZER), pretty=False)
    if plan.start and network.names:
        shutil.copyfile(plan.start.folder / files.RESOLVER, folder / files.RESOLVER)
    write_json(folder / files.SENTENCES, sentences.parameters, compact=True)
    write_json(folder / files.CONFIDENCE, {})
    write_known_answer(folder)
    return folder, _calibrate(plan, folder, device)


def _train_links(plan: TrainingPlan, folder: Path, device: str) -> tuple[Path, Scores]:
    if not plan.start or plan.teacher:
        raise QuotemillError("freeze_network keeps a checkpoint's network: it needs --start-from, and takes no teacher")
    log.info("Learning links and calibrating")
    plan.start.copy_into(folder)
    seed, sentences = plan.recipe.training.seed, SentenceSplitter(plan.start.read_json(files.SENTENCES))
    articles, texts = zip(*_varied(plan, seed), strict=True)
    learn_linker(articles, [split_words(text, sentences) for text in texts], seed).save(folder / files.LINKER)
    return folder, _calibrate(plan, folder, device)


def _varied(plan: TrainingPlan, seed: int) -> list[tuple[LabelledArticle, str]]:
    """The training articles and passages composed from them, each with its text as restyled."""
    config, chance = plan.recipe.training, random.Random(seed)
    articles = [*plan.train, *compose(plan.train, round(config.composed * len(plan.train)), chance)]
    return [(article, restyle(article.text, config.restyled, chance)) for article in articles]


def _starting_point(plan: TrainingPlan, base: Base | None) -> tuple[CofeNet, Vocabulary, SentenceSplitter]:
    config, start = plan.recipe.model, plan.start
    teacher = plan.teacher and plan.teacher.checkpoint.config
    if teacher and teacher.language != config.language:
        raise QuotemillError(f"the teacher's language is {teacher.language}, and the student's {config.language}")
    if teacher and (teacher.histories, teacher.scheme) != (config.histories, config.scheme):
        raise QuotemillError("the student's table must have the teacher's shape: give both the same k and scheme")
    if teacher and "crf" in (config.head, teacher.head):
        raise QuotemillError("a CRF has no per-word probabilities to distil: use the cofe or softmax head")
    if plan.recipe.training.keep_speakers and not (start and start.names):
        raise QuotemillError("keep_speakers needs --start-from, with a checkpoint that has speakers of its own")
    if start:
        network = load_network(start)
        network.config = config
        if not plan.recipe.training.keep_speakers:
            network.names = None  # A name head is of no use once its encoder changes.
        tokenizer = Tokenizer.from_file(str(start.folder / files.TOKENIZER))
        return network, Vocabulary(tokenizer), SentenceSplitter(start.read_json(files.SENTENCES))
    if base:
        network, tokenizer = adapted.learner(base.fetch(), config, plan.recipe.training.rank)
    else:
        encoder, tokenizer = pretrained_encoder(config)
        network = CofeNet(encoder, config)
    return network, Vocabulary(tokenizer), SentenceSplitter.train(plain_text(article.text) for article in plan.train)


def _span_f1(network: CofeNet, vocabulary: Vocabulary, dev: Sequence[Example]) -> float:
    """Exact span F1, averaged over the roles that are labelled."""
    windows = [window for each in dev for window in cut_windows(each.words, vocabulary, network.config.window)]
    first = np.concatenate([each.words.opens_paragraph for each in dev])
    table, _ = split_output(np.concatenate(TorchEngine(network).tables(windows)), network.config.histories)
    answers = viterbi(table, first)
    wanted, found = (
        spans_of(SCHEMES[network.config.scheme].to_bio(labels, first), first)
        for labels in (np.concatenate([each.labels for each in dev]), answers)
    )
    tallies = [Tally() for _ in ROLES]
    for role, tally in enumerate(tallies):
        tally.add(*(map(tuple, spans[spans[:, 0] == role].tolist()) for spans in (wanted, found)))
    return fmean(tally.f1 for tally in tallies if tally.wanted)


def _calibrate(plan: TrainingPlan, folder: Path, device: str) -> Scores:
    """Calibration and scoring run on the finished files, through the engine that users will run."""
    config = plan.recipe.training
    checkpoint = Checkpoint(folder)
    tagger = Tagger(checkpoint, open_engine(checkpoint, EngineOptions(device=device, threads=torch.get_num_threads())))
    composed = compose(plan.dev, round(config.composed * len(plan.dev)), random.Random(config.seed))
    tagger.confidence = calibrate(tagger, plan.dev, composed)
    write_json(folder / files.CONFIDENCE, asdict(tagger.confidence))
    return score_all(plan.dev, tagger.tag(article.text for article in plan.dev))
