"""Add what is new in the inputs to a dataset of articles and quotations."""

import argparse
from typing import TYPE_CHECKING

from quotemill.jobs.common.console import by_language, inert, show_fields
from quotemill.jobs.common.options import CHECKPOINT_HELP, add_reading, engine_options, read_options
from quotemill.jobs.common.running import add_running, report_run, run_job, runner_for

if TYPE_CHECKING:
    from quotemill.pipeline.dataset import Dataset
    from quotemill.transforms.archives.inputs import Inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="files, folders or globs: local, s3:// or gs://")
    parser.add_argument("--output", required=True, metavar="DIR", help="the dataset's folder, new or existing")
    parser.add_argument(
        "--checkpoint", metavar="REF", help=f"{CHECKPOINT_HELP} (default: the dataset's own, or the bundled ones)"
    )
    parser.add_argument("--dry-run", action="store_true", help="show what would be done, and write nothing")
    add_running(parser)
    add_reading(parser)


def run(args: argparse.Namespace) -> int:
    from quotemill.pipeline.dataset import Dataset
    from quotemill.pipeline.night import begin_night, wants_a_stance_model
    from quotemill.transforms.archives.inputs import find_inputs
    from quotemill.transforms.stores import open_store

    dataset = Dataset(open_store(args.output))
    places, engine = [*args.inputs, args.output], engine_options(args)
    runner = runner_for(args, places) if args.beam_options else None  # A slip in them is refused before any work.
    inputs = find_inputs(args.inputs, dataset.location)
    if args.dry_run:
        _show_plan(args, inputs, dataset)
        return 0
    night = begin_night(inputs, dataset, read_options(args), args.checkpoint)
    if night.record.finished_at:
        status = report_run(night.record, dataset.location)
    else:
        from quotemill.pipeline.extract import plan_extract

        runner = runner or runner_for(args, places)
        status = run_job(plan_extract(night, engine, runner.workers), runner, dataset.store)
    if not wants_a_stance_model(night):
        return status

    from quotemill.pipeline.stance import plan_stance

    runner = runner or runner_for(args, places)
    return max(status, run_job(plan_stance(dataset, None, engine, runner.workers), runner, dataset.store))


def _show_plan(args: argparse.Namespace, inputs: "Inputs", dataset: "Dataset") -> None:
    from quotemill.pipeline.dataset.checkpoints import named_for_extract
    from quotemill.pipeline.dataset.inventory import Inventory
    from quotemill.pipeline.night import changed_files

    named = [named_for_extract(dataset, args.checkpoint)] if args.checkpoint else []
    checkpoints = {choice.language: choice.id for choice in named} | dataset.log.live
    files = changed_files(dataset, inputs, read_options(args))
    for file in files:
        print(inert(f"Would read  {file.path}"))
    size = sum(file.size for file in files) / 1e6
    show_fields(
        {
            "Files": f"{len(files):,} to read ({size:,.1f} MB), {len(inputs.files) - len(files):,} unchanged",
            "Not read": inputs.passed_over and f"{len(inputs.passed_over):,} of an unknown kind",
            "Unfinished": f"{len(Inventory(dataset).unfinished()):,} parts from earlier runs",
            "Targets": "; ".join(dataset.log.targets),
            "Checkpoint": by_language(checkpoints) or "the bundled one of each language",
            "Output": dataset.location,
        }
    )
