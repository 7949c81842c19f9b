"""What a dataset holds, what is unfinished, stale or damaged, and how its runs went."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from itertools import chain, islice
from typing import Any

from quotemill.pipeline.dataset import Dataset
from quotemill.pipeline.dataset.checkpoints import Choice, held
from quotemill.pipeline.dataset.files import read_stamped
from quotemill.pipeline.dataset.inventory import Inventory
from quotemill.pipeline.dataset.layers import layer_versions, stale_layers
from quotemill.pipeline.dataset.layout import FORMAT, RUNS, last_run_file
from quotemill.pipeline.dataset.parts import untagged_articles
from quotemill.pipeline.dataset.record import RunRecord
from quotemill.pipeline.dataset.stance_models import held_stance_models
from quotemill.pipeline.dataset.verification import cheap_faults

_RUNS_SHOWN = 10
_FAULTS_SHOWN = 3


def status_of(dataset: Dataset, max_age: timedelta | None) -> dict[str, Any]:
    """`alarms` says why a scheduler should call somebody, if it should."""
    inventory, live = Inventory(dataset), dataset.log.live
    articles: Counter[str] = Counter()
    for part in inventory.parts:
        if part.language:
            articles[part.language] += part.rows
    choices = held(dataset, inventory.checkpoint_entries)
    records = _latest_first(dataset)
    shown = list(islice(records, _RUNS_SHOWN))
    last_extract, last_good = _last_extracts(chain(shown, records))
    trials = [_last_run(dataset, choice, shown) for choice in choices if live.get(choice.language) != choice.id]

    unfinished = len({part.name for part in (*inventory.unfinished(), *inventory.still_holding_dropped_rows())})
    alarms = [f"{unfinished:,} parts are unfinished"] if unfinished else []
    if faults := cheap_faults(inventory):
        some = ", ".join(f"{name} {cause}" for name, cause in islice(faults.items(), _FAULTS_SHOWN))
        alarms.append(f"{len(faults):,} files are damaged, so run `verify`: {some}")
    targets = targets_of(inventory)
    if unjudged := [repr(each["target"]) for each in targets if each["articles_to_judge"]]:
        alarms.append(f"the stances on {', '.join(unjudged)} are unfinished")
    for record in (last_extract, *trials):
        if record and record.status != "done":
            ending = "failed" if record.status == "failed" else "is still going, or was killed"
            alarms.append(f"the last {record.command} ({record.run}) {ending}")
    if max_age is not None and (not last_good or datetime.now(UTC) - datetime.fromisoformat(last_good) > max_age):
        alarms.append(f"no extract has succeeded in the last {max_age}")
    return {
        "format": min((stamp.format for stamp in inventory.stamps.values()), default=FORMAT),
        "articles": dict(+articles),
        "untagged": untagged_articles(inventory.parts, live),
        "quotations": sum(stamp.rows for stamp in map(inventory.published, inventory.parts) if stamp),
        "rejects": _rejects(inventory),
        "stale": _stale(inventory),
        "checkpoints": [_checkpoint(inventory, choice) for choice in choices],
        "targets": targets,
        "stance_models": _stance_models(dataset),
        "unfinished_parts": unfinished,
        "last_good_extract": last_good,
        "runs": [asdict(record) for record in sorted(shown, key=lambda record: record.started_at)],
        "alarms": alarms,
    }


def targets_of(inventory: Inventory) -> list[dict[str, Any]]:
    """`unjudged` counts, by language, the articles that name a target and that there is no model for."""
    stale = inventory.judged_by_older_code()
    return [
        {
            "target": target,
            "also": also,
            "stances": sum(stamp.rows for stamp in inventory.stamps.values() if stamp.target[:1] == [target]),
            "articles_to_judge": sum(part.rows for part, stamp in inventory.stances(target) if not stamp),
            "articles_stale": sum(part.rows for part, name in stale if name == target),
            "unjudged": dict(inventory.without_stance_model(target)),
        }
        for target, also in inventory.log.targets.items()
    ]


def _stance_models(dataset: Dataset) -> list[dict[str, Any]]:
    languages = {model: language for language, model in dataset.log.stance_models.items()}
    return [{"id": model, "live_for": languages.get(model)} for model in held_stance_models(dataset)]


def _checkpoint(inventory: Inventory, choice: Choice) -> dict[str, Any]:
    parts = inventory.log.parts_in(choice.language)
    return {
        "id": choice.id,
        "language": choice.language,
        "live": inventory.log.live.get(choice.language) == choice.id,
        "articles_tagged": sum(part.rows for part in parts if inventory.newest(part, choice.id)),
        "articles_to_promote": sum(part.rows for part in parts if choice.id in inventory.trials[part.name]),
    }


def _stale(inventory: Inventory) -> dict[str, int]:
    """For each layer, the articles whose live rows an older version made."""
    versions, stale = layer_versions(), Counter[str]()
    for part in inventory.parts:
        if stamp := inventory.published(part):
            stale.update(dict.fromkeys(stale_layers(stamp, versions), part.rows))
    return dict(+stale)


def _rejects(inventory: Inventory) -> dict[str, int]:
    reasons: Counter[str] = Counter()
    for name, stamp in inventory.stamps.items():
        if name.startswith("rejects/") and stamp.format < FORMAT:
            reasons.update(read_stamped(inventory.store, name, ["reason"])[0]["reason"].to_pylist())
        elif stamp.reasons:
            reasons.update(stamp.reasons)
    return dict(reasons)


def _latest_first(dataset: Dataset) -> Iterator[RunRecord]:
    """Fetched a few at a time, so that the old ones are not fetched at all."""
    runs = [name[len(RUNS) + 1 : -5] for name in reversed(dataset.store.entries(RUNS)) if name.endswith(".json")]
    for start in range(0, len(runs), _RUNS_SHOWN):
        with ThreadPoolExecutor(_RUNS_SHOWN) as threads:
            records = list(threads.map(lambda run: _load(dataset, run), runs[start : start + _RUNS_SHOWN]))
        yield from sorted(filter(None, records), key=lambda record: record.started_at, reverse=True)


def _load(dataset: Dataset, run: str) -> RunRecord | None:
    """Nothing depends on a record, so one that is damaged is only not shown."""
    with suppress(FileNotFoundError, ValueError, TypeError):
        return RunRecord.load(dataset.store, run)
    return None


def _last_extracts(records: Iterator[RunRecord]) -> tuple[RunRecord | None, str | None]:
    """The last one, and when the last good one ended."""
    last = None
    for record in (record for record in records if record.command == "extract"):
        last = last or record
        if record.status == "done":
            return last, record.finished_at
    return last, None


def _last_run(dataset: Dataset, choice: Choice, latest: list[RunRecord]) -> RunRecord | None:
    """The last backfill or promotion of the checkpoint."""
    with suppress(FileNotFoundError):
        return _load(dataset, dataset.store.read(last_run_file(choice.id)).decode())
    own = (each for each in latest if each.command != "extract" and choice.id in each.checkpoints.values())
    return next(own, None)
