"""Make a backfill's rows the live ones, or go back to an earlier checkpoint's."""

import argparse
import logging

from quotemill.jobs.common.dataset import add_checkpoint, add_dataset, open_dataset
from quotemill.jobs.common.options import engine_options
from quotemill.jobs.common.running import add_running, run_job, runner_for

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset(parser)
    add_checkpoint(parser)
    parser.add_argument("--yes", action="store_true", help="also tag whatever the backfill left out")
    add_running(parser)


def run(args: argparse.Namespace) -> int:
    from quotemill.pipeline.backfill import plan_promotion
    from quotemill.pipeline.dataset.checkpoints import named_or_live
    from quotemill.pipeline.dataset.layout import CORRECTIONS

    runner, dataset = runner_for(args, [args.dataset]), open_dataset(args)
    choices = named_or_live(dataset, args.checkpoint)
    job = plan_promotion(dataset, choices, engine_options(args), runner.workers, tag_the_rest=args.yes)
    status = run_job(job, runner, dataset.store)
    if dataset.store.entries(CORRECTIONS) and (gone := dataset.query("FROM corrections WHERE status = 'gone'")):
        log.warning("%d corrections have lost their quotation; `correct --list` shows them", len(gone))
    return status
