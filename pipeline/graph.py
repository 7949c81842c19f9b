"""Run a job's steps as one Beam graph, for a runner other than the local one.

Everything that commits is inside the graph, and only elements and receipts are shuffled.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import apache_beam as beam

from pipeline.steps import Step


def build_graph(pipeline: beam.Pipeline, steps: list[Step], elements: list[Any]) -> None:
    """None travels beside the real elements, so that each gathering step runs even when it has nothing to gather."""
    items = pipeline | "Plan" >> beam.Create(list(enumerate([None, *elements])), reshuffle=False)
    for step in steps:
        items = items | step.name >> _Spread(step)


class _Spread(beam.PTransform):
    def __init__(self, step: Step) -> None:
        super().__init__()
        self.step = step

    def expand(self, numbered: beam.PCollection) -> beam.PCollection:
        elements = numbered | "Spread" >> beam.GroupByKey() | beam.FlatMap(_ungroup)
        receipts = self.step.apply(elements | "Work" >> beam.Filter(lambda element: element is not None))
        marker = elements | "Marker" >> beam.Filter(lambda element: element is None)
        keyed = (receipts, marker) | beam.Flatten() | beam.WithKeys(0)
        return keyed | "Gather" >> beam.GroupByKey() | beam.FlatMap(_gather, self.step.gather)


def _ungroup(group: tuple[int, Iterable[Any]]) -> Iterable[Any]:
    return list(group[1])[:1]


def _gather(group: tuple[int, Iterable[Any]], gather: Callable[[list[Any]], list[Any]]) -> Iterator[tuple[int, Any]]:
    yield from enumerate([None, *gather([receipt for receipt in group[1] if receipt is not None])])
