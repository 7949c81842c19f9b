"""The `stance` job: remember a target, and judge the live quotations that have not been judged on it."""

import logging
import warnings

from quotemill.model.engines import EngineOptions
from quotemill.model.errors import QuotemillError
from quotemill.model.stance.target import Target
from quotemill.pipeline.assignments import to_judge
from quotemill.pipeline.dataset import Dataset
from quotemill.pipeline.dataset.inventory import Inventory
from quotemill.pipeline.dataset.mending import mend
from quotemill.pipeline.dataset.parts import untagged_articles
from quotemill.pipeline.dataset.passages import PASSAGE_COLUMNS, naming
from quotemill.pipeline.dataset.record import RunRecord
from quotemill.pipeline.dataset.stance_models import use_stance_model, without_stance_model
from quotemill.pipeline.dataset.targets import remember, remembered
from quotemill.pipeline.judging import judging_step
from quotemill.pipeline.runners.steps import Job
from quotemill.pipeline.stages.stances import read_passages, write_verdicts
from quotemill.transforms.host import unreported
from quotemill.transforms.judging import judge_batch
from quotemill.transforms.models import Models

log = logging.getLogger(__name__)


def plan_stance(
    dataset: Dataset,
    target: Target | None,
    engine: EngineOptions,
    workers: int,
    *,
    model: str | None = None,
    refresh: bool = False,
) -> Job:
    """Without a `target`, and with a `model` that the dataset moves to, the job covers every target.

    With `refresh`, what an older version of the code judged is judged again. A target is remembered only once the
    models that it needs are in the dataset, so that a download which fails changes nothing.
    """
    inventory = mend(dataset)
    if model:
        use_stance_model(dataset, model)
    targets = {target.name: target} if target else {}
    if model or not target:
        targets = {name: remembered(dataset, name) for name in dataset.log.targets} | targets
    for language in without_stance_model(dataset, dataset.log.live):
        if any(_is_named(inventory, each, language) for each in targets.values()):
            log.info("Copying the stance model for %r into the dataset", language)
            use_stance_model(dataset, language)
    if target:
        remember(dataset, target)
    if unfinished := inventory.unfinished():
        log.warning("%d parts are still to be tagged; the next `extract` tags and judges them", len(unfinished))
    wanted = [*inventory.to_be_judged(), *(inventory.judged_by_older_code() if refresh else ())]
    assignments = to_judge(inventory, [(part, name) for part, name in wanted if name in targets], workers)
    run = RunRecord.begin(dataset.store, "stance", untagged=untagged_articles(inventory.parts, dataset.log.live)).run
    return Job(run, [judging_step(dataset, run, engine)], assignments)


def judge_here(dataset: Dataset, target: Target, engine: EngineOptions, model: str | None) -> None:
    """The job, in the caller's own process. One that has run a model already cannot safely fork workers."""
    job, models = plan_stance(dataset, target, engine, 1, model=model), Models(engine)
    batches = (judge_batch(read_passages(each, dataset), models, unreported) for each in job.elements)
    job.steps[0].gather([write_verdicts(batch, dataset) for batch in batches])
    record = RunRecord.load(dataset.store, job.run)
    if record.problems:
        raise QuotemillError("; ".join(record.problems))
    for language, count in record.unjudged.get(target.name, {}).items():
        warnings.warn(f"{count} articles in {language!r} name the target, and have no stance model.", stacklevel=3)


def _is_named(inventory: Inventory, target: Target, language: str) -> bool:
    parts = (part for part in inventory.sound_parts() if part.language == language)
    return any(naming(target, inventory.dataset.read(part, PASSAGE_COLUMNS)[0]) for part in parts)
