"""Show a dataset's counts, checkpoints, targets, runs and unfinished work."""

import argparse
import json
import re
from datetime import timedelta
from typing import Any

from quotemill.jobs.common.console import counts, inert, show_fields
from quotemill.jobs.common.dataset import add_dataset, open_dataset
from quotemill.jobs.common.targets import show_targets

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--check", action="store_true", help="exit with status 1 if there is an alarm")
    parser.add_argument("--max-age", type=_age, metavar="AGE", help="alarm if no extract succeeded for, say, 26h or 2d")


def _age(value: str) -> timedelta:
    if match := re.fullmatch(r"(\d{1,8}(?:\.\d+)?)([smhd])", value):
        return timedelta(**{_UNITS[match[2]]: float(match[1])})
    raise argparse.ArgumentTypeError(f"{value!r} is not an age such as 90m, 26h or 2d")


def run(args: argparse.Namespace) -> int:
    from quotemill.pipeline.status import status_of

    status = status_of(open_dataset(args), args.max_age)
    if args.json:
        print(json.dumps(status, indent=1))
    else:
        _show(status)
    return int(args.check and bool(status["alarms"]))


def _show(status: dict[str, Any]) -> None:
    stale = ", ".join(f"the {layer} of {count:,} articles" for layer, count in status["stale"].items())
    show_fields(
        {
            "Articles": counts(status["articles"]),
            "Untagged": status["untagged"] and f"{counts(status['untagged'])}: no checkpoint for the language",
            "Quotations": f"{status['quotations']:,}",
            "Rejects": counts(status["rejects"]),
            "Stale": stale and f"{stale}: run `backfill`, then `promote`",
            "Alarms": "; ".join(status["alarms"]) or "none",
        }
    )
    print("\nCheckpoints")
    for each in status["checkpoints"]:
        tagged = f"{each['articles_tagged']:,} of {status['articles'].get(each['language'], 0):,} articles tagged"
        if each["live"] and each["articles_to_promote"]:
            tagged += f", {each['articles_to_promote']:,} backfilled and not yet promoted"
        print(inert(f"  {each['id']}  {each['language']}  {'live' if each['live'] else '    '}  {tagged}"))
    if status["stance_models"]:
        print("\nStance models")
    for each in status["stance_models"]:
        print(inert(f"  {each['id']}  {each['live_for']}  live" if each["live_for"] else f"  {each['id']}"))
    if status["targets"]:
        print()
        show_targets(status["targets"])
    print("\nLatest runs")
    for run in status["runs"]:
        work = f"{run['articles']:,} new articles, {run['articles_tagged']:,} tagged"
        work += f", {run['quotations_judged']:,} quotations judged" if run["quotations_judged"] else ""
        print(inert(f"  {run['run']}  {run['command']:<8}  {run['status']:<7}  {work}"))
        for problem in run["problems"][:3]:
            print(inert(f"    {problem.strip().splitlines()[-1]}"))
