"""The `extract` job: add what is new in the inputs to the dataset, and finish whatever is unfinished."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from model.engines import EngineOptions
from pipeline.commit import commit_chunks
from pipeline.dataset import clear_staging, offer_checkpoints, require_live, unfinished
from pipeline.log import Log
from pipeline.record import RunRecord, new_run
from pipeline.steps import Step
from transforms.article import hash_of
from transforms.inputs import InputFile, Inputs
from transforms.parts import Assignment, ReadParts, WriteArticles
from transforms.read_options import ReadOptions
from transforms.staging import ReadArticles, StageArticles, Staged
from transforms.store import Store
from transforms.tagging import ExtractQuotes, Models, SegmentSentences, WriteQuotes

_TASK_BYTES = 32_000_000
_TASK_FILES = 2_000
_NAMES_KEPT = 100


@dataclass(frozen=True, kw_only=True)
class Extract:
    store: Store
    record: RunRecord
    reading: ReadOptions
    engine: EngineOptions
    offered: dict[str, str]
    insisted: bool
    """The checkpoint was named, so no other will do."""
    workers: int

    def steps(self) -> list[Step]:
        models = Models(self.store, self.engine)
        now = datetime.fromisoformat(self.record.started_at)
        return [
            Step(
                "Reading records",
                [ReadArticles(self.reading), StageArticles(self.store, self.record.run, now)],
                gather=self.commit,
                describe=lambda task: task[1][0].path + (f" and {len(task[1]) - 1} more" if task[1][1:] else ""),
                needs_all=True,
            ),
            Step(
                "Tagging articles",
                [
                    WriteArticles(self.store),
                    ReadParts(self.store),
                    SegmentSentences(models),
                    ExtractQuotes(models),
                    WriteQuotes(self.store),
                ],
                gather=self.finish,
                describe=lambda assignment: assignment.part.path,
                size=lambda assignment: assignment.part.rows if assignment.checkpoint else 0,
            ),
        ]

    def commit(self, receipts: list[Staged]) -> list[Assignment]:
        receipts = sorted(receipts, key=lambda receipt: receipt.order)
        chunks = [chunk for receipt in receipts for chunk in receipt.chunks]
        inputs = {file.path: _version(file, self.reading) for receipt in receipts for file in receipt.finished}
        log = commit_chunks(self.store, self.record.run, chunks, inputs, self.offered, self.workers)
        for language, checkpoint in self.offered.items() if self.insisted else ():
            require_live(log, language, checkpoint)

        new: Counter[str] = Counter()
        for part in (part for commit in log.commits if commit.run == self.record.run for part in commit.parts):
            new[part.language or ""] += part.rows if part.table == "articles" else 0
        read = sum(len(chunk.sizes) for chunk in chunks if chunk.table == "articles")
        rejects = sum((Counter(receipt.rejects) for receipt in receipts), Counter())
        problems = [f"{reject.input_file}: {reject.detail}" for receipt in receipts for reject in receipt.failures]
        if rejects.total() > read and not problems:
            problems.append(f"most records were rejected: {rejects.total():,} of {rejects.total() + read:,}")
        replace(
            self.record,
            problems=problems,
            articles=new.total(),
            repeats=read - new.total(),
            rejects=dict(rejects),
            unread_dates=sum(receipt.unread_dates for receipt in receipts),
            untagged={language: count for language, count in new.items() if count and language not in log.live},
            checkpoints=log.live,
            seconds={"reading": sum(receipt.seconds for receipt in receipts)},
        ).save(self.store)
        return unfinished(log)

    def finish(self, receipts: list[Assignment]) -> list[RunRecord]:
        record, tagged = RunRecord.load(self.store, self.record.run), [each for each in receipts if each.checkpoint]
        record.articles_tagged = sum(each.part.rows for each in tagged)
        record.words_tagged = sum(each.words for each in tagged)
        record.quotations = sum(each.quotations for each in tagged)
        record.engines = sorted({each.engine for each in tagged if each.engine})
        record.model_loads = sum("loading" in each.seconds for each in tagged)
        seconds = sum((Counter(each.seconds) for each in receipts), Counter(record.seconds))
        record.seconds = {stage: round(total, 3) for stage, total in seconds.items()}
        clear_staging(Log(self.store), record.run)
        record.close(self.store)
        return []


def plan(
    inputs: Inputs, store: Store, reading: ReadOptions, engine: EngineOptions, checkpoint: str | None, workers: int
) -> tuple[Extract, list[tuple[int, list[InputFile]]]]:
    """The job, and its first elements: the files that have changed since they were read, in numbered groups."""
    now, log = datetime.now(UTC), Log(store)
    offered, done = offer_checkpoints(log, checkpoint), log.inputs
    files = [file for file in inputs.files if done.get(file.path) != _version(file, reading)]
    record = RunRecord(
        run=new_run(now),
        command="extract",
        started_at=now.isoformat(),
        files_read=len(files),
        files_unchanged=len(inputs.files) - len(files),
        files_passed_over=inputs.passed_over[:_NAMES_KEPT],
    )
    record.save(store)
    job = Extract(
        store=store,
        record=record,
        reading=reading,
        engine=engine,
        offered=offered,
        insisted=checkpoint is not None,
        workers=workers,
    )
    return job, list(enumerate(_groups(files, workers)))


def _version(file: InputFile, reading: ReadOptions) -> str:
    """A file is read again when it changes, and when the options that say how to read it do."""
    options = sorted((name, value) for name, value in vars(reading).items() if value)
    return f"{file.size}-{file.modified}-{hash_of(ascii(options))[:8]}"


def _groups(files: list[InputFile], workers: int) -> Iterator[list[InputFile]]:
    most = min(_TASK_BYTES, max(_TASK_BYTES // 32, sum(file.size for file in files) // workers))
    group: list[InputFile] = []
    size = 0
    for file in files:
        group.append(file)
        size += file.size
        if size >= most or len(group) == _TASK_FILES:
            yield group
            group, size = [], 0
    if group:
        yield group
