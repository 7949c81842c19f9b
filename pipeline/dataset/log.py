"""The dataset's commit log, the record of what it holds.

Commit `n` is `commits/<n>.json`, created only if absent, so concurrent runs agree on one order without a lock. The
state that the commits add up to is cached, and only later ones are read.
"""

import hashlib
import json
import re
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from quotemill.model.errors import QuotemillError
from quotemill.pipeline.dataset.files import DamageError
from quotemill.pipeline.dataset.layout import COMMITS, FORMAT, LOG_CACHE, commit_file
from quotemill.pipeline.dataset.parts import Part, Ranges, count_of
from quotemill.transforms.stores import Store

_COMMIT_FILE = re.compile(rf"{COMMITS}/(\d{{8}})\.json")


@dataclass(frozen=True, kw_only=True)
class MarksFile:
    """A file of marks, each of which says that an input file was read."""

    name: str
    count: int
    first: str
    last: str
    """The least and the greatest of the inputs' paths."""
    read_again: bool = False
    """Articles were lost after these were read."""


@dataclass(frozen=True, kw_only=True)
class Commit:
    format: int = FORMAT
    run: str = ""
    """The `extract` that made it. Other commits have none."""
    counts: dict[str, int] = field(default_factory=dict)
    """What became of that run's articles."""
    parts: list[Part] = field(default_factory=list)
    chunks: dict[str, list[tuple[str, Ranges]]] = field(default_factory=dict)
    """For each new part, where its rows were staged."""
    dropped: dict[str, Ranges] = field(default_factory=dict)
    """Rows that leave earlier parts."""
    marks: list[MarksFile] = field(default_factory=list)
    replaced_marks: list[str] = field(default_factory=list)
    schemas: dict[str, str] = field(default_factory=dict)
    """From here on, the Arrow schema of each of these tables, in Base64."""
    live: dict[str, str] = field(default_factory=dict)
    """From here on, the checkpoint of each of these languages."""
    promoting: dict[str, str] = field(default_factory=dict)
    """The checkpoint that is about to be live, by language."""
    pruning: dict[str, bool] = field(default_factory=dict)
    """True as a model's deletion begins, and False once it is over."""
    targets: dict[str, list[str] | None] = field(default_factory=dict)
    """From here on, the other names of each of these targets; or None for one that is dropped."""
    stance_models: dict[str, str] = field(default_factory=dict)
    """From here on, the stance model of each of these languages."""

    def as_bytes(self) -> bytes:
        stated = {name: value for name, value in asdict(self).items() if value}
        return json.dumps(stated, separators=(",", ":")).encode()


@dataclass(kw_only=True)
class State:
    """What the first `number` commits add up to."""

    number: int = 0
    last_hash: str = ""
    parts: dict[str, Part] = field(default_factory=dict)
    marks: list[MarksFile] = field(default_factory=list)
    runs: dict[str, int] = field(default_factory=dict)
    """The number of each run's commit."""
    schemas: dict[str, str] = field(default_factory=dict)
    live: dict[str, str] = field(default_factory=dict)
    live_until: dict[str, int] = field(default_factory=dict)
    """For a checkpoint that was live, the last commit under it."""
    promoting: dict[str, str] = field(default_factory=dict)
    pruning: dict[str, bool] = field(default_factory=dict)
    targets: dict[str, list[str]] = field(default_factory=dict)
    dropped_targets: list[str] = field(default_factory=list)
    stance_models: dict[str, str] = field(default_factory=dict)


class Log(State):
    def __init__(self, store: Store) -> None:
        self.store, self._lock = store, threading.RLock()
        super().__init__(**self._cached())
        self._cached_number = self.number
        listed = commit_numbers(store)
        self.missing = sorted(set(range(1, max(listed, default=0))) - listed)
        """Commits that are gone, though the cache still covers them."""
        self.refresh()
        if self.number < max(listed, default=0):
            raise DamageError(store.url(commit_file(self.number + 1)), "is missing")

    def refresh(self) -> None:
        """Take in what other runs have committed."""
        with self._lock, suppress(FileNotFoundError):
            while True:
                data = self.store.read(commit_file(self.number + 1))
                self._apply(parse_commit(self.store, self.number + 1, data), data)

    def append(self, commit: Commit) -> bool:
        """False if another run took the next number first. Then this one has changed nothing, and has caught up."""
        created = self.store.create(commit_file(self.number + 1), commit.as_bytes())
        self.refresh()
        return created

    def read(self, number: int) -> Commit:
        return parse_commit(self.store, number, self.store.read(commit_file(number)))

    def parts_in(self, language: str) -> list[Part]:
        return [part for part in self.parts.values() if part.language == language]

    def save_cache(self) -> None:
        if self.number > self._cached_number:
            state = {name: getattr(self, name) for name in State.__dataclass_fields__}
            self.store.write(LOG_CACHE, json.dumps(state, default=vars, separators=(",", ":")).encode())
            self._cached_number = self.number

    def _cached(self) -> dict[str, Any]:
        """Nothing, unless the cache is whole and its last commit is the log's."""
        try:
            state = json.loads(self.store.read(LOG_CACHE))
            if _hash(self.store.read(commit_file(state["number"]))) != state["last_hash"]:
                return {}
            parts = {name: Part(**part) for name, part in state["parts"].items()}
            return dict(state, parts=parts, marks=[MarksFile(**each) for each in state["marks"]])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return {}

    def _apply(self, commit: Commit, data: bytes) -> None:
        number = self.number + 1
        for part in commit.parts:
            self.parts[part.name] = replace(part, commit=number)
        for name, ranges in commit.dropped.items():
            if known := self.parts.get(name):  # It is unknown only where a commit was lost.
                self.parts[name] = replace(known, rows=known.rows - count_of(ranges), dropped=[*known.dropped, ranges])
        replaced = set(commit.replaced_marks)
        self.marks = [each for each in self.marks if each.name not in replaced] + commit.marks
        if commit.run:
            self.runs[commit.run] = number
        self.live_until |= {self.live[language]: self.number for language in commit.live if language in self.live}
        self.live = self.live | commit.live
        self.schemas = self.schemas | commit.schemas
        self.promoting |= commit.promoting
        self.pruning |= commit.pruning
        if commit.targets:
            known_targets = dict.fromkeys(self.dropped_targets) | self.targets | commit.targets
            self.targets = {name: also for name, also in known_targets.items() if also is not None}
            self.dropped_targets = [name for name in known_targets if name not in self.targets]
        self.stance_models = self.stance_models | commit.stance_models
        self.number, self.last_hash = number, _hash(data)


def commit_numbers(store: Store) -> set[int]:
    return {int(match[1]) for match in map(_COMMIT_FILE.fullmatch, store.entries(COMMITS)) if match}


def parse_commit(store: Store, number: int, data: bytes) -> Commit:
    try:
        written = json.loads(data)
        if written["format"] == 1:
            written = _from_format_1(number, written)
        elif written["format"] != FORMAT:
            raise QuotemillError(f"{store.location} has format {written['format']}, and this version reads {FORMAT}")
        parts = [Part(**part) for part in written.pop("parts", ())]
        marks = [MarksFile(**each) for each in written.pop("marks", ())]
        return Commit(**written, parts=parts, marks=marks)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamageError(store.url(commit_file(number)), f"cannot be read ({error})") from None


def _from_format_1(number: int, written: dict[str, Any]) -> dict[str, Any]:
    """There, each part named its own chunks, and the commit itself held the marks."""
    paths = written.pop("inputs")
    if paths:
        written["marks"] = [{"name": commit_file(number), "count": len(paths), "first": min(paths), "last": max(paths)}]
    return written | {"chunks": {part["name"]: list(part.pop("chunks").items()) for part in written["parts"]}}


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
