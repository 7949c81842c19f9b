"""The stance models that a dataset holds, each whole: copying one in, making it a language's, and checking it."""

from collections.abc import Iterable
from contextlib import suppress

from quotemill.model.checkpoint import CARD
from quotemill.model.errors import QuotemillError, UsageError
from quotemill.model.stance.models import StanceModel, bundled_adapters, find_stance_model
from quotemill.pipeline.dataset.checkpoints import delete_model, refuse_if_pruning
from quotemill.pipeline.dataset.dataset import Dataset
from quotemill.pipeline.dataset.inventory import Inventory
from quotemill.pipeline.dataset.layout import STANCE_MODELS, stance_model_folder
from quotemill.pipeline.dataset.log import Commit
from quotemill.transforms.stance_models import opened_stance_model


def held_stance_models(dataset: Dataset) -> list[str]:
    """Their ids. A copy that was cut short is among them."""
    return sorted({name.split("/")[1] for name in dataset.store.entries(STANCE_MODELS) if name.count("/") > 1})


def without_stance_model(dataset: Dataset, languages: Iterable[str]) -> list[str]:
    """Those of the languages for which the dataset has none, though the package has."""
    return sorted(set(languages) & bundled_adapters().keys() - dataset.log.stance_models.keys())


def use_stance_model(dataset: Dataset, reference: str) -> None:
    """Make it the model of its language. A reference is an id in the dataset, or what `opened_stance_model` takes.

    The commit comes after the copy, and fails if a pruning has begun meanwhile.
    """
    is_held = reference in held_stance_models(dataset)
    with opened_stance_model(dataset.store.url(stance_model_folder(reference)) if is_held else reference) as model:
        while True:
            number = dataset.log.number
            refuse_if_pruning(dataset, model.id)
            _copy_in(dataset, model)
            is_live = dataset.log.stance_models.get(model.language) == model.id
            commit = Commit(stance_models={model.language: model.id})
            if is_live or (dataset.log.number == number and dataset.log.append(commit)):
                return


def prune_stance_model(dataset: Dataset, model: str) -> int:
    """Returns the bytes freed."""

    def refuse_if_in_use(inventory: Inventory) -> None:
        if model not in (held := held_stance_models(dataset)):
            raise UsageError(f"{dataset.location} holds no stance model {model}, only {', '.join(held) or 'none'}")
        if model in inventory.log.stance_models.values():
            raise UsageError(f"{model} is live, so it cannot be pruned")

    return delete_model(dataset, model, stance_model_folder(model), refuse_if_in_use)


def damaged_stance_models(dataset: Dataset) -> dict[str, str]:
    """By language, the live ones whose files do not have the hash that is their id."""
    return {key: model for key, model in dataset.log.stance_models.items() if not _is_whole(dataset, model)}


def restore_stance_models(dataset: Dataset) -> None:
    """Only a bundled one can be had again."""
    for language, model in damaged_stance_models(dataset).items():
        if language in bundled_adapters() and (bundled := find_stance_model(language)).id == model:
            _copy_in(dataset, bundled)


def _is_whole(dataset: Dataset, model: str) -> bool:
    with suppress(QuotemillError), opened_stance_model(dataset.store.url(stance_model_folder(model))) as copy:
        return copy.id == model
    return False


def _copy_in(dataset: Dataset, model: StanceModel) -> None:
    """Files that are there already are written again, which mends a damaged copy."""
    for name in {*model.files, CARD}:
        if (model.folder / name).exists():
            dataset.store.write(f"{stance_model_folder(model.id)}/{name}", (model.folder / name).read_bytes())
