"""Tag the stored articles with another checkpoint, beside the live rows."""

import argparse

from jobs.dataset import add_dataset, add_dates, open_dataset
from jobs.options import engine_options
from jobs.running import add_running, run_job, runner_for
from model.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset(parser)
    add_dates(parser, "parts with an article")
    add_running(parser)


def run(args: argparse.Namespace) -> int:
    from pipeline.backfill import plan_backfill
    from pipeline.checkpoints import choose
    from pipeline.log import Log

    if args.since and args.until and args.since > args.until:
        raise UsageError("--since is after --until")
    runner, log = runner_for(args, [args.dataset]), Log(open_dataset(args))
    job = plan_backfill(log, choose(log.store, args.checkpoint), engine_options(args), args.since, args.until)
    return run_job(job, runner, log.store)
