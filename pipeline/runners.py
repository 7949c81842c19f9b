"""Choose where a job runs, from the options that are passed on to Beam."""

import argparse
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions, StandardOptions

from model.errors import UsageError
from model.progress import Progress
from pipeline.graph import build_graph
from pipeline.local import run_locally
from pipeline.steps import Step

_LOCAL = ("", "direct", "directrunner", "fnapi", "fnapirunner")
"""Left to itself, Beam's DirectRunner would try to download Prism."""


@dataclass(frozen=True)
class Runner:
    options: list[str]
    is_local: bool
    workers: int
    cores: int

    def run(self, steps: list[Step], elements: list[Any], progress: Progress) -> list[str]:
        """Returns what went wrong locally. Another runner raises its own errors."""
        if self.is_local:
            return run_locally(steps, elements, self.options, self.workers, self.cores, progress)
        with beam.Pipeline(options=PipelineOptions(self.options, save_main_session=False)) as pipeline:
            build_graph(pipeline, steps, elements)
        return []


def choose_runner(options: list[str], workers: int | None, default_workers: int, cores: int) -> Runner:
    """Beam drops an option that it does not know. Locally that can only be a slip, so it is refused."""
    parsed = PipelineOptions(options)
    is_local = (parsed.view_as(StandardOptions).runner or "").lower() in _LOCAL
    if is_local and options:
        _refuse_unknown(options)
    if workers is None and any(option.startswith("--direct_num_workers") for option in options):
        workers = parsed.view_as(DirectOptions).direct_num_workers
    return Runner(options, is_local, workers or default_workers, workers or cores)


def _refuse_unknown(options: list[str]) -> None:
    parsers: list[argparse.ArgumentParser] = []
    PipelineOptions([]).get_all_options(add_extra_args_fn=parsers.append)  # The one way to Beam's own parser.
    if unknown := parsers[0].parse_known_args(options)[1]:
        raise UsageError(f"neither quotemill nor Beam knows {' '.join(unknown)}")
