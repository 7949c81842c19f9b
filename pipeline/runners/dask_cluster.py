"""Run a job on a Dask cluster, which works out again whatever a dead worker held."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.dask.dask_runner import DaskRunner
from distributed import get_client

from quotemill.pipeline.runners.graph import build_graph
from quotemill.pipeline.runners.steps import Job
from quotemill.transforms.host import Host


def run_on_dask(job: Job, options: PipelineOptions, workers: int) -> None:
    steps = [replace(step, gather=partial(_gather_once, (job.run, step.name), step.gather)) for step in job.steps]
    pipeline = beam.Pipeline(DaskRunner(), options)
    # Dask holds a whole partition's parts in memory at once, so each should get one of its own.
    build_graph(pipeline, replace(job, steps=steps), Host(), seeds=max(job.width, 4 * workers))
    result = pipeline.run()
    try:
        result.wait_until_finish()
    finally:
        for step in steps:
            result.client.unpublish_dataset((job.run, step.name))
        result.client.close()


def _gather_once(name: tuple[str, str], gather: Callable[[list[Any]], list[Any]], receipts: list[Any]) -> list[Any]:
    """The scheduler keeps the first answer.

    A second try would cut what is left into other ranges, and Dask would take some from each try, leaving gaps.
    """
    client = get_client()
    if (elements := client.get_dataset(name, default=None)) is None:
        elements = gather(receipts)
        client.publish_dataset(elements, name=name, override=True)
    return list(elements)
