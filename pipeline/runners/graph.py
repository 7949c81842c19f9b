"""A job's steps as one Beam graph, for a runner other than the local one.

Everything that commits is inside the graph, and only elements and receipts are shuffled. There are no tagged outputs
and one last transform, because Beam's Dask runner gets anything else silently wrong.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import apache_beam as beam

from quotemill.pipeline.assignments import Assignment
from quotemill.pipeline.runners.steps import Job, Step
from quotemill.transforms.archives.article import hash_of
from quotemill.transforms.host import Host

Numbered = list[tuple[int, Any]]


def in_graph(elements: Numbered) -> beam.PTransform:
    return beam.Create(elements, reshuffle=False)


def build_graph(
    pipeline: beam.Pipeline,
    job: Job,
    host: Host,
    seeds: int = 1,
    plan: Callable[[Numbered], beam.PTransform] = in_graph,
) -> None:
    """None travels beside the real elements, so that each gathering step runs even when it has nothing to gather.

    A runner that never splits its input further needs as many `seeds` as it should have parts going at once.
    `plan` gives the transform that yields the first step's elements.
    """
    padding = [None] * max(1, seeds - len(job.elements))
    items = pipeline | "Plan" >> plan(list(enumerate([*job.elements, *padding])))
    for step in job.steps:
        items = items | step.name >> _Spread(step, host)


class _Spread(beam.PTransform):
    def __init__(self, step: Step, host: Host) -> None:
        super().__init__()
        self.step, self.host = step, host

    def expand(self, numbered: beam.PCollection) -> beam.PCollection:
        elements = numbered | "Spread" >> beam.GroupByKey() | beam.Map(_ungroup)
        receipts = self.step.apply(elements | "Work" >> beam.Filter(lambda element: element is not None), self.host)
        markers = elements | "Markers" >> beam.Filter(lambda element: element is None)
        keyed = (receipts, markers) | beam.Flatten() | beam.WithKeys(0)
        return keyed | "Gather" >> beam.GroupByKey() | beam.FlatMap(_gather, self.step.gather)


def _ungroup(group: tuple[int, Iterable[Any]]) -> Any:
    return next(iter(group[1]))


def _gather(
    group: tuple[int, Iterable[Any]], gather: Callable[[list[Any]], list[Assignment]]
) -> Iterator[tuple[int, Any]]:
    """Keys follow from the parts, not from their places in the list, so that a second try gives a part the same one."""
    yield 0, None
    for assignment in gather([receipt for receipt in group[1] if receipt is not None]):
        yield 1 + int(hash_of(assignment.name)[:15], 16), assignment
