"""The arguments of the commands that work on an existing dataset."""

import argparse
from typing import TYPE_CHECKING

from jobs.options import CHECKPOINT_HELP
from model.errors import QuotemillError

if TYPE_CHECKING:
    from pipeline.log import Log


def add_dataset(parser: argparse.ArgumentParser, *, checkpoint: bool = True) -> None:
    parser.add_argument("dataset", metavar="DIR", help="the dataset: a local folder, s3:// or gs://")
    if checkpoint:
        parser.add_argument("--checkpoint", required=True, metavar="REF", help=f"an id in DIR, {CHECKPOINT_HELP}")


def open_dataset(args: argparse.Namespace) -> "Log":
    from pipeline.log import Log
    from transforms.stores import open_store

    log = Log(open_store(args.dataset))
    if not log.commits and not log.store.entries("runs"):
        raise QuotemillError(f"{log.store.location} is not a dataset: `extract` has never run on it")
    return log
