"""The dataset's rules: which checkpoint tags it, what is unfinished, and what may be cleared away."""

import re
import time
from contextlib import suppress

from model import checkpoint as files
from model.checkpoint import BUNDLED, Checkpoint, find_checkpoint
from model.errors import UsageError
from pipeline.log import Log
from transforms.parts import Assignment
from transforms.store import STAGING, Store
from transforms.tagging import checkpoint_folder

_OURS = re.compile(rf"{STAGING}/(?:(\d{{8}}T\d{{6}}-\w+)/\w{{32}}\.chunk|\w{{32}}\.draft)")
_ABANDONED_SECONDS = 7 * 24 * 3600


def offer_checkpoints(log: Log, reference: str | None) -> dict[str, str]:
    """Copy in a checkpoint for each language that has none live: the one asked for, or else the bundled one."""
    asked = [find_checkpoint(reference)] if reference else []
    for checkpoint in asked:
        require_live(log, checkpoint.config.language, checkpoint.id)
    bundled = [Checkpoint(path.parent) for path in BUNDLED.glob(f"*/{files.CONFIG}")]
    chosen = {checkpoint.config.language: checkpoint for checkpoint in (*bundled, *asked)}
    return {language: _copy_in(log.store, each) for language, each in chosen.items() if language not in log.live}


def require_live(log: Log, language: str, checkpoint: str) -> None:
    if log.live.get(language, checkpoint) != checkpoint:
        raise UsageError(
            f"{log.store.root} is tagged with checkpoint {log.live[language]}, and rows from {checkpoint} must not "
            "mix with those. Leave out --checkpoint to go on with it, or give a new --output."
        )


def _copy_in(store: Store, checkpoint: Checkpoint) -> str:
    for name in (*files.FILES, files.CARD):
        copy = f"{checkpoint_folder(checkpoint.id)}/{name}"
        if (checkpoint.folder / name).exists() and not store.exists(copy):
            store.write(copy, (checkpoint.folder / name).read_bytes())
    return checkpoint.id


def unfinished(log: Log) -> list[Assignment]:
    """The parts of any commit that are not stored yet, or have a checkpoint and no quotations. Largest first."""
    present = {name for table in ("articles", "quotes", "rejects") for name in log.store.names(table)}
    live, assignments = log.live, []
    for part in log.parts:
        checkpoint = None if part.quotes_path in present else live.get(part.language or "")
        if checkpoint or part.path not in present:
            assignments.append(Assignment(part, checkpoint))
    return sorted(assignments, key=lambda assignment: -assignment.part.characters)


def clear_staging(log: Log, run: str) -> None:
    """Remove what no commit still needs. Files of a run that never committed get a week, as it may still be going."""
    store = log.store
    waiting = {
        name.split("/")[1] for each in unfinished(log) if not store.exists(each.part.path) for name in each.part.chunks
    }
    over = {run, *(commit.run for commit in log.commits)}
    owners = set()
    for name in store.names(STAGING):
        if (ours := _OURS.fullmatch(name)) and ours.group(1) not in waiting:
            with suppress(FileNotFoundError):
                if ours.group(1) in over:
                    owners.add(ours.group(1))
                elif time.time() - store.modified(name) > _ABANDONED_SECONDS:
                    store.delete(name)
    for owner in owners:
        store.delete(f"{STAGING}/{owner}")
