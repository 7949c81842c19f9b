"""Run DuckDB SQL over a dataset's views, and print or save the result."""

import argparse
import io
import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path

from quotemill.jobs.common.console import inert
from quotemill.jobs.common.dataset import add_dataset, open_dataset
from quotemill.model.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Views: articles, quotes, rejects, current_articles, current_quotes, speakers, speaker_facts, "
        "distinct_quotes, coverage, current_stances, speaker_stances, changed_sides, corrections."
    )
    add_dataset(parser)
    parser.add_argument("sql", metavar="SQL", help="a query, or - to read one from standard input")
    parser.add_argument("--output", type=Path, metavar="FILE", help="write .csv, .jsonl or .parquet")
    parser.add_argument("--format", choices=("table", "csv", "jsonl", "parquet"), help="default: by suffix, or table")


def run(args: argparse.Namespace) -> int:
    from quotemill.pipeline.analytics.database import connect
    from quotemill.pipeline.analytics.export import FORMATS, export

    kind = args.format or FORMATS.get(args.output.suffix.lower() if args.output else "", "table")
    if args.output and kind == "table":
        raise UsageError(f"{args.output} must end in .csv, .jsonl or .parquet, or --format must name one of those")
    if kind == "parquet" and not args.output and sys.stdout.isatty():
        raise UsageError("Parquet is not for a terminal: give --output")
    store, sql = open_dataset(args).store, sys.stdin.read() if args.sql == "-" else args.sql
    with connect(store, sql) as connection:
        result = connection.sql(sql)
        if result is None:
            return 0
        if kind == "table":
            with redirect_stdout(io.StringIO()) as table:
                result.show(max_width=shutil.get_terminal_size((200, 0)).columns, max_rows=100)
            print(inert(table.getvalue()).rstrip())
        elif args.output or not sys.stdout.isatty():
            export(connection, result, kind, args.output, sys.stdout.buffer)
        else:
            export(connection, result, kind, None, text := io.BytesIO())
            print(inert(text.getvalue().decode()), end="")
    return 0
