"""Write one HTML page to explore a dataset. It needs no network."""

import argparse
import logging
from pathlib import Path

from quotemill.jobs.common.console import inert
from quotemill.jobs.common.dataset import add_dataset, add_dates, open_dataset
from quotemill.model.errors import UsageError

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset(parser)
    parser.add_argument("--output", type=Path, default=Path("report.html"), metavar="FILE", help="default: report.html")
    add_dates(parser, "articles")
    for name in ("outlet", "speaker"):
        parser.add_argument(
            f"--{name}", action="append", default=[], metavar="NAME", help=f"only this {name}; repeatable"
        )


def run(args: argparse.Namespace) -> int:
    from quotemill.pipeline.analytics.database import connect
    from quotemill.pipeline.analytics.report.page import write_report
    from quotemill.pipeline.analytics.report.selection import Selection

    if args.since and args.until and args.since > args.until:
        raise UsageError(f"--since {args.since} is after --until {args.until}")
    output = args.output.resolve()
    if (output.exists() and not output.is_file()) or not output.parent.is_dir():
        raise UsageError(f"--output {args.output} must be a file in a folder that exists")
    selection = Selection(since=args.since, until=args.until, outlets=tuple(args.outlet), speakers=tuple(args.speaker))
    with connect(open_dataset(args).store) as connection:
        scope = write_report(connection, selection, output)
    if scope.quotations < scope.selected:
        log.warning(
            "the page holds and counts only the newest %s of %s quotations; "
            "narrow the selection with --since, --until, --outlet or --speaker",
            f"{scope.quotations:,}",
            f"{scope.selected:,}",
        )
    megabytes = output.stat().st_size / 1e6
    print(
        inert(
            f"Wrote {args.output}: {scope.quotations:,} quotations in {scope.articles:,} articles, {megabytes:.1f} MB."
        )
    )
    return 0
