"""The jobs in this process, with the toy checkpoints of the format 1 dataset, and a store that can be killed."""

import json
import os
import tarfile
import zlib
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest

from quotemill.model.engines import EngineOptions
from quotemill.model.progress import silent
from quotemill.model.stance.judge import Verdict
from quotemill.model.tagger import Tagger
from quotemill.pipeline import backfill, removal
from quotemill.pipeline.dataset import Dataset, verification
from quotemill.pipeline.dataset.checkpoints import named_or_live
from quotemill.pipeline.dataset.record import RunRecord
from quotemill.pipeline.dataset.targets import as_asked
from quotemill.pipeline.extract import plan_extract
from quotemill.pipeline.night import begin_night
from quotemill.pipeline.repair import plan_rebuilding
from quotemill.pipeline.stages.parts import read_part, write_quotes
from quotemill.pipeline.stages.staging import stage
from quotemill.pipeline.stages.stances import read_passages, write_verdicts
from quotemill.pipeline.stance import plan_stance
from quotemill.pipeline.status import status_of
from quotemill.transforms.archives.inputs import find_inputs
from quotemill.transforms.archives.options import ReadOptions
from quotemill.transforms.extracting import extract
from quotemill.transforms.host import unreported
from quotemill.transforms.judging import judge_batch
from quotemill.transforms.reading import read_batches
from quotemill.transforms.segmenting import segment
from quotemill.transforms.stores.local import LocalStore

CPU = EngineOptions(device="cpu")


class Killed(BaseException):
    pass


@dataclass(frozen=True)
class WatchedStore(LocalStore):
    """Calls each of `watchers` with the name of a file that is about to change."""

    watchers: list = field(default_factory=list)

    def write(self, name, data):
        self._tell(name)
        super().write(name, data)

    def create(self, name, data):
        self._tell(name)
        return super().create(name, data)

    def delete(self, name):
        self._tell(name)
        super().delete(name)

    def _tell(self, name):
        for watcher in list(self.watchers):
            watcher(name)


@dataclass(frozen=True)
class HashJudge:
    """Its verdict changes with anything that a real one could depend on. What is `shut` is not about the target."""

    model: str
    engine_name = "hash"

    def judge(self, target, voices):
        passages = [each for voice in voices for each in voice]
        numbers = [zlib.crc32(str((self.model, target, each, voice)).encode()) for voice in voices for each in voice]
        verdicts = [Verdict(("for", "against", "neutral")[number % 3], number / 2**32) for number in numbers]
        return [None if "shut" in each.content else verdict for each, verdict in zip(passages, verdicts, strict=True)]


class Mill:
    """A dataset, and a folder of news beside it. Each job runs the stages' own functions, without Beam."""

    def __init__(self, folder, toys):
        self.news, self.path, self.toys = folder / "news", folder / "dataset", toys
        self.store, self.written = WatchedStore(str(self.path)), 0

    @property
    def dataset(self):
        """As a new process would open it."""
        return Dataset(self.store)

    def write(self, name, records):
        self.news.mkdir(exist_ok=True, parents=True)
        lines = records if isinstance(records, str) else "".join(json.dumps(each) + "\n" for each in records)
        (self.news / name).write_text(lines)
        self.written += 1
        os.utime(self.news / name, (self.written, self.written))

    def night(self, records=None, name=None, workers=1, **options):
        if records is not None:
            self.write(name or f"{self.written:04d}.jsonl", records)
        dataset, reading = self.dataset, ReadOptions(**options)
        checkpoint = None if dataset.log.live else self.toys.first
        night = begin_night(find_inputs([str(self.news)]), dataset, reading, checkpoint)
        return night.record if night.record.finished_at else self.run(plan_extract(night, CPU, workers), reading)

    def backfill(self, checkpoint=None, **options):
        dataset = self.dataset
        return self.run(backfill.plan_backfill(dataset, named_or_live(dataset, checkpoint), CPU, 1, **options))

    def plan_promotion(self, checkpoint=None):
        dataset = self.dataset
        return backfill.plan_promotion(dataset, named_or_live(dataset, checkpoint), CPU, 1, tag_the_rest=True)

    def promote(self, checkpoint=None):
        return self.run(self.plan_promotion(checkpoint))

    def stance(self, name=None, also=None, workers=1, **options):
        dataset = self.dataset
        return self.run(plan_stance(dataset, name and as_asked(dataset, name, also), CPU, workers, **options))

    def remove(self, where):
        return removal.remove(self.dataset, where)

    def faults(self):
        return verification.verify(self.dataset, silent).faults

    def repair(self):
        lost = verification.repair(self.dataset, silent)
        self.run(plan_rebuilding(self.dataset, CPU, 1))
        return lost

    def status(self):
        return status_of(self.dataset, None)

    def run(self, job, reading=None):
        elements, worker = job.elements, self.dataset
        started = datetime.fromisoformat(RunRecord.load(self.store, job.run).started_at)
        for step in job.steps:
            if step.name == "Judging articles":
                batches = (judge_batch(read_passages(each, worker), self.toys, unreported) for each in elements)
                receipts = [write_verdicts(batch, worker) for batch in batches]
            elif step.loads_model:
                batches = (segment(read_part(each, worker, job.run), self.toys) for each in elements)
                receipts = [write_quotes(extract(batch, self.toys, unreported), worker) for batch in batches]
            else:
                batches = (batch for task in elements for batch in read_batches(task, reading))
                receipts = [stage(batch, self.store, job.run, started) for batch in batches]
            elements = step.gather(receipts)
        return RunRecord.load(self.store, job.run)

    def killed(self, changes, work):
        """Let so many files change, and no more. Returns whether that cut the work short."""
        left = iter(range(changes))

        def watcher(name):
            if next(left, None) is None:
                raise Killed

        self.store.watchers.append(watcher)
        try:
            work()
        except Killed:
            return True
        finally:
            self.store.watchers.remove(watcher)
        return False

    def before(self, prefix, work):
        """Do something else, once, just before a file under the prefix changes."""

        def watcher(name):
            if name.startswith(prefix):
                self.store.watchers.remove(watcher)
                work()

        self.store.watchers.append(watcher)

    def ask(self, sql):
        """Rows as tuples, or as values where there is one column."""
        rows = [tuple(row.values()) for row in self.dataset.query(sql).to_pylist()]
        return [row[0] if len(row) == 1 else row for row in rows]

    def current(self):
        return sorted(self.ask("SELECT text FROM current_articles"))

    def glob(self, table="quotes"):
        """As an analyst reads it, with no view."""
        if not any(self.path.glob(f"{table}/*/*")):
            return []
        with duckdb.connect(config={"threads": 1}) as connection:
            query = connection.sql(f"SELECT * FROM '{self.path}/{table}/**/*.parquet' ORDER BY 1, 2")
            return query.to_arrow_table().to_pylist()

    def holders(self, words):
        """The files in which the words can be found, compressed or not."""
        import pyarrow.parquet as pq

        def content(path):
            data = path.read_bytes()
            return str(pq.ParquetFile(path).read().to_pylist()).encode() + data if data[:4] == b"PAR1" else data

        files = (path for path in self.path.rglob("*") if path.is_file())
        return [str(path.relative_to(self.path)) for path in files if words.encode() in content(path)]


@pytest.fixture(scope="session")
def format_1(tmp_path_factory):
    """The news and the dataset that the first release wrote: see tests/format_1/make.py. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("format-1")
    with tarfile.open(Path(__file__).parents[1] / "format_1" / "dataset.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def toys(format_1):
    """Stands in for a worker's `Models`, with one tagger for each checkpoint, whichever dataset has the copy."""
    live = json.loads((format_1 / "dataset/commits/00000001.json").read_text())["live"]["en"]
    folders = sorted((format_1 / "dataset/checkpoints").iterdir(), key=lambda folder: folder.name != live)
    taggers = {folder.name: Tagger.load(folder, CPU) for folder in folders}
    first, second = map(str, folders)
    return SimpleNamespace(
        first=first,
        second=second,
        taggers=taggers,
        options=CPU,
        tagger=lambda batch: taggers[batch.checkpoint_id],
        judge=lambda reference, model: HashJudge(model),
    )


@pytest.fixture
def new_mill(toys, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    return lambda folder: Mill(folder, toys)


@pytest.fixture
def mill(tmp_path, new_mill):
    return new_mill(tmp_path)
