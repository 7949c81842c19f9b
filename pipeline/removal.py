"""Takedowns: delete articles, and all that was made from them, from every file of a dataset."""

import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from quotemill.model.errors import QuotemillError, UsageError
from quotemill.pipeline.analytics.corrections import erase_removed
from quotemill.pipeline.analytics.database import connect
from quotemill.pipeline.analytics.table_cache import forget_tables
from quotemill.pipeline.dataset import Dataset
from quotemill.pipeline.dataset.files import DamageError, from_parquet, read_stamped, to_parquet, write_stamped
from quotemill.pipeline.dataset.inventory import Inventory
from quotemill.pipeline.dataset.layout import DAMAGED
from quotemill.pipeline.dataset.log import Commit
from quotemill.pipeline.dataset.mending import mend
from quotemill.pipeline.dataset.parting import read_parted, write_parted
from quotemill.pipeline.dataset.parts import ranges_of
from quotemill.pipeline.dataset.tombstones import are_removed, blanked, read_tombstones, tombstones_of, write_tombstones
from quotemill.transforms.stores import STAGING

_DRAFT_SECONDS = 5.0
"""A draft that is still there after so long was left by a process that was killed."""


@dataclass(frozen=True)
class Matches:
    articles: list[dict[str, Any]]
    """Each with its id, `published_at`, `outlet`, `title`, `url` and `part`."""
    quotations: int
    other_versions: int
    """Articles that do not match, but belong to the same stories."""


def find_matches(dataset: Dataset, where: str) -> Matches:
    """`where` is a condition on the columns of `articles`."""
    with connect(dataset.store, f"articles {where}") as connection:
        if len(connection.extract_statements(f"FROM articles WHERE {where}")) > 1 or not where.strip():
            raise UsageError("--where takes one condition, such as \"url = 'https://post.example/a'\"")
        chosen = connection.view("stored_articles").set_alias("articles").filter(where)
        chosen.project("article_id, story_id, published_at, outlet, title, url, part").to_table("matches")
        articles = pa.table(connection.sql("FROM matches ORDER BY published_at, article_id")).to_pylist()
        ((quotations, versions),) = connection.sql(
            """SELECT (SELECT count(*) FROM quotes SEMI JOIN matches USING (article_id)),
                      (SELECT count(*) FROM articles SEMI JOIN matches USING (story_id))"""
        ).fetchall()
    return Matches(articles, quotations, versions - len(articles))


def remove(dataset: Dataset, where: str) -> Matches:
    """Once the commit is made, any run finishes the deletion."""
    while True:
        inventory = _settled(dataset)
        number, matches = dataset.log.number, find_matches(dataset, where)
        if not matches.articles:
            break
        commit = _prepare(inventory, matches)
        if dataset.log.number == number and dataset.log.append(commit):
            break
    inventory = _settled(dataset)
    _scrub_other_files(dataset)
    erase_removed(dataset.store)
    forget_tables(dataset.store)
    inventory.save_cache()
    return matches


def _settled(dataset: Dataset) -> Inventory:
    """With every part in its table, where a query sees it."""
    while True:
        inventory = mend(dataset)
        for name, cause in inventory.damage.items():
            raise QuotemillError(f"nothing can be removed for certain: {DamageError(dataset.store.url(name), cause)}")
        unstored = [part for part in inventory.parts if part.path not in inventory.stamps]
        if not unstored:
            return inventory
        for part in unstored:
            dataset.store_part(part)


def _prepare(inventory: Inventory, matches: Matches) -> Commit:
    """The tombstones are written first, so that a night which commits after this sees them."""
    dataset = inventory.dataset
    ids = {row["article_id"] for row in matches.articles}
    names = {row["part"].removesuffix(".parquet") for row in matches.articles}
    dropped, keys = defaultdict(list), []
    for part in inventory.parts:
        if part.name in names or part.table == "sightings":
            for number, row in enumerate(dataset.read(part)[0].to_pylist()):
                if row["article_id"] in ids:
                    dropped[part.name].append(number)
                    keys += tombstones_of(row) if part.name in names else []
    if keys:
        write_tombstones(dataset.store, keys)
    return Commit(dropped={name: ranges_of(rows) for name, rows in dropped.items()})


def _scrub_other_files(dataset: Dataset) -> None:
    """What runs have left in `staging/`, what `verify --repair` has set aside, and a migration's notes."""
    store, tombstones = dataset.store, read_tombstones(dataset.store)
    if not len(tombstones):
        return
    parted = read_parted(store)
    if (is_removed := are_removed(parted, tombstones)).any():
        write_parted(store, parted.filter(~is_removed))
    for name, entry in (store.entries(STAGING) | store.entries(DAMAGED)).items():
        if name.endswith(".draft"):
            while store.exists(name) and time.time() - entry.modified < _DRAFT_SECONDS:
                time.sleep(0.02)
        with suppress(FileNotFoundError):
            data = store.read(name) if name.endswith((".chunk", ".piece", ".draft", ".parquet")) else b""
            if not data.startswith(b"PAR1"):
                continue
            try:
                rows = from_parquet(data)
                if not (is_removed := are_removed(rows, tombstones)).any():
                    continue
                if name.endswith(".piece"):
                    write_stamped(store, name, rows.filter(~is_removed), read_stamped(store, name)[1])
                elif name.endswith(".draft"):
                    store.delete(name)
                else:
                    kept = blanked(rows, is_removed) if name.endswith(".chunk") else rows.filter(~is_removed)
                    store.write(name, to_parquet(kept))
            except (pa.ArrowException, DamageError, ValueError, TypeError):
                store.delete(name)  # There is no telling what it holds.
