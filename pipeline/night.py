"""How an `extract` begins: mend the dataset, and see what there is to do. With nothing, Beam is not even loaded."""

import logging
from dataclasses import dataclass
from itertools import islice

from quotemill.pipeline.dataset import Dataset
from quotemill.pipeline.dataset.checkpoints import bundled_for, named_for_extract
from quotemill.pipeline.dataset.cleanup import close_run
from quotemill.pipeline.dataset.marks import find_marks, options_key, version_key
from quotemill.pipeline.dataset.mending import mend
from quotemill.pipeline.dataset.record import RunRecord
from quotemill.pipeline.dataset.stance_models import without_stance_model
from quotemill.transforms.archives.inputs import InputFile, Inputs
from quotemill.transforms.archives.options import ReadOptions

log = logging.getLogger(__name__)

NAMES_KEPT = 100
_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Night:
    dataset: Dataset
    record: RunRecord
    """It is closed already if there is nothing to do."""
    files: list[InputFile]
    """Those to read."""
    reading: ReadOptions
    named: dict[str, str]
    """The checkpoint that the command named, by its language. No other will do for that one."""


def changed_files(dataset: Dataset, inputs: Inputs, reading: ReadOptions) -> list[InputFile]:
    """A file is read again when it changes, and when the options that say how to read it do."""
    marks, options = find_marks(dataset, [file.path for file in inputs.files]), options_key(reading)
    done = marks[["version", "options"]].tolist()
    return [file for file, mark in zip(inputs.files, done, strict=True) if mark != (version_key(file.version), options)]


def begin_night(inputs: Inputs, dataset: Dataset, reading: ReadOptions, checkpoint: str | None) -> Night:
    choices = [named_for_extract(dataset, checkpoint)] if checkpoint else []
    inventory, files = mend(dataset), changed_files(dataset, inputs, reading)
    for name, cause in islice(inventory.damage.items(), _NAMES_SHOWN):
        log.warning("%s %s; `verify` shows all that is damaged", dataset.store.url(name), cause)
    for choice in choices:
        choice.copy_in(dataset)
    record = RunRecord.begin(
        dataset.store,
        "extract",
        files_read=len(files),
        files_unchanged=len(inputs.files) - len(files),
        files_passed_over=inputs.passed_over[:NAMES_KEPT],
        checkpoints=dataset.log.live,
    )
    named = {choice.language: choice.id for choice in choices}
    untagged = {part.language for part in inventory.parts} - set(dataset.log.live)
    is_unfinished = inventory.unfinished() or inventory.to_be_judged()
    if not (files or is_unfinished or untagged & named.keys() or bundled_for(untagged)):
        close_run(inventory, record)
    return Night(dataset, record, files, reading, named)


def wants_a_stance_model(night: Night) -> bool:
    """After its job: whether a target has turned up in a language whose bundled model the dataset lacks so far.

    Workers download nothing, so that takes a second job.
    """
    if not night.dataset.log.targets:
        return False
    unjudged = RunRecord.load(night.dataset.store, night.record.run).unjudged
    return bool(without_stance_model(night.dataset, (language for each in unjudged.values() for language in each)))
