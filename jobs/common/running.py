"""What the commands that run a job share: choosing the runner, running the job and summing it up."""

import argparse
import logging
import time
from typing import TYPE_CHECKING

from quotemill.jobs.common.console import ProgressDisplay, articles_in, by_language, counts, show_fields
from quotemill.jobs.common.options import add_engine, engine_options, positive

if TYPE_CHECKING:
    from quotemill.pipeline.dataset.record import RunRecord
    from quotemill.pipeline.runners.choice import Runner
    from quotemill.pipeline.runners.steps import Job
    from quotemill.transforms.stores import Store

log = logging.getLogger(__name__)

_STARTED = time.perf_counter()


def add_running(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Any other option goes to Apache Beam. @FILE stands for the arguments in that file."
    parser.set_defaults(beam_options=[])
    parser.add_argument("--workers", type=positive, metavar="N", help="cores to use (default: all)")
    add_engine(parser)


def runner_for(args: argparse.Namespace, places: list[str]) -> "Runner":
    from joblib import cpu_count

    from quotemill.pipeline.runners.choice import choose_runner

    return choose_runner(args.beam_options, args.workers, cpu_count(), places, engine_options(args))


def run_job(job: "Job", runner: "Runner", store: "Store") -> int:
    from quotemill.pipeline.dataset.record import RunRecord

    failures = ["the run was cut short"]
    try:
        with ProgressDisplay() as progress:
            failures = runner.run(job, progress)
    finally:
        record = RunRecord.load(store, job.run)
        record.problems += failures
        if failures:
            try:
                record.close(store)
            except OSError as error:  # Most likely for the same cause, which is the one to report.
                log.warning("the run record could not be closed: %s", error)
    if not runner.waits and not failures:
        print(f"Run {job.run} is handed to the {runner.name} runner. Follow it with `status {store.location}`.")
        return 0
    return report_run(record, store.location)


def report_run(record: "RunRecord", location: str) -> int:
    """Returns the exit status."""
    _summarise(record, location, time.perf_counter() - _STARTED)
    for name in record.files_without_articles:
        log.warning("%s gave no article; `preview` shows how it is read", name)
    for target, articles in record.unjudged.items():
        log.warning("%s name %r, and are not judged for want of a stance model", articles_in(articles), target)
    for article, cause in record.set_aside.items():
        log.error("article %s is stored without quotations, because the model failed on it: %s", article, cause)
    for problem in record.problems:
        log.error("%s", problem)
    return int(record.status != "done" or bool(record.set_aside))


def _summarise(record: "RunRecord", location: str, seconds: float) -> None:
    reads, unknown = record.command == "extract", record.files_passed_over
    read = f"{record.articles:,} new, {record.repeats:,} repeats, " if reads else ""
    others = {
        "corrected": record.corrected,
        "left out as removed": record.taken_down,
        "annotated again": record.articles_annotated,
    }
    also = "".join(f", {count:,} {what}" for what, count in others.items() if count)
    rate = f", {record.words_tagged / seconds:,.0f} words/s on {', '.join(record.engines)}" if record.engines else ""
    failures = {"model_failed": len(record.set_aside), "annotator_failed": record.annotator_failures}
    failed = {reason: count for reason, count in failures.items() if count}
    tags = record.command != "stance"
    reused = f", and {record.verdicts_reused:,} verdicts used again" if record.verdicts_reused else ""
    engines = f" on {', '.join(record.stance_engines)}" if record.stance_engines else ""
    show_fields(
        {
            "Files": reads and f"{record.files_read:,} read, {record.files_unchanged:,} unchanged",
            "Not read": unknown and f"of an unknown kind: {', '.join(unknown[:5])}{' ...' * (len(unknown) > 5)}",
            "Articles": tags and f"{read}{record.articles_tagged:,} tagged{also}",
            "Untagged": record.untagged and f"{counts(record.untagged)}: no checkpoint for the language",
            "Dates": record.unread_dates and f"{record.unread_dates:,} could not be read, and are kept in `extra`",
            "Encoding": record.guessed_encodings and f"guessed for {counts(record.guessed_encodings)}; see --encoding",
            "Cut short": record.cut_short and f"{record.cut_short:,} have only the start of their text in the input",
            "Quotations": tags and f"{record.quotations:,}",
            "Judged": (engines or reused or not tags) and f"{record.quotations_judged:,} quotations{engines}{reused}",
            "Rejects": (reads or failed) and counts(record.rejects | failed),
            "Skipped": record.skipped and counts(record.skipped),
            "Published": record.command == "promote" and f"{record.parts_published:,} parts",
            "Checkpoint": by_language(record.checkpoints),
            "Time": f"{seconds:.1f} s{rate}",
            "Output": location,
        }
    )
