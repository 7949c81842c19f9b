"""What a dataset's files are, by their stamps, set beside what the log says they should be."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from quotemill.model.stance.models import STANCE_VERSION
from quotemill.pipeline.dataset.dataset import Dataset
from quotemill.pipeline.dataset.files import DamageError, Stamp, read_stamp
from quotemill.pipeline.dataset.layers import SPANS_LAYER
from quotemill.pipeline.dataset.layout import (
    CHECKPOINTS,
    FAILURES_FILE,
    STAMP_CACHE,
    STANCES_FILE,
    TABLES,
    TRIAL_FILE,
    commit_file,
)
from quotemill.pipeline.dataset.parts import Part
from quotemill.pipeline.dataset.stances import STANCES_LAYER, is_current

THREADS = 8
"""For small requests, each of which an object store answers slowly."""


class Inventory:
    """A few listings of the store, taken once. A footer is read only if its file has changed since it was cached."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.store, self.log = dataset, dataset.store, dataset.log
        self.entries = {name: entry for table in TABLES for name, entry in self.store.entries(table).items()}
        self.checkpoint_entries = self.store.entries(CHECKPOINTS)
        self.entries |= {name: e for name, e in self.checkpoint_entries.items() if TRIAL_FILE.fullmatch(name)}
        self.entries = {name: entry for name, entry in self.entries.items() if name.endswith(".parquet")}
        self.stamps = self._cached_stamps()
        self.damage: dict[str, str] = {}
        """For each file that is missing or not as it was written, what is wrong."""
        self._uncached = [name for name in self.entries if name not in self.stamps]
        with ThreadPoolExecutor(THREADS) as threads:
            list(threads.map(self._read_stamp, self._uncached))
        self.log.refresh()  # After the files, so that it knows of every one of them.
        self.parts = list(self.log.parts.values())
        self.unlogged: list[str] = []
        """Sound files that are ahead of the log, as when its last commit is lost."""
        self.trials: dict[str, dict[str, str]] = defaultdict(dict)
        """For each part, the file of quotations that each checkpoint has beside the live one."""
        self._compare_with_log()

    def published(self, part: Part) -> Stamp | None:
        return self.stamps.get(part.quotes_path)

    def newest(self, part: Part, checkpoint: str) -> str | None:
        """The file with the checkpoint's latest quotations for the part, live or not."""
        published = self.published(part)
        is_live = published is not None and published.checkpoint == checkpoint
        return self.trials[part.name].get(checkpoint) or (part.quotes_path if is_live else None)

    def quote_files(self, part: Part) -> list[str]:
        return [name for name in (*self.trials[part.name].values(), part.quotes_path) if name in self.stamps]

    def files_of(self, part: Part) -> list[str]:
        """Those that must lose the rows that it drops."""
        return [part.path, *self.quote_files(part), *self.stance_files(part)]

    def stance_files(self, part: Part) -> list[str]:
        return [name for name in map(part.stances_path, self.log.targets) if name in self.stamps]

    def stances(self, target: str) -> Iterator[tuple[Part, Stamp | None]]:
        """Each part that has live quotations, with the stamp of its stances if those are current."""
        for part in self.sound_parts():
            if quotes := self.published(part):
                stamp = self.stamps.get(part.stances_path(target))
                yield part, stamp if stamp and is_current(stamp, quotes, self.log) else None

    def to_be_judged(self) -> list[tuple[Part, str]]:
        """Each part whose stances on a target are missing or not current, with the target."""
        return [(part, target) for target in self.log.targets for part, stamp in self.stances(target) if not stamp]

    def judged_by_older_code(self) -> list[tuple[Part, str]]:
        return [
            (part, target)
            for target in self.log.targets
            for part, stamp in self.stances(target)
            if stamp and stamp.layers[STANCES_LAYER] < STANCE_VERSION
        ]

    def without_stance_model(self, target: str) -> Counter[str]:
        """By language, the articles that name the target and were not judged for want of a model."""
        articles: Counter[str] = Counter()
        for part, stamp in self.stances(target):
            if stamp and stamp.unjudged:
                articles[part.language or ""] += stamp.unjudged
        return articles

    def stance_stamp(self, part: Part, target: str) -> Stamp:
        """The one that the part's stances would get if they were judged now."""
        quotes = self.stamps[part.quotes_path]
        return Stamp(
            part=part.name,
            revision=part.revision,
            checkpoint=quotes.checkpoint,
            layers={SPANS_LAYER: quotes.layers[SPANS_LAYER], STANCES_LAYER: STANCE_VERSION},
            target=[target, *self.log.targets[target]],
            stance_model=self.log.stance_models.get(part.language or ""),
        )

    def sound_parts(self) -> list[Part]:
        return [part for part in self.parts if part.path not in self.damage]

    def unfinished(self) -> list[Part]:
        """Parts that are not stored yet, or whose live quotations are missing or from another checkpoint."""
        return [part for part in self.sound_parts() if part.path not in self.stamps or self.needs_publishing(part)]

    def needs_publishing(self, part: Part) -> bool:
        live, published = self.log.live.get(part.language or ""), self.published(part)
        return live is not None and (published is None or published.checkpoint != live)

    def still_holding_dropped_rows(self) -> list[Part]:
        return [
            part
            for part in self.sound_parts()
            if part.dropped and any(self._is_behind(name, part) for name in self.files_of(part))
        ]

    def save_cache(self) -> None:
        """A cache that cannot be written must not fail a run, or hide why one has failed."""
        with suppress(OSError):
            if self._uncached:
                stamps = {name: [self.entries[name].version, stamp.as_json()] for name, stamp in self.stamps.items()}
                self.store.write(STAMP_CACHE, json.dumps(stamps, separators=(",", ":")).encode())
            self.log.save_cache()

    def _is_behind(self, name: str, part: Part) -> bool:
        return name in self.stamps and self.stamps[name].revision < part.revision

    def _cached_stamps(self) -> dict[str, Stamp]:
        try:
            return {
                name: Stamp(**stamp)
                for name, (version, stamp) in json.loads(self.store.read(STAMP_CACHE)).items()
                if name in self.entries and self.entries[name].version == version
            }
        except (FileNotFoundError, ValueError, TypeError, AttributeError):
            return {}

    def _read_stamp(self, name: str) -> None:
        try:
            if not self.entries[name].size:  # An object store refuses a range of an empty file.
                raise DamageError(name, "is empty")
            self.stamps[name] = read_stamp(self.store, name)
        except DamageError as error:
            self.damage[name] = error.cause
        except FileNotFoundError:
            pass  # Another run has just moved it.

    def _compare_with_log(self) -> None:
        for name, stamp in list(self.stamps.items()):
            if stances := STANCES_FILE.fullmatch(name):
                self._compare_stances(name, stamp, self.log.parts.get(stances[1]))
                continue
            trial = TRIAL_FILE.fullmatch(name)
            failures = None if trial else FAILURES_FILE.fullmatch(name)
            owner = failures[1] if failures else name.rpartition("/")[2].removesuffix(".parquet")
            part = self.log.parts.get(owner)
            if stamp.part != owner and not failures:
                self.found_damaged(name, "is a copy of another file")
            elif not part or stamp.revision > part.revision:
                self.unlogged.append(name)
            elif trial:
                self.trials[owner][trial[1]] = min(name, self.trials[owner].get(trial[1], name))  # Format 1's, if any.
            elif not failures and name not in (part.path, part.quotes_path):
                self.found_damaged(name, "is a copy of another file")
            elif name == part.path and stamp.rows != part.rows_at(stamp.revision):
                self.found_damaged(name, "does not hold the rows that the log says")
        for part in self.parts:
            if part.path not in self.entries and self._is_lost(part):
                self.damage[part.path] = "is missing"

    def _compare_stances(self, name: str, stamp: Stamp, part: Part | None) -> None:
        if not stamp.target or (part and (stamp.part, name) != (part.name, part.stances_path(stamp.target[0]))):
            self.found_damaged(name, "is a copy of another file")
        elif (
            not part
            or stamp.revision > part.revision
            or stamp.target[0] not in (*self.log.targets, *self.log.dropped_targets)
            or (stamp.stance_model and part.language not in self.log.stance_models)
        ):
            self.unlogged.append(name)

    def found_damaged(self, name: str, cause: str) -> None:
        self.damage[name] = cause
        self.stamps.pop(name, None)
        if trial := TRIAL_FILE.fullmatch(name):
            self.trials[trial[2]] = {key: file for key, file in self.trials[trial[2]].items() if file != name}

    def _is_lost(self, part: Part) -> bool:
        """Its file is looked for last, since the chunks go only after that is written."""
        has_commit = self.store.exists(commit_file(part.commit))
        sources = self.log.read(part.commit).chunks.get(part.name, []) if has_commit else []
        is_staged = bool(sources) and all(map(self.store.exists, dict(sources)))
        return bool(part.rows) and not is_staged and not self.store.exists(part.path)
