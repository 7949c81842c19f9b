"""Train a checkpoint on labelled articles, or adapt the stance model to a labelled sample."""

import argparse
import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from quotemill.jobs.common.console import ProgressDisplay
from quotemill.jobs.common.options import CHECKPOINT_HELP, add_device, add_sheet_encoding, add_texts, labelled_texts
from quotemill.jobs.common.stance_corpus import train_on_articles
from quotemill.jobs.common.stance_labels import are_stance_labels, train_stances
from quotemill.model.errors import UsageError

if TYPE_CHECKING:
    from quotemill.model.training.plan import TrainingPlan

log = logging.getLogger(__name__)

Article = TypeVar("Article")

DATA_HELP = "brat folders or JSON Lines files; of a corpus with train and dev parts, those parts"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", nargs="*", type=Path, metavar="DATA", help=f"{DATA_HELP}; or samples from `stance`")
    parser.add_argument(
        "--stances", nargs="+", type=Path, metavar="DATA", help="articles with labelled stances: train a stance adapter"
    )
    add_sheet_encoding(parser)
    add_training_arguments(parser, "small, or tune with --start-from")


def add_training_arguments(parser: argparse.ArgumentParser, default_recipe: str) -> None:
    parser.add_argument("--output", required=True, type=Path, metavar="DIR", help="the new checkpoint folder")
    parser.add_argument("--dev", nargs="+", type=Path, metavar="DATA", help="held-out labelled articles")
    parser.add_argument(
        "--speakers",
        nargs="+",
        default=[],
        type=Path,
        metavar="DATA",
        help="labelled names and speakers; with no other DATA, only the speakers of --start-from are trained",
    )
    parser.add_argument("--recipe", help=f"a bundled recipe or a TOML file (default: {default_recipe})")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change the recipe, as in training.epochs=2"
    )
    parser.add_argument("--start-from", metavar="REF", help=f"go on from a checkpoint: {CHECKPOINT_HELP}")
    add_texts(parser)
    add_device(parser)


def run(args: argparse.Namespace) -> int:
    if are_stance_labels(args.data):
        return train_stances(args)
    if args.stances:
        return train_on_articles(args)
    if not args.data and not (args.speakers and args.start_from):
        raise UsageError("give labelled quotations, or --speakers with --start-from")
    return follow(read_plan(args, "tune" if args.start_from else "small"), args)


def read_plan(args: argparse.Namespace, default_recipe: str) -> "TrainingPlan":
    from quotemill.model.checkpoint import find_checkpoint
    from quotemill.model.training.corpora import read_corpora
    from quotemill.model.training.plan import TrainingPlan
    from quotemill.model.training.recipe import read_recipe
    from quotemill.model.training.speakers.corpora import read_speaker_corpora

    recipe = read_recipe(args.recipe or default_recipe, args.set)
    start = find_checkpoint(args.start_from) if args.start_from else None
    if start:
        if any(change.startswith("model.") for change in args.set):
            raise UsageError(
                "--start-from takes the model's settings from that checkpoint, so --set cannot change them"
            )
        recipe = replace(recipe, model=start.config)
    texts = labelled_texts(args)
    train, dev = _split(partial(read_corpora, texts=texts), args.data, args.dev or [])
    speakers_train, speakers_dev = _split(partial(read_speaker_corpora, texts=texts), args.speakers, [])
    return TrainingPlan(
        recipe=recipe, train=train, dev=dev, start=start, speakers_train=speakers_train, speakers_dev=speakers_dev
    )


def _split(
    read: Callable[[list[Path]], list[Article]], data: list[Path], held_out: list[Path]
) -> tuple[list[Article], list[Article]]:
    from quotemill.model.training.corpora import find_split

    if not data:
        return [], []
    train = read([find_split(path, "train") or path for path in data])
    if held_out:
        dev = read([find_split(path, "dev") or path for path in held_out])
    elif parts := [part for path in data if (part := find_split(path, "dev"))]:
        dev = read(parts)
    else:
        dev = train[::10]
        del train[::10]
        log.info("No dev articles were given, so every tenth article is held out")
    log.info("%d training articles and %d for dev", len(train), len(dev))
    return train, dev


def follow(plan: "TrainingPlan", args: argparse.Namespace) -> int:
    from quotemill.model.evaluation import report
    from quotemill.model.training.train import train

    with ProgressDisplay() as progress:
        results = train(plan, args.output, args.device, progress)
    print(f"Wrote {args.output}. Scores on dev:\n\n{report.tables(*results)}")
    return 0
