"""Find what is wrong with a dataset's files, and put right what can be."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from quotemill.model.checkpoint import CONFIG, Checkpoint, bundled_checkpoints, find_checkpoint
from quotemill.model.errors import QuotemillError
from quotemill.model.progress import Progress
from quotemill.pipeline.dataset.checkpoints import Choice, files_held
from quotemill.pipeline.dataset.dataset import Dataset
from quotemill.pipeline.dataset.files import DamageError, from_parquet, read_stamped
from quotemill.pipeline.dataset.inventory import THREADS, Inventory
from quotemill.pipeline.dataset.keys import key_of
from quotemill.pipeline.dataset.layout import (
    ALIASES,
    CACHE,
    CHECKPOINTS,
    CORRECTIONS,
    PARTED,
    REMOVED,
    checkpoint_folder,
    commit_file,
    stance_model_folder,
)
from quotemill.pipeline.dataset.log import Commit, commit_numbers, parse_commit
from quotemill.pipeline.dataset.marks import all_to_be_read_again
from quotemill.pipeline.dataset.mending import mend
from quotemill.pipeline.dataset.parting import part_stories, read_parted
from quotemill.pipeline.dataset.parts import ranges_of
from quotemill.pipeline.dataset.stance_models import damaged_stance_models, restore_stance_models
from quotemill.transforms.stores import Store

_AHEAD = "is not in the log, which has lost a commit"


@dataclass
class Findings:
    faults: dict[str, str] = field(default_factory=dict)
    """For each file, what is wrong with it."""
    files: int = 0
    doubled: dict[str, list[int]] = field(default_factory=dict)
    """By part, the rows of articles that a later part holds too."""


def cheap_faults(inventory: Inventory) -> dict[str, str]:
    """What listings and footers show."""
    log = inventory.log
    faults = inventory.damage | dict.fromkeys(inventory.unlogged, _AHEAD)
    faults |= {commit_file(number): "is missing" for number in log.missing}
    for checkpoint in log.live.values():
        for name in (f"{checkpoint_folder(checkpoint)}/{each}" for each in files_held(inventory.dataset, checkpoint)):
            entry = inventory.checkpoint_entries.get(name)
            if not (entry.size if entry else inventory.store.exists(name)):
                faults[name] = "is missing or empty"
    for folder in map(stance_model_folder, log.stance_models.values()):
        if not inventory.store.entries(folder):
            faults[folder] = "is missing"
    return faults


def verify(dataset: Dataset, progress: Progress) -> Findings:
    """Read every commit and every file. Nothing is written."""
    if faults := _commit_faults(dataset.store):
        return Findings(faults)
    inventory = Inventory(dataset)
    names, ids = list(inventory.stamps), {}
    with ThreadPoolExecutor(THREADS) as threads:
        for done, (name, keys) in enumerate(
            zip(names, threads.map(lambda n: _check(inventory, n), names), strict=True)
        ):
            ids[name] = keys
            progress("Checking files", done + 1, len(names))
    found = Findings(cheap_faults(inventory) | _checkpoint_faults(dataset), len(inventory.entries))
    for part in inventory.parts:
        if part.path in inventory.stamps and inventory.needs_publishing(part) and not inventory.published(part):
            found.faults.setdefault(part.quotes_path, "is missing, unless a run is still making it")
    for name in (part.stances_path(target) for part, target in inventory.to_be_judged()):
        if name not in inventory.entries:
            found.faults[name] = "is missing, unless a run is still making it"
    for folder in map(stance_model_folder, damaged_stance_models(dataset).values()):
        found.faults.setdefault(folder, "is not the stance model of that id: copy it in with `stance --stance-model`")
    for part in inventory.still_holding_dropped_rows():
        found.faults.setdefault(part.path, "or its quotations still hold rows that were removed or read anew")
    for name, entry in dataset.store.entries(REMOVED).items():
        if not entry.size or entry.size % 8:
            found.faults[name] = "is cut short, so removed articles may come back"
    try:
        read_parted(dataset.store)
    except DamageError as error:
        found.faults[PARTED] = error.cause
    for name in dataset.store.entries(ALIASES) | dataset.store.entries(CORRECTIONS):
        try:
            from_parquet(dataset.store.read(name))
        except (pa.ArrowException, OSError):
            found.faults[name] = "cannot be read"
    found.doubled = _doubled(inventory, ids)
    for name, rows in found.doubled.items():
        found.faults.setdefault(dataset.log.parts[name].path, f"holds {len(rows):,} articles that a later file has too")
    return found


def repair(dataset: Dataset, progress: Progress) -> int:
    """All but tagging and judging, which are left for a job to do. Returns how many articles must be read again."""
    store = dataset.store
    if lost_commits := _commit_faults(store):
        store.delete_folder(CACHE)
    for name in lost_commits:
        dataset.set_aside(name)
        store.create(name, Commit().as_bytes())  # The files say what it held, and `mend` takes that back in.
    dataset = Dataset(store)
    mend(dataset)
    while True:
        number, found = dataset.log.number, verify(dataset, progress)
        broken = {name for name in found.faults if name.endswith(".parquet") and not _is_sound(dataset, name)}
        gone = [part for part in dataset.log.parts.values() if part.path in broken and part.rows]
        dropped = {name: ranges_of(rows) for name, rows in found.doubled.items()}
        dropped |= {part.name: [[0, part.rows]] for part in gone}
        again = all_to_be_read_again(dataset) if gone or lost_commits else []
        commit = Commit(dropped=dropped, marks=again, replaced_marks=[file.name for file in again])
        for name in (part.quotes_path for part in gone):
            dataset.set_aside(name)
        if not (dropped or again) or (dataset.log.number == number and dataset.log.append(commit)):
            break
    for name in (*broken, *(name for name in found.faults if name.startswith(REMOVED))):
        dataset.set_aside(name)
    if PARTED in broken:
        part_stories(dataset)
    _restore_checkpoints(dataset)
    restore_stance_models(dataset)
    return sum(part.rows for part in gone if part.table == "articles")


def _is_sound(dataset: Dataset, name: str) -> bool:
    """Whether the fault that was found is one of the log's, rather than of the file itself."""
    try:
        stamp = read_stamped(dataset.store, name)[1]
        part = dataset.log.parts.get(stamp.part)
        if part and name == part.path:
            dataset.read(part, [])
    except (DamageError, FileNotFoundError):
        return False
    if part and stamp.target:
        return name == part.stances_path(stamp.target[0])
    return part is not None and name in (part.path, part.quotes_path, part.trial_path(stamp.checkpoint or ""))


def _check(inventory: Inventory, name: str) -> np.ndarray:
    """The keys of the ids in a file of articles."""
    try:
        rows = read_stamped(inventory.store, name)[0]
    except DamageError as error:
        inventory.found_damaged(name, error.cause)
    except FileNotFoundError:
        pass  # Another run has just moved it.
    else:
        if name.startswith("articles/"):
            return np.array(list(map(key_of, rows["article_id"].to_pylist())), np.uint64)
    return np.empty(0, np.uint64)


def _doubled(inventory: Inventory, ids: dict[str, np.ndarray]) -> dict[str, list[int]]:
    stamps = inventory.stamps
    parts = [p for p in inventory.parts if p.language and p.path in stamps and stamps[p.path].revision == p.revision]
    parts.sort(key=lambda part: part.name, reverse=True)
    sizes = np.array([len(ids[part.path]) for part in parts], int)
    is_doubled = np.ones(sizes.sum(), bool)
    is_doubled[np.unique(np.concatenate([np.empty(0, np.uint64), *(ids[p.path] for p in parts)]), True)[1]] = False
    doubled: dict[str, list[int]] = defaultdict(list)
    for part, flags in zip(parts, np.split(is_doubled, np.cumsum(sizes)), strict=False):
        if flags.any():
            doubled[part.name] = np.flatnonzero(flags).tolist()
    return doubled


def _commit_faults(store: Store) -> dict[str, str]:
    faults = {}
    for number in range(1, max(commit_numbers(store), default=0) + 1):
        try:
            parse_commit(store, number, store.read(commit_file(number)))
        except DamageError as error:
            faults[commit_file(number)] = error.cause
        except FileNotFoundError:
            faults[commit_file(number)] = "is missing"
    return faults


def _checkpoint_faults(dataset: Dataset) -> dict[str, str]:
    faults, names = {}, dataset.store.entries(CHECKPOINTS)
    held = {name.split("/")[1] for name in names if name.endswith(f"/{CONFIG}")}
    for checkpoint in sorted({*dataset.log.live.values(), *held}):
        found = None
        with (
            suppress(QuotemillError, KeyError),
            find_checkpoint(dataset.store.url(checkpoint_folder(checkpoint))) as copy,
        ):
            found = copy.id
        if found != checkpoint:
            faults[checkpoint_folder(checkpoint)] = "is not the checkpoint of that id: copy its files in again"
    return faults


def _restore_checkpoints(dataset: Dataset) -> None:
    """Only a bundled one can be had again."""
    faults, bundled = _checkpoint_faults(dataset), bundled_checkpoints()
    for language, checkpoint in dataset.log.live.items():
        source = Checkpoint(bundled[language]) if language in bundled else None
        if checkpoint_folder(checkpoint) in faults and source and source.id == checkpoint:
            for name in source.files:
                dataset.store.delete(f"{checkpoint_folder(checkpoint)}/{name}")
            Choice(checkpoint, language, source).copy_in(dataset)
