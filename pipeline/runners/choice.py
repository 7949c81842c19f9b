"""Choose where a job runs, from the options that are passed on to Beam, and fill in what that runner needs."""

import argparse
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from quotemill.model.engines import EngineOptions
from quotemill.model.errors import QuotemillError, UsageError
from quotemill.model.progress import Progress
from quotemill.pipeline.runners import dataflow
from quotemill.pipeline.runners.graph import build_graph
from quotemill.pipeline.runners.local import run_locally
from quotemill.pipeline.runners.steps import Job
from quotemill.transforms.host import Host

_LOCAL = ("", "direct", "fnapi")
"""Left to itself, Beam's DirectRunner would try to download Prism."""
_CLUSTER_WORKERS = 16


@dataclass(frozen=True)
class Runner:
    name: str
    """`local`, or Beam's name for it in lower case and without `runner`."""
    options: list[str]
    workers: int
    engine: EngineOptions
    waits: bool = True
    """False when the job is only translated or handed over, as by a Flex Template's launcher."""

    def run(self, job: Job, progress: Progress) -> list[str]:
        """Returns what went wrong."""
        if self.name == "local":
            return run_locally(job.steps, job.elements, self.options, self.workers, self.workers, progress, self.engine)
        try:
            if self.name == "dataflow":
                self._run_on_dataflow(job)
            elif self.name == "dask":
                from quotemill.pipeline.runners.dask_cluster import run_on_dask

                run_on_dask(job, PipelineOptions(self.options), self.workers)
            else:
                self._run_as_graph(job)
        except Exception as error:  # Each runner wraps what its workers raise in errors of its own.
            return [f"the {self.name} runner failed: {error}"]
        return []

    def _run_on_dataflow(self, job: Job) -> None:
        options = PipelineOptions(self.options)
        pipeline = beam.Pipeline(options=options)
        build_graph(
            pipeline, job, Host(device=self.engine.device), plan=partial(dataflow.stored_plan, options, job.run)
        )
        result = pipeline.run()
        dataflow.announce(result, options)
        if self.waits:
            dataflow.wait_or_cancel(result)

    def _run_as_graph(self, job: Job) -> None:
        pipeline = beam.Pipeline(options=PipelineOptions(self.options))
        build_graph(pipeline, job, Host())
        result = pipeline.run()
        if self.waits:
            result.wait_until_finish()


def choose_runner(
    options: list[str], workers: int | None, cores: int, places: list[str], engine: EngineOptions
) -> Runner:
    """`places` are the inputs and the dataset, which the workers must be able to reach."""
    name = (PipelineOptions(options).view_as(StandardOptions).runner or "").lower().removesuffix("runner")
    if name in _LOCAL:
        workers = workers or _known_options(options).get("direct_num_workers") or cores
        return Runner("local", options, workers, engine)
    if name == "dask":
        try:
            import apache_beam.runners.dask.dask_runner  # noqa: F401
        except ImportError as error:
            raise QuotemillError("the Dask runner needs the `dask` extra: pip install '.[dask]'") from error
        given = _known_options(options)
        if not {"address", "scheduler_file"} & set(given):
            raise UsageError("give Dask's scheduler with --dask_client_address, or leave out --runner to run here")
        options = options if {"npartitions", "partition_size"} & set(given) else [*options, "--dask_partition_size=1"]
    given = PipelineOptions(options).get_all_options(drop_default=True)
    if name == "dataflow":
        dataflow.check(given, places)
        options, engine = [*dataflow.DEFAULTS, *options], replace(engine, device=dataflow.device_for(given, engine))
    # Dask drops a job when its client leaves.
    waits = name == "dask" or not {"template_location", "dry_run", "no_wait_until_finish"} & set(given)
    return Runner(name, ["--no_save_main_session", *options], workers or _CLUSTER_WORKERS, engine, waits)


def _known_options(options: list[str]) -> dict[str, Any]:
    """Beam drops an option that it does not know. For a runner that lives in the SDK that is a slip, and refused."""
    if not options:
        return {}
    parsers: list[argparse.ArgumentParser] = []
    PipelineOptions([]).get_all_options(add_extra_args_fn=parsers.append)  # The one way to Beam's own parser.
    known, unknown = parsers[0].parse_known_args(options)
    if unknown:
        raise UsageError(f"neither quotemill nor Beam knows {' '.join(unknown)}")
    return {name: value for name, value in vars(known).items() if value != parsers[0].get_default(name)}
