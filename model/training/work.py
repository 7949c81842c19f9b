"""The folder of work in progress, from which training goes on after an interruption."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from quotemill.model.errors import QuotemillError

SAVE_SECONDS = 180.0


def claim_work_folder(output: Path, fingerprint: str) -> Path:
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise QuotemillError(f"{output} exists already; name a new folder")
    work = output.resolve().with_name(f"{output.resolve().name}.work")
    claim = work / "plan"
    if not claim.exists() and work.exists() and any(path.stem != claim.name for path in work.iterdir()):
        raise QuotemillError(f"{work} is needed for work in progress, and holds other files")
    if claim.exists() and claim.read_text() != fingerprint:
        raise QuotemillError(f"{work} holds unfinished training with another recipe or other data; delete it first")
    work.mkdir(parents=True, exist_ok=True)
    claim.with_suffix(".partial").write_text(fingerprint)
    claim.with_suffix(".partial").replace(claim)
    return work


def save_state(state: dict[str, Any], path: Path) -> None:
    partial = path.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(path)


def stored_array(path: Path, make: Callable[[], np.ndarray]) -> np.ndarray:
    """Made only if an earlier run did not get to it, and read from disk as it is needed."""
    if not path.exists():
        with path.with_suffix(".partial").open("wb") as file:
            np.save(file, make())
        path.with_suffix(".partial").replace(path)
    return np.asarray(np.load(path, mmap_mode="r"))
