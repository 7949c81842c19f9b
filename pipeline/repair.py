"""The job that ends `verify --repair`: make again the quotations and stances whose files were lost."""

from quotemill.model.engines import EngineOptions
from quotemill.pipeline.assignments import to_finish
from quotemill.pipeline.dataset import Dataset
from quotemill.pipeline.dataset.mending import mend
from quotemill.pipeline.dataset.record import RunRecord
from quotemill.pipeline.judging import finishing_steps
from quotemill.pipeline.runners.steps import Job


def plan_rebuilding(dataset: Dataset, engine: EngineOptions, workers: int) -> Job:
    assignments = to_finish(mend(dataset), workers)
    run = RunRecord.begin(dataset.store, "verify", checkpoints=dataset.log.live).run
    return Job(run, finishing_steps("Tagging articles", dataset, run, engine, workers), assignments)
