"""Apply exported rows whose speaker was edited in a spreadsheet; or list the corrections, or write them as labels."""

import argparse
import json
import logging
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from quotemill.jobs.common.console import inert, show_fields
from quotemill.jobs.common.dataset import add_dataset, open_dataset
from quotemill.jobs.common.options import add_sheet_encoding
from quotemill.model.errors import UsageError

if TYPE_CHECKING:
    from quotemill.pipeline.analytics.corrections.applying import Outcome
    from quotemill.pipeline.dataset import Dataset

log = logging.getLogger(__name__)

_ROWS_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = 'In the column speaker, type another name, or "not a quotation", or empty the cell.'
    add_dataset(parser)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("file", nargs="?", metavar="FILE", help="CSV or a workbook, with quote_id and speaker")
    what.add_argument(
        "--list", action="store_true", help="count the corrections, and list those whose quotation is gone"
    )
    what.add_argument("--labels", type=Path, metavar="FILE", help="write the corrected articles for train and evaluate")
    parser.add_argument("--language", metavar="CODE", help="with --labels: only the articles in that language")
    parser.add_argument(
        "--fresh", action="store_true", help="FILE was exported just now, so every difference is an edit"
    )
    parser.add_argument("--undo", action="store_true", help="take back the corrections that FILE states")
    parser.add_argument("--dry-run", action="store_true", help="show what FILE would change, and write nothing")
    add_sheet_encoding(parser)


def run(args: argparse.Namespace) -> int:
    if not args.file and (args.fresh or args.undo or args.dry_run or args.encoding):
        raise UsageError("--fresh, --undo, --dry-run and --encoding need a FILE")
    if args.language and not args.labels:
        raise UsageError("--language needs --labels")
    dataset = open_dataset(args)
    if args.labels:
        _write_labels(dataset, args.labels, args.language)
        return 0
    is_refused = bool(args.file) and _apply(dataset, args)
    _list(dataset, None if args.list else _ROWS_SHOWN)
    return int(is_refused)


def _apply(dataset: "Dataset", args: argparse.Namespace) -> bool:
    """Returns whether any row was refused."""
    from quotemill.pipeline.analytics.corrections.applying import NEEDED_COLUMNS, apply_sheet
    from quotemill.pipeline.analytics.sheets import read_sheet

    sheet = read_sheet(args.file, NEEDED_COLUMNS, args.encoding)
    outcome = apply_sheet(dataset, sheet, fresh=args.fresh, undo=args.undo, dry_run=args.dry_run)
    _show(outcome, args)
    verb = {(False, False): "corrected", (True, False): "undone", (False, True): "to correct", (True, True): "to undo"}
    counts = {verb[args.undo, args.dry_run]: len(outcome.changes)}
    counts |= {"in doubt": len(outcome.doubtful)} if outcome.doubtful else {}
    counts |= {"refused": len(outcome.refused)} if outcome.refused else {}
    counts["unchanged"] = len(sheet.rows) - sum(counts.values())
    show_fields({"Rows": ", ".join(f"{count:,} {what}" for what, count in counts.items())})
    return bool(outcome.refused)


def _show(outcome: "Outcome", args: argparse.Namespace) -> None:
    changes = sorted(outcome.changes, key=lambda change: not change.replaces)
    for change in changes[: None if args.dry_run else _ROWS_SHOWN]:
        replaced = " (replaces an earlier correction)" if change.replaces else ""
        what = f"no longer {change.before}" if args.undo else f"{change.before} -> {change.after}{replaced}"
        print(inert(f"row {change.number}: {what}"), flush=True)
    for number, cause in list(outcome.refused.items())[: None if args.dry_run else _ROWS_SHOWN]:
        log.error("%s, row %d: %s", args.file, number, cause)
    if outcome.doubtful:
        numbers = ", ".join(map(str, outcome.doubtful[:_ROWS_SHOWN])) + " ..." * (len(outcome.doubtful) > _ROWS_SHOWN)
        log.warning(
            "%s: left as they are, since they may have been exported with that speaker: rows %s. "
            "If you typed any of those speakers, give these rows alone with --fresh",
            args.file,
            numbers,
        )


def _list(dataset: "Dataset", most: int | None) -> None:
    rows = dataset.query("FROM corrections ORDER BY corrected_at, quote_id").to_pylist()
    gone = [row for row in rows if row["status"] == "gone"]
    show_fields({"Corrections": f"{len(rows) - len(gone):,} apply, {len(gone):,} have lost their quotation"})
    for row in gone[:most]:
        known = (row["speaker"] or "no speaker", textwrap.shorten(row["verbatim"], 100, placeholder=" ..."), row["url"])
        print(inert(f"{row['quote_id']}  {' | '.join(filter(None, known))}"))


def _write_labels(dataset: "Dataset", path: Path, language: str | None) -> None:
    from quotemill.pipeline.analytics.corrections.labels import labelled_articles

    lines = [json.dumps(article, ensure_ascii=False) + "\n" for article in labelled_articles(dataset, language)]
    path.write_text("".join(lines), "utf-8")
    print(inert(f"Wrote {len(lines):,} articles to {path}. What was not corrected in them is model-labelled."))
