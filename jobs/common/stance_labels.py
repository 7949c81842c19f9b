"""What `evaluate` and `train` do when they are given a filled-in sample of stances."""

import argparse
import json
import logging
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from quotemill.jobs.common.console import ProgressDisplay, inert, show_fields
from quotemill.jobs.common.options import engine_options
from quotemill.model.errors import QuotemillError, UsageError

if TYPE_CHECKING:
    from quotemill.model.stance.labels import Example
    from quotemill.pipeline.samples.labels import Label

log = logging.getLogger(__name__)

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


def are_stance_labels(paths: list[Path]) -> bool:
    """Those are spreadsheets, and other labels never are."""
    sheets = [path for path in paths if _is_spreadsheet(path)]
    if 0 < len(sheets) < len(paths):
        raise UsageError(f"{sheets[0]} is a spreadsheet of stances, which cannot go with other kinds of labels")
    return bool(sheets)


def _is_spreadsheet(path: Path) -> bool:
    if path.suffix.lower() == ".txt" and path.is_file():  # Excel's "Unicode text", or the paper's token lines.
        with path.open("rb") as file:
            return not file.read(1024).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{")
    return path.suffix.lower() in _SUFFIXES and not path.is_dir()


def evaluate_stances(args: argparse.Namespace) -> int:
    from joblib import cpu_count

    from quotemill.model.stance.labels import side_of
    from quotemill.pipeline.samples.labels import read_labels
    from quotemill.pipeline.samples.scoring import ANSWERS, answer, figures

    _refuse(args, "checkpoint", "speakers", "plots", "texts")
    labels = read_labels(args.data, args.encoding)
    with ProgressDisplay() as progress:
        answers = answer(labels, args.stance_model, engine_options(args, cpu_count()), progress)
    found = figures(answers)
    if args.json:
        print(json.dumps(found, indent=1))
        return 0
    for label, given in answers.items():
        if args.errors and given != side_of(label.example.stance):
            passage = label.example.passage
            print(inert(f"{label.place}: {label.example.stance}, judged {given}\n  {passage.cue} | {passage.content}"))
    show_fields(
        {
            "Rows": f"{found['rows']:,}",
            "Accuracy": f"{found['accuracy']}% of the rows are answered as labelled",
            "Precision": f"{found['stance_precision']}% of the sides given are right",
            "Flipped": f"{found['stance_flipped']}% of the sides given are the opposite one",
            "Recall": f"{found['stance_recall']}% of the sides taken are found",
            "Macro F1": f"{found['stance_f1']}",
        }
    )
    print("\nLabelled " + "".join(f"{'judged ' + each:>16}" for each in ANSWERS))
    for name, row in found["counts"].items():
        print(f"{name:<9}" + "".join(f"{count:>16,}" for count in row.values()))
    return 0


def train_stances(args: argparse.Namespace) -> int:
    from quotemill.model.stance.models import bundled_adapters, find_adapter
    from quotemill.pipeline.samples.labels import read_labels

    _refuse(args, "speakers", "stances", "texts")
    labels = read_labels(args.data, args.encoding)
    start = args.start_from or Counter(label.language for label in labels).most_common(1)[0][0]
    if not (adapter := find_adapter(start)):
        bundled = ", ".join(bundled_adapters())
        raise UsageError(f"{start!r} has no stance adapter: give --start-from an adapter's folder, or one of {bundled}")
    examples = _examples_in(adapter.language, labels)
    dev = _examples_in(adapter.language, read_labels(args.dev, args.encoding)) if args.dev else []

    from quotemill.model.training.recipe import read_recipe
    from quotemill.model.training.stance.train import train_stance

    config = read_recipe(args.recipe or "tune", args.set).stance
    with ProgressDisplay() as progress:
        train_stance(examples, args.output, start=start, dev=dev, config=config, device=args.device, progress=progress)
    print(inert(f"Wrote {args.output}, from {len(examples):,} rows."))
    print(inert(f"Score it on other rows than these: evaluate FILE --stance-model {args.output}"))
    print(inert(f"Move a dataset to it: stance DIR --stance-model {args.output}"))
    return 0


def _examples_in(language: str, labels: list["Label"]) -> list["Example"]:
    examples = [label.example for label in labels if label.language == language]
    if not examples:
        raise QuotemillError(f"no row is in {language!r}, the language of the adapter to start from")
    if len(examples) < len(labels):
        log.warning("%d rows are not in %r, and are left out", len(labels) - len(examples), language)
    return examples


def _refuse(args: argparse.Namespace, *options: str) -> None:
    for option in (option for option in options if getattr(args, option)):
        raise UsageError(f"--{option} is not for a spreadsheet of stances")
