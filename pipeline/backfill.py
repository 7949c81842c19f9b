"""The `backfill` and `promote` jobs: make what is out of date beside the live rows, then make those rows live."""

from datetime import date
from functools import partial

from quotemill.model.engines import EngineOptions
from quotemill.model.errors import UsageError
from quotemill.pipeline.assignments import Assignment, spread, to_finish
from quotemill.pipeline.dataset import Dataset
from quotemill.pipeline.dataset.checkpoints import Choice, begin_promotion, make_live
from quotemill.pipeline.dataset.inventory import Inventory
from quotemill.pipeline.dataset.layers import SPANS_LAYER, layer_versions, stale_layers
from quotemill.pipeline.dataset.layout import horizon_file, last_run_file
from quotemill.pipeline.dataset.mending import mend
from quotemill.pipeline.dataset.parts import Part
from quotemill.pipeline.dataset.record import RunRecord
from quotemill.pipeline.judging import finishing_steps
from quotemill.pipeline.runners.steps import Job
from quotemill.pipeline.tagging import tagging_step


def plan_backfill(
    dataset: Dataset,
    choices: list[Choice],
    engine: EngineOptions,
    workers: int,
    *,
    days: tuple[date, date] = (date.min, date.max),
    keep_spans: bool = False,
) -> Job:
    """`days` select whole parts: those with any article published in the range. A part with no dates goes by its day.

    With `keep_spans`, only annotators run.
    """
    inventory, versions, assignments = mend(dataset), layer_versions(), []
    for choice in choices:
        choice.copy_in(dataset)
        dataset.store.write(horizon_file(choice.id), str(dataset.log.number).encode())
        for part in _parts(inventory, choice):
            first, last = map(date.fromisoformat, part.published or (part.day, part.day))
            if last < days[0] or days[1] < first:
                continue
            source = inventory.newest(part, choice.id)
            stale = set(stale_layers(inventory.stamps[source], versions) if source else versions)
            if SPANS_LAYER in stale and not keep_spans:
                assignments.append(Assignment(part, choice.id))
            elif source and stale - {SPANS_LAYER}:
                assignments.append(Assignment(part, choice.id, source=source, annotate=True))
    run = _begin(dataset, "backfill", choices)
    return Job(run, [tagging_step("Tagging articles", dataset, run, engine)], spread(inventory, assignments, workers))


def plan_promotion(
    dataset: Dataset, choices: list[Choice], engine: EngineOptions, workers: int, *, tag_the_rest: bool = False
) -> Job:
    """Nothing live changes until every part is tagged. Then the target is recorded, so that any run can finish."""
    inventory, assignments = mend(dataset), []
    for choice in choices:
        missing = [part for part in _parts(inventory, choice) if not inventory.newest(part, choice.id)]
        if not tag_the_rest and dataset.log.live.get(choice.language) != choice.id:
            horizon = _horizon(dataset, choice)
            if left := sum(part.rows for part in missing if part.commit <= horizon):
                total = sum(part.rows for part in _parts(inventory, choice))
                raise UsageError(
                    f"{left:,} of {total:,} articles have not been backfilled with {choice.id}. "
                    "Run `backfill` without dates first, or add --yes to tag them now."
                )
        begin_promotion(dataset, choice)
        assignments += [Assignment(part, choice.id) for part in missing]
    run = _begin(dataset, "promote", choices)
    switch = partial(_switch, dataset, {choice.language: choice.id for choice in choices}, workers)
    steps = [
        tagging_step("Tagging articles", dataset, run, engine, switch),
        *finishing_steps("Publishing", dataset, run, engine, workers),
    ]
    return Job(run, steps, spread(inventory, assignments, workers), width=len(inventory.parts))


def _parts(inventory: Inventory, choice: Choice) -> list[Part]:
    return [part for part in inventory.sound_parts() if part.language == choice.language]


def _begin(dataset: Dataset, command: str, choices: list[Choice]) -> str:
    run = RunRecord.begin(dataset.store, command, checkpoints={choice.language: choice.id for choice in choices}).run
    for choice in choices:
        dataset.store.write(last_run_file(choice.id), run.encode())
    return run


def _switch(dataset: Dataset, checkpoints: dict[str, str], workers: int) -> list[Assignment]:
    for language, checkpoint in checkpoints.items():
        make_live(dataset, language, checkpoint)
    return to_finish(mend(dataset), workers, promoted=checkpoints)


def _horizon(dataset: Dataset, choice: Choice) -> int:
    """How many commits there were when the checkpoint was last backfilled or live. Later ones have "arrived since"."""
    name = horizon_file(choice.id)
    horizons = [int(dataset.store.read(name))] if dataset.store.exists(name) else []
    if choice.id in dataset.log.live_until:
        horizons.append(dataset.log.live_until[choice.id])
    return max(horizons, default=dataset.log.number)
