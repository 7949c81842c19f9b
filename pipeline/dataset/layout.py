"""Where a dataset's files lie. docs/output.md describes the folders."""

import hashlib
import re
from functools import cache

from quotemill.transforms.stores import STAGING

FORMAT = 2

TABLES = ("articles", "quotes", "rejects", "sightings", "stances")
ALIASES = "aliases"
CHECKPOINTS = "checkpoints"
STANCE_MODELS = "stance-models"
COMMITS = "commits"
CORRECTIONS = "corrections"
RUNS = "runs"
INPUTS = "inputs"
REMOVED = "removed"
DAMAGED = "damaged"
CACHE = "cache"
PARTED = "stories/parted.parquet"

LOG_CACHE = f"{CACHE}/log.json"
STAMP_CACHE = f"{CACHE}/stamps.json"
INDEX = f"{CACHE}/index"

TRIAL_FILE = re.compile(rf"{CHECKPOINTS}/(\w+)/quotes(?:-\d+)?/ingested_on=[\d-]+/([\w-]+)\.parquet")
"""Gives the checkpoint and the part. Format 1 put a number after `quotes`."""
FAILURES_FILE = re.compile(r"rejects/ingested_on=[\d-]+/([\w-]+-\d{5,})-([0-9a-f]{16})\.parquet")
"""Gives the part and the checkpoint."""
STANCES_FILE = re.compile(r"stances/ingested_on=[\d-]+/([\w-]+)-([0-9a-f]{16})\.parquet")
"""Gives the part and the target's key."""


def checkpoint_folder(checkpoint: str) -> str:
    return f"{CHECKPOINTS}/{checkpoint}"


def stance_model_folder(model: str) -> str:
    return f"{STANCE_MODELS}/{model}"


@cache
def target_key(target: str) -> str:
    """Stands for a target in the name of a file."""
    return hashlib.sha256(target.encode()).hexdigest()[:16]


def horizon_file(checkpoint: str) -> str:
    """Holds the number of commits that there were when the checkpoint was last backfilled."""
    return f"{checkpoint_folder(checkpoint)}/backfilled-at-commit"


def last_run_file(checkpoint: str) -> str:
    """Names the checkpoint's last backfill or promotion."""
    return f"{checkpoint_folder(checkpoint)}/last-run"


def commit_file(number: int) -> str:
    return f"{COMMITS}/{number:08d}.json"


def chunk_folder(run: str) -> str:
    return f"{STAGING}/{run}"
