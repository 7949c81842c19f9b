"""Tag the stored articles with another checkpoint, beside the live rows."""

import argparse
from datetime import date

from jobs.dataset import add_dataset, open_dataset
from jobs.options import engine_options
from jobs.running import add_running, run_job, runner_for
from model.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset(parser)
    for name, side in (("--since", "or after"), ("--until", "or before")):
        parser.add_argument(name, type=day, metavar="YYYY-MM-DD", help=f"parts with an article published on {side} it")
    add_running(parser)


def day(value: str) -> date:
    return date.fromisoformat(value)


def run(args: argparse.Namespace) -> int:
    from pipeline.backfill import plan_backfill
    from pipeline.checkpoints import choose

    if args.since and args.until and args.since > args.until:
        raise UsageError("--since is after --until")
    runner, log = runner_for(args, [args.dataset]), open_dataset(args)
    job = plan_backfill(log, choose(log.store, args.checkpoint), engine_options(args), args.since, args.until)
    return run_job(job, runner, log.store)
