"""The arguments of the commands that work on an existing dataset."""

import argparse
from datetime import date
from typing import TYPE_CHECKING

from quotemill.jobs.common.options import CHECKPOINT_HELP

if TYPE_CHECKING:
    from quotemill.pipeline.dataset import Dataset


def add_dataset(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="DIR", help="the dataset: a local folder, s3:// or gs://")


def add_checkpoint(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--checkpoint", metavar="REF", help=f"an id in DIR, {CHECKPOINT_HELP} (default: the live ones)")


def add_dates(parser: argparse.ArgumentParser, what: str) -> None:
    for name, side in (("--since", "or after"), ("--until", "or before")):
        parser.add_argument(name, type=day, metavar="YYYY-MM-DD", help=f"only {what} published on {side} that day")


def day(value: str) -> date:
    return date.fromisoformat(value)


def open_dataset(args: argparse.Namespace) -> "Dataset":
    from quotemill.pipeline.dataset import Dataset

    return Dataset.open(args.dataset)
