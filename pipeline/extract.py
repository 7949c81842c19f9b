"""The `extract` job: add what is new in the inputs to the dataset, and finish whatever is unfinished."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime

from quotemill.model.engines import EngineOptions
from quotemill.pipeline.assignments import MOST_CHARACTERS, Assignment, to_finish
from quotemill.pipeline.dataset import Dataset
from quotemill.pipeline.dataset.checkpoints import bundled_for, require_live
from quotemill.pipeline.dataset.chunks import Chunk
from quotemill.pipeline.dataset.commit import Delivery, commit_delivery
from quotemill.pipeline.dataset.marks import options_key
from quotemill.pipeline.dataset.mending import mend
from quotemill.pipeline.dataset.parts import untagged_articles
from quotemill.pipeline.dataset.record import RunRecord
from quotemill.pipeline.judging import finishing_steps
from quotemill.pipeline.night import NAMES_KEPT, Night
from quotemill.pipeline.runners.steps import Job, Step
from quotemill.pipeline.stages.staging import StageArticles, Staged
from quotemill.transforms.archives.options import ReadOptions
from quotemill.transforms.reading import ReadArticles, reading_tasks

_COMPRESSION = 4


def plan_extract(night: Night, engine: EngineOptions, workers: int) -> Job:
    dataset, record, files, reading = night.dataset, night.record, night.files, night.reading
    steps = [
        Step(
            "Reading records",
            lambda host: [
                ReadArticles(None, reading, advance=host.advance),
                StageArticles(dataset.store, record.run, datetime.fromisoformat(record.started_at)),
            ],
            gather=_Commit(dataset, record, reading, night.named, workers),
            describe=lambda task: task[1][0].path + (f" and {len(task[1]) - 1} more" if task[1][1:] else ""),
            needs_all=True,
            loads_model=False,
        ),
        *finishing_steps("Tagging articles", dataset, record.run, engine, workers),
    ]
    ranges = sum(file.size for file in files) * _COMPRESSION // MOST_CHARACTERS
    return Job(record.run, steps, reading_tasks(files, workers), width=ranges)


@dataclass(frozen=True)
class _Commit:
    dataset: Dataset
    record: RunRecord
    reading: ReadOptions
    named: dict[str, str]
    workers: int

    def __call__(self, doubled: list[Staged]) -> list[Assignment]:
        receipts = sorted({receipt.order: receipt for receipt in doubled}.values(), key=lambda each: each.order)
        chunks = [chunk for receipt in receipts for chunk in receipt.chunks]
        read = sum(len(chunk.rows) for chunk in chunks if chunk.table == "articles")
        rejects = sum((Counter(receipt.rejects) for receipt in receipts), Counter())
        failures = [failure for receipt in receipts for failure in receipt.failures]
        problems = sorted({f"{reject.input_file}: {reject.detail}" for _, reject in failures})
        unfinished = {path for path, _ in failures}
        if rejects.total() > read:
            unfinished |= _mostly_rejected(receipts)  # So that a retry fails in the same way, and not silently.
            problems = problems or [f"most records were rejected: {rejects.total():,} of {rejects.total() + read:,}"]
        ended = [file for receipt in receipts for file in receipt.ended]
        shards = Counter(file.path for file in ended)
        delivery = Delivery(
            run=self.record.run,
            started_at=datetime.fromisoformat(self.record.started_at),
            chunks=chunks,
            files=list({file.path: file for file in ended}.values()),
            unfinished=frozenset(unfinished | {file.path for file in ended if shards[file.path] < file.shard[1]}),
            options=options_key(self.reading),
            offered=self._offers(chunks),
        )
        commit, live = commit_delivery(self.dataset, delivery), self.dataset.log.live
        for language, checkpoint in self.named.items():
            require_live(self.dataset, language, checkpoint)

        unknown = [*self.record.files_passed_over, *(name for receipt in receipts for name in receipt.unknown_files)]
        record = replace(
            self.record,
            problems=problems,
            rejects=dict(rejects + Counter({reject.reject_id: reject.reason for _, reject in failures}.values())),
            skipped=dict(sum((Counter(receipt.skipped) for receipt in receipts), Counter())),
            files_passed_over=unknown[:NAMES_KEPT],
            files_without_articles=_without_articles(receipts)[:NAMES_KEPT],
            cut_short=sum(receipt.cut_short for receipt in receipts),
            guessed_encodings=dict(sum((Counter(receipt.guessed_encodings) for receipt in receipts), Counter())),
            unread_dates=sum(receipt.unread_dates for receipt in receipts),
            untagged=untagged_articles(commit.parts, live),
            checkpoints=live,
        )
        record.count_step("Reading records", commit.counts, {"reading": sum(each.seconds for each in receipts)})
        record.save(self.dataset.store)
        return to_finish(mend(self.dataset), self.workers)

    def _offers(self, chunks: list[Chunk]) -> dict[str, str]:
        """A bundled checkpoint is copied in only once there is an article in its language."""
        commits = self.dataset.log
        commits.refresh()
        wanting = {each.language for each in commits.parts.values()} | {each.language for each in chunks}
        choices = bundled_for(wanting - {*commits.live, *self.named})
        for choice in choices:
            choice.copy_in(self.dataset)
        return {choice.language: choice.id for choice in choices} | self.named


def _without_articles(receipts: list[Staged]) -> list[str]:
    """A reader names such a file itself, unless it was shared out, so that none of them saw all of it."""
    shared = {file.path for receipt in receipts for file in receipt.ended if file.shard[1] > 1}
    for receipt in receipts:
        shared -= receipt.paths_with_articles | {path for path, _ in receipt.failures}
    return sorted(shared.union(*(receipt.files_without_articles for receipt in receipts)))


def _mostly_rejected(receipts: list[Staged]) -> set[str]:
    balance: Counter[str] = Counter()
    for receipt in receipts:
        balance.update(receipt.balance)
    return {path for path, surplus in balance.items() if surplus < 0}
