"""Judge a dataset's quotations as for, against or neutral on a target, now and on every later night."""

import argparse
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from quotemill.jobs.common.console import ProgressDisplay, counts, inert, show_fields
from quotemill.jobs.common.dataset import add_dataset, open_dataset
from quotemill.jobs.common.options import STANCE_MODEL_HELP, add_target, engine_options, positive
from quotemill.jobs.common.running import add_running, run_job, runner_for
from quotemill.jobs.common.targets import show_targets
from quotemill.model.errors import UsageError

if TYPE_CHECKING:
    from quotemill.model.stance.target import Target
    from quotemill.pipeline.dataset import Dataset

_SPEAKERS_SHOWN = 5
_WIDTH = 116


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset(parser)
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--list", action="store_true", help="show the dataset's targets, and write nothing")
    what.add_argument("--drop", metavar="TARGET", help="forget a target, and delete its rows")
    add_target(parser, what)
    parser.add_argument("--no-also", action="store_true", help="forget the other names, which are otherwise kept")
    parser.add_argument(
        "--stance-model", metavar="REF", help=f"move the dataset to this one: an id in DIR, {STANCE_MODEL_HELP}"
    )
    parser.add_argument("--refresh", action="store_true", help="judge again what an older Quotemill has judged")
    parser.add_argument("--sample", type=positive, metavar="N", help="only draw N quotations at random, for labelling")
    parser.add_argument("--output", type=Path, metavar="FILE", help="the new .csv file for --sample")
    add_running(parser)


def run(args: argparse.Namespace) -> int:
    _check_usage(args)
    dataset = open_dataset(args)
    if args.list:
        _list(dataset)
    elif args.drop is not None:
        from quotemill.pipeline.dataset.targets import drop

        drop(dataset, args.drop)
        print(inert(f"Dropped {args.drop}, and deleted its stances."))
    elif args.sample:
        _write_sample(dataset, args)
    else:
        return _judge(dataset, args)
    return 0


def _check_usage(args: argparse.Namespace) -> None:
    if (args.also or args.no_also or args.sample) and args.target is None:
        raise UsageError("--also, --no-also and --sample need --target")
    if args.also and args.no_also:
        raise UsageError("give --also or --no-also, not both")
    if bool(args.sample) != bool(args.output):
        raise UsageError("--sample and --output go together")
    if args.output and (args.output.suffix.lower() != ".csv" or args.output.exists()):
        raise UsageError(f"{args.output} must end in .csv, and must not exist yet: it might hold labels")
    judging = args.also or args.no_also or args.stance_model or args.refresh or args.beam_options
    if judging and (args.list or args.drop is not None or args.sample):
        given = f", such as {args.beam_options[0]}" if args.beam_options else ""
        raise UsageError(f"--list, --drop and --sample judge nothing, so they take no options for judging{given}")


def _list(dataset: "Dataset") -> None:
    from quotemill.pipeline.dataset.inventory import Inventory
    from quotemill.pipeline.status import targets_of

    show_targets(targets_of(Inventory(dataset)))


def _write_sample(dataset: "Dataset", args: argparse.Namespace) -> None:
    from quotemill.pipeline.dataset.targets import remembered
    from quotemill.pipeline.samples.drawing import draw_sample, write_sample

    with ProgressDisplay() as progress:
        rows = draw_sample(dataset, remembered(dataset, args.target), args.sample, progress)
    write_sample(rows, args.output)
    print(inert(f"Wrote {len(rows):,} quotations to {args.output}."))
    print("In its column `stance`, put for, against, neutral or unrelated. Then give it to `evaluate` or `train`.")


def _judge(dataset: "Dataset", args: argparse.Namespace) -> int:
    from quotemill.pipeline.dataset.targets import as_asked
    from quotemill.pipeline.stance import plan_stance

    if args.target is None and not (args.stance_model or dataset.log.targets):
        raise UsageError(f"{dataset.location} has no target yet: name one with --target")
    runner, also = runner_for(args, [args.dataset]), args.also if args.also or args.no_also else None
    target = None if args.target is None else as_asked(dataset, args.target, also)
    job = plan_stance(
        dataset, target, engine_options(args), runner.workers, model=args.stance_model, refresh=args.refresh
    )
    status = run_job(job, runner, dataset.store)
    if runner.waits and not status:
        print()
        if target:
            _show_sides(dataset, target)
        else:
            _list(dataset)
    return status


def _show_sides(dataset: "Dataset", target: "Target") -> None:
    from quotemill.pipeline.analytics.leaders import counts_and_leaders

    by_stance, leaders = counts_and_leaders(dataset.store, target.name, _SPEAKERS_SHOWN)
    total = counts(by_stance) if by_stance else "0: if the news has other words for it, name them with --also"
    show_fields({"Target": target.name, "Also": "; ".join(target.also), "About it": total})
    for side in ("for", "against") if by_stance else ():
        lines = [line for leader in leaders if leader["stance"] == side for line in _lines(leader)]
        print(inert("\n".join([f"\nMost {side}", *(lines or ["  No named speaker."])])))


def _lines(leader: dict[str, Any]) -> list[str]:
    heading = (
        "  {speaker}: {n_for} for, {n_against} against; score {score:+.2f} ({score_low:+.2f} to {score_high:+.2f})"
    )
    where = ", ".join(str(each) for each in (leader["outlet"], leader["day"]) if each)
    words = " ".join(f"{leader['cue'] or ''} {leader['verbatim']} {where and f'({where})'}".split())
    indent = " " * 6
    said = textwrap.wrap(words, _WIDTH, initial_indent=indent, subsequent_indent=indent, max_lines=4)
    return [heading.format(**leader), *said]
