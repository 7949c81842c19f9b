"""Count one speaker or outlet as another in the views and the report, and give facts about them."""

import argparse
import io
import logging
import sys
from collections import Counter
from pathlib import Path

from quotemill.jobs.common.console import counts, inert, show_fields
from quotemill.jobs.common.dataset import add_dataset, open_dataset
from quotemill.model.errors import UsageError

log = logging.getLogger(__name__)

_MOST_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset(parser)
    parser.add_argument("kind", nargs="?", choices=("speaker", "outlet"))
    parser.add_argument("alias", nargs="?", metavar="ALIAS", help="as the articles or the views have it")
    parser.add_argument("name", nargs="?", metavar="NAME", help="what to count it as")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--remove", action="store_true", help="forget all that was said of ALIAS")
    what.add_argument("--apart", action="store_true", help="never count ALIAS and NAME as one")
    what.add_argument(
        "--suggest", action="store_true", help="write the pairs that may be one, with the evidence, as CSV"
    )
    what.add_argument("--from", dest="sheet", metavar="FILE", help="load aliases and facts from CSV or a workbook")
    parser.add_argument("--output", type=Path, metavar="FILE", help="for --suggest (default: standard output)")
    parser.add_argument("--encoding", help="for --from (default: detected)")


def run(args: argparse.Namespace) -> int:
    if (args.output and not args.suggest) or (args.encoding and not args.sheet):
        raise UsageError("--output goes with --suggest, and --encoding with --from")
    if (args.suggest or args.sheet) and args.alias is not None:
        raise UsageError("--suggest and --from take no names")
    if args.suggest:
        _suggest(args)
    elif args.sheet:
        _load(args)
    else:
        _change(args)
    return 0


def _change(args: argparse.Namespace) -> None:
    from quotemill.pipeline.analytics.aliases import Change, change_aliases

    if args.alias is None or (args.name is None) != args.remove or args.name == "":
        raise UsageError("give a kind, ALIAS and NAME; or a kind, ALIAS and --remove; or --suggest; or --from FILE")
    change = Change(args.kind, args.alias, args.name, apart=args.apart, remove=args.remove)
    change_aliases(open_dataset(args).store, [change])
    print(inert(f"{args.alias} now counts {'apart from' if args.apart else 'as'} {args.name or 'itself'}."))


def _suggest(args: argparse.Namespace) -> None:
    from quotemill.pipeline.analytics.database import connect
    from quotemill.pipeline.analytics.export import export
    from quotemill.pipeline.analytics.suggestions import suggestions

    if args.output and (args.output.suffix.lower() != ".csv" or args.output.exists()):
        raise UsageError(f"{args.output} must end in .csv and must not exist, since it may hold decisions")
    with connect(open_dataset(args).store) as connection:
        pairs = suggestions(connection, args.kind)
        export(connection, pairs, "csv", args.output, written := io.BytesIO())
        text = written.getvalue().decode()
        print(inert(text) if sys.stdout.isatty() else text, end="")
        log.info("%s pairs. Put yes or no under `same`, then run `alias DIR --from FILE`.", f"{len(pairs):,}")


def _load(args: argparse.Namespace) -> None:
    from quotemill.pipeline.analytics.alias_sheet import read_changes, unknown_names
    from quotemill.pipeline.analytics.aliases import change_aliases
    from quotemill.pipeline.analytics.database import connect

    store = open_dataset(args).store
    changes, undecided = read_changes(args.sheet, args.kind, args.encoding)
    change_aliases(store, changes)
    with connect(store) as connection:
        unknown = unknown_names(connection, changes)
    facts = Counter(fact for change in changes for fact in change.facts)
    show_fields(
        {
            "Aliases": f"{sum(bool(change.name) and not change.apart for change in changes):,}",
            "Kept apart": sum(change.apart for change in changes),
            "Facts": facts and counts(facts),
            "Undecided": undecided,
            "Not found": unknown and f"{len(unknown):,}, kept for later: {'; '.join(unknown[:_MOST_SHOWN])}",
        }
    )
