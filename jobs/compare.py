"""Show what promoting a backfill would add, remove and change."""

import argparse
import json
import textwrap
from collections import Counter
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from quotemill.jobs.common.console import ProgressDisplay, inert
from quotemill.jobs.common.dataset import add_checkpoint, add_dataset, open_dataset
from quotemill.jobs.common.options import positive
from quotemill.model.errors import QuotemillError
from quotemill.model.quotation import verbatim

if TYPE_CHECKING:
    from quotemill.pipeline.compare import Comparison

_COUNTS = ("same", "added", "removed", "changed")
_OUTLETS_SHOWN = 20
_IN_THE_TRIPLET = ("source", "cue", "content", "_spans", "quote_id", "context", "content_key", "wording", "phrase_keys")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset(parser)
    add_checkpoint(parser)
    parser.add_argument("--examples", type=positive, default=3, metavar="N", help="of each kind (default: 3)")
    parser.add_argument("--json", action="store_true", help="print JSON, with every outlet")


def run(args: argparse.Namespace) -> int:
    from quotemill.pipeline.compare import compare
    from quotemill.pipeline.dataset.checkpoints import named_or_live

    dataset = open_dataset(args)
    choices = named_or_live(dataset, args.checkpoint)
    with ProgressDisplay() as progress:
        result = compare(dataset, choices, args.examples, progress)
    if not result.articles:
        named = " or ".join(choice.id for choice in choices) or "a checkpoint"
        raise QuotemillError(f"no article has both live rows and rows from {named}: run `backfill` first")
    print(json.dumps(vars(result), indent=1, default=str) if args.json else inert("\n".join(_lines(result))))
    return 0


def _lines(result: "Comparison") -> list[str]:
    def row(name: str, cells: list[str]) -> str:
        return f"{textwrap.shorten(name, 200)[:35]:<36}" + "".join(f"{cell:>10}" for cell in cells)

    outlets = sorted(result.by_outlet.items(), key=lambda item: -item[1].total())
    shown, rest = outlets[:_OUTLETS_SHOWN], outlets[_OUTLETS_SHOWN:]
    if rest:
        shown.append((f"{len(rest):,} others", sum((counts for _, counts in rest), Counter())))
    shown.append(("All", sum(result.by_outlet.values(), Counter())))
    lines = [f"{result.articles:,} articles compared, {result.not_compared:,} not", "", row("Outlet", list(_COUNTS))]
    lines += [row(outlet, [f"{counts[name]:,}" for name in _COUNTS]) for outlet, counts in shown]
    if result.by_column:
        lines += ["", row("Column", ["differs"])]
        lines += [row(column, [f"{count:,}"]) for column, count in result.by_column.most_common()]
    for change, examples in result.examples.items():
        for example in examples:
            rows = {side: example[side] for side in ("live", "new") if example[side]}
            columns = [name for name in example["columns"] if not name.endswith(_IN_THE_TRIPLET)]
            lines += ["", f"{change.capitalize()} in article {next(iter(rows.values()))['article_id']}"]
            for side, found in rows.items():
                triplet = " | ".join(_with_joins_shown(found, role) or "-" for role in ("source", "cue", "content"))
                lines.append(f"  {side:<5}{textwrap.shorten(triplet, 300, placeholder=' ...')}")
                lines += [f"       {name}: {found.get(name)!r:.100}" for name in columns]
    return lines


def _with_joins_shown(row: dict[str, Any], role: str) -> str | None:
    """A stored role has one space between its pieces."""
    starts = accumulate((span["end"] - span["start"] + 1 for span in row[f"{role}_spans"]), initial=0)
    return verbatim(row[role], tuple((start, after - 1) for start, after in pairwise(starts)))
