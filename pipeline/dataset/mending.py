"""Bring a dataset's files into line with its log. Every command that writes does this first, and none of it tags.

That covers a migration from format 1, new columns, rows and targets that were dropped, and a commit that was lost.
"""

import base64
import logging
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from quotemill.pipeline.dataset.dataset import Dataset
from quotemill.pipeline.dataset.files import DamageError, Stamp, read_stamped
from quotemill.pipeline.dataset.inventory import THREADS, Inventory
from quotemill.pipeline.dataset.layers import SPANS_LAYER
from quotemill.pipeline.dataset.layout import FAILURES_FILE, FORMAT, STANCES_FILE, TABLES, TRIAL_FILE, target_key
from quotemill.pipeline.dataset.log import Commit
from quotemill.pipeline.dataset.marks import converted_marks
from quotemill.pipeline.dataset.parting import part_stories
from quotemill.pipeline.dataset.parts import Part
from quotemill.pipeline.dataset.publishing import write_failures
from quotemill.pipeline.dataset.schemas import table_schemas, widened
from quotemill.pipeline.dataset.stances import have_same_spans, trim_to_live_quotes, write_stances

log = logging.getLogger(__name__)

_FAILURE = re.compile(r"article (\w+), checkpoint \w+: (.*)", re.DOTALL)
_FORMAT_1_CACHE = "ids"


def mend(dataset: Dataset) -> Inventory:
    """Returns an inventory in which nothing is left to mend. What is damaged is left as it is, and named there."""
    _declare_columns(dataset)
    damage: dict[str, str] = {}
    while True:
        inventory = Inventory(dataset)
        for name, cause in damage.items():
            inventory.found_damaged(name, cause)
        try:
            steps = _adopt_targets, _adopt, _match_stances, _rewrite, _drop_copies, _match_failures
            if not any(step(inventory) for step in steps):
                return inventory
        except DamageError as error:
            if (name := error.url.removeprefix(f"{dataset.location}/")) in damage:
                raise
            damage[name] = error.cause


def _declare_columns(dataset: Dataset) -> None:
    """The first such commit also takes a dataset to format 2, after which a program for format 1 refuses it."""
    commits = dataset.log
    commits.refresh()
    while True:
        wanted = {table: widened(dataset.schema(table), schema) for table, schema in table_schemas().items()}
        changed = {
            table: base64.b64encode(schema.serialize()).decode()
            for table, schema in wanted.items()
            if table not in commits.schemas or len(schema) > len(dataset.schema(table))
        }
        if not changed:
            return
        if commits.schemas:
            commits.append(Commit(schemas=changed))
        else:
            part_stories(dataset)
            old = [each.name for each in commits.marks]
            commits.append(Commit(schemas=changed, marks=converted_marks(dataset), replaced_marks=old))
            dataset.store.delete_folder(_FORMAT_1_CACHE)


def _adopt_targets(inventory: Inventory) -> bool:
    """Commit the targets and the stance models that files have and the log lacks."""
    commits = inventory.log
    targets: dict[str, list[str] | None] = {}
    models = {}
    for stamp in (inventory.stamps[name] for name in inventory.unlogged if STANCES_FILE.fullmatch(name)):
        if part := commits.parts.get(stamp.part):
            if stamp.target[0] not in (*commits.targets, *commits.dropped_targets):
                targets[stamp.target[0]] = stamp.target[1:]
            if stamp.stance_model and part.language and part.language not in commits.stance_models:
                models[part.language] = stamp.stance_model
    if targets or models:
        commits.append(Commit(targets=targets, stance_models=models))
    return bool(targets or models)


def _adopt(inventory: Inventory) -> bool:
    """Commit the parts whose files are ahead of the log. Quotations whose articles have no file are set aside."""
    dataset, live = inventory.dataset, inventory.log.live
    own = [n for n in inventory.unlogged if not (n.startswith("quotes/") or _is_derived(n))]
    if not own:
        for name in inventory.unlogged:
            dataset.set_aside(name)
        return bool(inventory.unlogged)
    parts = [_part_in(dataset, name) for name in own]
    published = {part.language: stamp for part in parts if (stamp := inventory.published(part))}
    found = {key: stamp.checkpoint for key, stamp in published.items() if key and stamp.checkpoint and key not in live}
    log.warning("the log of %s has lost a commit; %d parts are taken back in", dataset.location, len(parts))
    inventory.log.append(Commit(parts=parts, live=found))
    return True


def _is_derived(name: str) -> bool:
    return bool(TRIAL_FILE.fullmatch(name) or FAILURES_FILE.fullmatch(name) or STANCES_FILE.fullmatch(name))


def _part_in(dataset: Dataset, name: str) -> Part:
    rows, stamp = read_stamped(dataset.store, name)
    table = name.partition("/")[0]
    part = Part(
        name=stamp.part,
        day=f"{stamp.part[:4]}-{stamp.part[4:6]}-{stamp.part[6:8]}",
        table=table,
        language=None,
        rows=len(rows),
        characters=0,
        published=None,
        dropped=[[] for _ in range(stamp.revision)],
    )
    if part.path != name:
        raise DamageError(dataset.store.url(name), "is a copy of another file")
    if table != "articles" or not len(rows):
        return part
    days = [moment.date().isoformat() for moment in pc.min_max(rows["published_at"]).as_py().values() if moment]
    characters = pc.sum(pc.utf8_length(rows["text"])).as_py()
    return replace(part, language=rows["language"][0].as_py(), characters=characters, published=days or None)


def _match_stances(inventory: Inventory) -> bool:
    """`stances` has no file of a dropped target, and no row for a quotation that a promotion has replaced."""
    dropped = set(map(target_key, inventory.log.dropped_targets))
    unwanted = [name for name in inventory.entries if (match := STANCES_FILE.fullmatch(name)) and match[2] in dropped]
    for name in unwanted:
        inventory.store.delete(name)
    trimmed = False
    for part in inventory.sound_parts():
        quotes = inventory.published(part)
        for stamp in (inventory.stamps[name] for name in inventory.stance_files(part)):
            if quotes and stamp.checkpoint and not have_same_spans(stamp, quotes):
                trim_to_live_quotes(inventory.dataset, part, stamp.target[0])
                trimmed = True
    return trimmed or bool(unwanted)


def _rewrite(inventory: Inventory) -> bool:
    """A glob takes its columns from a table's first file, so that one gets a new column last.

    Until then the column holds only nulls, since no run tags before it has mended.
    """
    dataset = inventory.dataset
    widths = {table: len(dataset.schema(table)) for table in TABLES}
    outdated: dict[str, Part] = {}
    for part in inventory.sound_parts():
        for name in inventory.files_of(part):
            stamp = inventory.stamps.get(name)
            width = widths.get(name.partition("/")[0], 0)  # A trial's file gets new columns as it is published.
            if stamp and (stamp.format < FORMAT or stamp.revision < part.revision or stamp.columns < width):
                outdated[name] = part
    if len(outdated) > 100:
        log.info("Bringing %s files up to date", f"{len(outdated):,}")
    firsts = {min((n for n in inventory.stamps if n.startswith(table)), default="") for table in TABLES}
    stances = set(filter(STANCES_FILE.fullmatch, outdated))  # Their rows go before the quotations that they are of.
    others = outdated.keys() - stances
    for names in (stances - firsts, stances & firsts, others - firsts, others & firsts):
        with ThreadPoolExecutor(THREADS) as threads:
            list(threads.map(lambda name: _rewrite_file(dataset, outdated[name], name), sorted(names)))
    return bool(outdated)


def _rewrite_file(dataset: Dataset, part: Part, name: str) -> None:
    if name == part.path:
        dataset.store_part(part)
        return
    try:
        quotes, stamp = read_stamped(dataset.store, name)
    except FileNotFoundError:
        return  # Another run has just moved it.
    if stamp.target:
        write_stances(dataset, part, quotes, stamp)
        return
    assert stamp.checkpoint
    target = name if name == part.quotes_path else part.trial_path(stamp.checkpoint)
    if stamp.format < FORMAT:
        stamp = replace(stamp, failures=_format_1_failures(dataset, part, stamp.checkpoint))
    dataset.save_quotes(target, part, quotes, stamp)
    if target != name:
        dataset.store.delete(name)


def _format_1_failures(dataset: Dataset, part: Part, checkpoint: str) -> dict[str, dict[str, str]]:
    """Format 1 had them only in `rejects`, live or not."""
    if not dataset.store.exists(part.failures_path(checkpoint)):
        return {}
    details: pa.Table = read_stamped(dataset.store, part.failures_path(checkpoint), ["detail"])[0]
    return {SPANS_LAYER: {m[1]: m[2] for m in map(_FAILURE.fullmatch, details["detail"].to_pylist()) if m}}


def _drop_copies(inventory: Inventory) -> bool:
    """Live quotations are stored once. Format 1 kept a copy, and so does a promotion that is killed at the end."""
    copies = []
    for part in inventory.parts:
        trial = inventory.trials[part.name].get(inventory.log.live.get(part.language or "", ""))
        if trial and _are_alike(inventory.stamps[trial], inventory.published(part)):
            copies.append(trial)
    for name in copies:
        inventory.store.delete(name)
    return bool(copies)


def _are_alike(one: Stamp, other: Stamp | None) -> bool:
    return other is not None and replace(one, columns=0) == replace(other, columns=0)


def _match_failures(inventory: Inventory) -> bool:
    """`rejects` has the failures of the live quotations, and no others."""
    wanted = {}
    for part in inventory.sound_parts():
        if (stamp := inventory.published(part)) and stamp.failures and stamp.checkpoint:
            wanted[part.failures_path(stamp.checkpoint)] = part, stamp
    unwanted = [n for n in inventory.entries if n.startswith("rejects/") and FAILURES_FILE.fullmatch(n)]
    unwanted = [name for name in unwanted if name not in wanted]
    for name in unwanted:
        inventory.store.delete(name)
    written, width = False, len(inventory.dataset.schema("rejects"))
    for name, (part, stamp) in wanted.items():
        has = inventory.stamps.get(name)
        if not has or (has.revision, has.layers, has.columns) != (part.revision, stamp.layers, width):
            write_failures(inventory.dataset, part, stamp)
            written = True
    return written or bool(unwanted)
