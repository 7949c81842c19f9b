"""The targets that a dataset remembers, and on which every run therefore judges its quotations."""

from collections.abc import Iterable

from quotemill.model.errors import UsageError
from quotemill.model.stance.target import Target
from quotemill.pipeline.dataset.dataset import Dataset
from quotemill.pipeline.dataset.log import Commit
from quotemill.pipeline.dataset.mending import mend
from quotemill.transforms.verdicts import target_of


def remembered(dataset: Dataset, name: str) -> Target:
    dataset.log.refresh()
    if name not in dataset.log.targets:
        others = ", ".join(map(repr, dataset.log.targets))
        raise UsageError(f"{dataset.location} has no target {name!r}" + (f", only {others}" if others else ""))
    return Target(name, tuple(dataset.log.targets[name]))


def as_asked(dataset: Dataset, name: str, also: str | Iterable[str] | None) -> Target:
    """With no `also`, or with the same names in another order, a target that is remembered stays as it is."""
    dataset.log.refresh()
    target = target_of(name, also or ())
    known = dataset.log.targets.get(target.name)
    if known is not None and (also is None or set(known) == set(target.also)):
        return remembered(dataset, target.name)
    return target


def remember(dataset: Dataset, target: Target) -> None:
    while dataset.log.targets.get(target.name) != list(target.also):
        dataset.log.append(Commit(targets={target.name: list(target.also)}))


def drop(dataset: Dataset, name: str) -> None:
    """Once the commit is made, any run finishes the deletion."""
    mend(dataset)
    if name not in dataset.log.dropped_targets:
        remembered(dataset, name)
    while name in dataset.log.targets:
        dataset.log.append(Commit(targets={name: None}))
    mend(dataset).save_cache()
