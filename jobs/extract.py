"""Add what is new in the inputs to a dataset of articles and quotations."""

import argparse
import logging
import time
from pathlib import Path
from typing import TYPE_CHECKING

from jobs.console import ProgressDisplay, inert
from jobs.options import CHECKPOINT_HELP, add_engine, add_reading, engine_options, positive, read_options
from model.errors import UsageError

if TYPE_CHECKING:
    from pipeline.record import RunRecord

log = logging.getLogger(__name__)

_WORKERS_A_GPU = 8
"""Each worker holds a copy of the model on the card, and several are needed to prepare text as fast as it reads."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Any other option goes to Apache Beam."
    parser.set_defaults(beam_options=[])
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="JSON Lines files, folders or globs")
    parser.add_argument("--output", required=True, metavar="DIR", help="the dataset's folder, new or existing")
    parser.add_argument("--checkpoint", metavar="REF", help=f"{CHECKPOINT_HELP} (default: the dataset's own, or en)")
    parser.add_argument("--workers", type=positive, metavar="N", help="cores to use (default: all)")
    add_engine(parser)
    add_reading(parser)


def run(args: argparse.Namespace) -> int:
    started = time.perf_counter()
    from transforms.inputs import find_inputs

    if "://" in args.output:
        raise UsageError("--output must be a local folder")
    output, engine = Path(args.output).absolute(), engine_options(args)
    inputs = find_inputs(args.inputs, output)

    from joblib import cpu_count

    from pipeline.extract import plan
    from pipeline.record import RunRecord
    from pipeline.runners import choose_runner
    from transforms.store import Store

    cores, store = cpu_count(), Store(output)
    runner = choose_runner(
        args.beam_options, args.workers, min(cores, _WORKERS_A_GPU) if engine.may_use_gpu else cores, cores
    )
    job, tasks = plan(inputs, store, read_options(args), engine, args.checkpoint, runner.workers)
    failures = ["the run was cut short"]
    try:
        with ProgressDisplay() as progress:
            failures = runner.run(job.steps(), tasks, progress)
    finally:
        record = RunRecord.load(store, job.record.run)
        if failures:
            record.problems += failures
            record.close(store)

    print(inert(_summary(record, output, time.perf_counter() - started)), flush=True)
    for problem in record.problems:
        log.error("%s", problem)
    return int(record.status != "done")


def _summary(record: "RunRecord", output: Path, seconds: float) -> str:
    def counts(by_name: dict[str, int]) -> str:
        listed = ", ".join(f"{count:,} {name}" for name, count in sorted(by_name.items()))
        return f"{sum(by_name.values()):,}" + (f" ({listed})" if listed else "")

    passed_over = record.files_passed_over
    rate = f", {record.words_tagged / seconds:,.0f} words/s on {', '.join(record.engines)}" if record.engines else ""
    lines = {
        "Files": f"{record.files_read:,} read, {record.files_unchanged:,} unchanged",
        "Not read": passed_over
        and f"of an unknown kind: {', '.join(passed_over[:5])}{' ...' * (len(passed_over) > 5)}",
        "Articles": f"{record.articles:,} new, {record.repeats:,} repeats, {record.articles_tagged:,} tagged",
        "Untagged": record.untagged and f"{counts(record.untagged)}: no checkpoint for the language",
        "Dates": record.unread_dates and f"{record.unread_dates:,} could not be read, and are kept in `extra`",
        "Quotations": f"{record.quotations:,}",
        "Rejects": counts(record.rejects),
        "Time": f"{seconds:.1f} s{rate}",
        "Output": output,
    }
    return "\n".join(f"{name:<11} {value}" for name, value in lines.items() if value)
