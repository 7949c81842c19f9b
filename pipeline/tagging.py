"""The line of stages that tags: assignments in, files of quotations out."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from quotemill.model.engines import EngineOptions
from quotemill.pipeline.dataset import Dataset
from quotemill.pipeline.dataset.cleanup import close_run
from quotemill.pipeline.dataset.inventory import Inventory
from quotemill.pipeline.dataset.layers import SPANS_LAYER
from quotemill.pipeline.dataset.record import RunRecord
from quotemill.pipeline.runners.steps import Step
from quotemill.pipeline.stages.parts import ReadParts, Receipt, WriteQuotes
from quotemill.transforms.extracting import ExtractQuotes
from quotemill.transforms.host import Host
from quotemill.transforms.segmenting import SegmentSentences


def tagging_step(
    name: str, dataset: Dataset, run: str, engine: EngineOptions, then: Callable[[], list[Any]] | None = None
) -> Step:
    """`then` gives the next step's elements, once every part has succeeded. Without it, the run ends here."""

    def stages(host: Host) -> list[beam.PTransform]:
        return [
            ReadParts(dataset, run),
            SegmentSentences(engine=host.fit(engine), batched=True),
            ExtractQuotes(engine=host.fit(engine), batched=True, advance=host.advance),
            WriteQuotes(dataset),
        ]

    return Step(
        name,
        stages,
        gather=_Gather(name, dataset, run, then),
        describe=lambda assignment: assignment.part.path,
        size=lambda assignment: 0 if assignment.source else assignment.size,
        needs_all=then is not None,
    )


@dataclass(frozen=True)
class _Gather:
    step: str
    dataset: Dataset
    run: str
    then: Callable[[], list[Any]] | None

    def __call__(self, receipts: list[Receipt]) -> list[Any]:
        record = RunRecord.load(self.dataset.store, self.run)
        count_receipts(record, self.step, receipts)
        if self.then:
            record.save(self.dataset.store)
            return self.then()
        close_run(Inventory(self.dataset), record)
        return []


def count_receipts(record: RunRecord, step: str, receipts: list[Receipt]) -> None:
    """A task that was run twice counts once."""
    tasks = list({receipt.task: receipt for receipt in receipts}.values())
    counts = {
        "articles_tagged": sum(each.tagged for each in tasks),
        "articles_annotated": sum(each.annotated for each in tasks),
        "words_tagged": sum(each.words for each in tasks),
        "quotations": sum(each.quotations for each in tasks),
        "annotator_failures": sum(
            len(causes) for each in tasks for layer, causes in each.failures.items() if layer != SPANS_LAYER
        ),
        "parts_published": len({each.published for each in receipts if each.published}),
        "model_loads": sum("loading" in each.seconds for each in tasks),
    }
    record.count_step(step, counts, dict(sum((Counter(each.seconds) for each in tasks), Counter())))
    record.engines = sorted({*record.engines, *(each.engine for each in tasks if each.engine)})
    problems = []
    for layer, causes in (pair for each in tasks for pair in each.failures.items()):
        if layer == SPANS_LAYER:
            record.set_aside |= causes
        else:
            article, cause = next(iter(causes.items()))
            problems.append(f"the annotator {layer} gave nulls to {len(causes):,} articles, such as {article}: {cause}")
    record.add_problems(problems)
