"""The line of stages that follows tagging in a dataset with targets: assignments in, files of stances out."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import apache_beam as beam

from quotemill.model.engines import EngineOptions
from quotemill.pipeline.assignments import StanceAssignment, to_judge
from quotemill.pipeline.dataset import Dataset
from quotemill.pipeline.dataset.cleanup import close_run
from quotemill.pipeline.dataset.inventory import Inventory
from quotemill.pipeline.dataset.mending import mend
from quotemill.pipeline.dataset.record import RunRecord
from quotemill.pipeline.runners.steps import Step
from quotemill.pipeline.stages.stances import ReadPassages, StanceReceipt, WriteStances
from quotemill.pipeline.tagging import tagging_step
from quotemill.transforms.host import Host
from quotemill.transforms.judging import JudgePassages

_NAME = "Judging articles"


def finishing_steps(name: str, dataset: Dataset, run: str, engine: EngineOptions, workers: int) -> list[Step]:
    """Those that end a job which changes the live quotations. `name` is that of the first, which tags."""
    if not dataset.log.targets:
        return [tagging_step(name, dataset, run, engine)]
    tagging = tagging_step(name, dataset, run, engine, partial(_left_to_judge, dataset, workers))
    return [replace(tagging, needs_all=False), judging_step(dataset, run, engine)]


def _left_to_judge(dataset: Dataset, workers: int) -> list[StanceAssignment]:
    inventory = mend(dataset)
    return to_judge(inventory, inventory.to_be_judged(), workers)


def judging_step(dataset: Dataset, run: str, engine: EngineOptions) -> Step:
    """The run ends here."""

    def stages(host: Host) -> list[beam.PTransform]:
        return [ReadPassages(dataset), JudgePassages(host.fit(engine), host.advance), WriteStances(dataset)]

    return Step(
        _NAME,
        stages,
        gather=_Gather(dataset, run),
        describe=lambda assignment: f"{assignment.part.path} on {assignment.stamp.target[0]!r}",
        size=lambda assignment: assignment.size,
    )


@dataclass(frozen=True)
class _Gather:
    dataset: Dataset
    run: str

    def __call__(self, receipts: list[StanceReceipt]) -> list[Any]:
        record, inventory = RunRecord.load(self.dataset.store, self.run), Inventory(self.dataset)
        tasks = {receipt.task: receipt for receipt in receipts}.values()  # One that was run twice counts once.
        counts = {
            "quotations_judged": sum(each.judged for each in tasks),
            "verdicts_reused": sum(each.reused for each in tasks),
        }
        record.count_step(_NAME, counts, dict(sum((Counter(each.seconds) for each in tasks), Counter())))
        record.stance_engines = sorted({each.engine for each in tasks if each.engine})
        unfinished = {part.stances_path(target) for part, target in inventory.to_be_judged()}
        if left := unfinished & {each.file for each in tasks}:
            record.add_problems([f"{len(left):,} files of stances are unfinished; run the same command again"])
        close_run(inventory, record)
        return []
