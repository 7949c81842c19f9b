"""The checkpoints that a dataset holds: copying one in, finding one, promoting one and pruning one."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from quotemill.model import checkpoint as files
from quotemill.model.checkpoint import Checkpoint, bundled_checkpoints, find_checkpoint
from quotemill.model.errors import UsageError
from quotemill.pipeline.dataset.dataset import Dataset
from quotemill.pipeline.dataset.files import DamageError
from quotemill.pipeline.dataset.inventory import Inventory
from quotemill.pipeline.dataset.layout import CHECKPOINTS, checkpoint_folder
from quotemill.pipeline.dataset.log import Commit
from quotemill.pipeline.dataset.mending import mend


@dataclass(frozen=True)
class Choice:
    """A checkpoint that a command names."""

    id: str
    language: str
    source: Checkpoint | None = None
    """Its files, unless it was named by its id in the dataset."""

    def copy_in(self, dataset: Dataset) -> None:
        """The config goes last, since it is what shows that the dataset holds the checkpoint."""
        store, folder = dataset.store, checkpoint_folder(self.id)
        refuse_if_pruning(dataset, self.id)
        if self.source:
            for name in (files.CARD, *reversed(self.source.files)):
                if (self.source.folder / name).exists() and not store.exists(f"{folder}/{name}"):
                    store.write(f"{folder}/{name}", (self.source.folder / name).read_bytes())
        elif not store.exists(f"{folder}/{files.CONFIG}"):
            raise UsageError(f"{dataset.location} holds no checkpoint {self.id}")


def files_held(dataset: Dataset, checkpoint: str) -> tuple[str, ...]:
    """The files that the dataset's copy of a checkpoint should have. Its config says which."""
    try:
        return files.files_of(json.loads(dataset.store.read(f"{checkpoint_folder(checkpoint)}/{files.CONFIG}")))
    except (OSError, ValueError):
        return (files.CONFIG,)


def held(dataset: Dataset, names: Iterable[str] | None = None) -> list[Choice]:
    """`names` are the files under `checkpoints/`, if they have been listed already."""
    choices = []
    for name in dataset.store.entries(CHECKPOINTS) if names is None else names:
        if match := re.fullmatch(rf"{CHECKPOINTS}/(\w+)/{files.CONFIG}", name):
            try:
                choices.append(Choice(match[1], json.loads(dataset.store.read(name))["model"]["language"]))
            except (ValueError, KeyError, TypeError):
                raise DamageError(dataset.store.url(name), "cannot be read") from None
    return choices


def choose(dataset: Dataset, reference: str) -> Choice:
    """A reference is what `find_checkpoint` takes, or the id of a checkpoint in the dataset."""
    if re.fullmatch(r"[0-9a-f]{16}", reference):
        choices = {choice.id: choice for choice in held(dataset)}
        if reference not in choices:
            raise UsageError(f"{dataset.location} holds no checkpoint {reference}, only {', '.join(choices) or 'none'}")
        return choices[reference]
    return _choice(find_checkpoint(reference))


def named_or_live(dataset: Dataset, reference: str | None) -> list[Choice]:
    if reference:
        return [choose(dataset, reference)]
    return [Choice(checkpoint, language) for language, checkpoint in dataset.log.live.items()]


def _choice(checkpoint: Checkpoint) -> Choice:
    return Choice(checkpoint.id, checkpoint.config.language, checkpoint)


def named_for_extract(dataset: Dataset, reference: str) -> Choice:
    choice = choose(dataset, reference)
    require_live(dataset, choice.language, choice.id)
    return choice


def bundled_for(languages: Iterable[str | None]) -> list[Choice]:
    """The bundled checkpoints of those languages. The others are not even read."""
    bundled = bundled_checkpoints()
    return [_choice(Checkpoint(bundled[language])) for language in languages if language in bundled]


def require_live(dataset: Dataset, language: str, checkpoint: str) -> None:
    if (live := dataset.log.live.get(language, checkpoint)) != checkpoint:
        raise UsageError(
            f"{dataset.location} is tagged with checkpoint {live}, and rows from {checkpoint} must not mix with "
            "those. Leave out --checkpoint to go on as before; or run `backfill`, then `promote`, with it."
        )


def begin_promotion(dataset: Dataset, choice: Choice) -> None:
    """A promotion and a pruning each begin with a commit, so whichever comes second is refused."""
    log = dataset.log
    while log.promoting.get(choice.language, log.live.get(choice.language)) != choice.id:
        choice.copy_in(dataset)
        log.append(Commit(promoting={choice.language: choice.id}))
    choice.copy_in(dataset)


def make_live(dataset: Dataset, language: str, checkpoint: str) -> None:
    log = dataset.log
    log.refresh()
    while log.live.get(language) != checkpoint:
        if log.promoting.get(language) != checkpoint:
            raise UsageError(f"a later `promote`, of {log.promoting.get(language)}, has taken this one's place")
        log.append(Commit(live={language: checkpoint}))


def prune(dataset: Dataset, checkpoint: str) -> int:
    """Delete a checkpoint and the quotations that it made. Returns the bytes freed."""

    def refuse_if_in_use(inventory: Inventory) -> None:
        if checkpoint in inventory.log.live.values():
            raise UsageError(f"{checkpoint} is live, so it cannot be pruned")
        if checkpoint in inventory.log.promoting.values():
            raise UsageError(f"{checkpoint} is being promoted. To call that off, run `promote` without --checkpoint")
        if any(stamp and stamp.checkpoint == checkpoint for stamp in map(inventory.published, inventory.parts)):
            raise UsageError(f"some live rows are still from {checkpoint}: finish the promotion first")

    return delete_model(dataset, checkpoint, checkpoint_folder(checkpoint), refuse_if_in_use)


def delete_model(dataset: Dataset, model: str, folder: str, refuse_if_in_use: Callable[[Inventory], None]) -> int:
    """Between two commits, so that no run begins to use it meanwhile. Returns the bytes freed."""
    store, log = dataset.store, dataset.log
    while not log.pruning.get(model):
        refuse_if_in_use(mend(dataset))
        log.append(Commit(pruning={model: True}))
    entries = store.entries(folder)
    store.delete_folder(folder)
    while log.pruning[model]:
        log.append(Commit(pruning={model: False}))
    return sum(entry.size for entry in entries.values())


def refuse_if_pruning(dataset: Dataset, model: str) -> None:
    if dataset.log.pruning.get(model):
        raise UsageError(f"{model} is being pruned. If that was cut short, run `prune` again to finish it")
