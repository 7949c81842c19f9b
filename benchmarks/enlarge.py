"""A year of nights with a million quotations, made of copies of a small dataset. Only the views can read it.

It has invented stances on five targets, each with a tenth of the quotations.
"""

import random
import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from quotemill.model.annotators.keys import KEYS
from quotemill.model.quotation import Quotation, Speaker, pieces
from quotemill.pipeline.dataset.files import Stamp, write_stamped
from quotemill.pipeline.dataset.schemas import FROM_ARTICLE, table_schemas
from quotemill.transforms.archives.article import hash_of
from quotemill.transforms.stores import open_store

QUOTATIONS, NIGHTS, TARGETS = 1_000_000, 365, 5

Row = dict[str, Any]

_LONG_WORD = re.compile(r"(\b[a-z]{6,}|(?<=[的了在是])\w\w)")


def enlarge(small: Path, large: Path) -> None:
    articles, quotes = (pq.read_table(small / name, partitioning=None).to_pylist() for name in ("articles", "quotes"))
    copies = -(-QUOTATIONS // len(quotes))
    stream, total = _copies(articles, quotes, copies), copies * len(articles)
    store, schemas = open_store(str(large)), table_schemas()
    for night in range(NIGHTS):
        day = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(night)
        some = list(islice(stream, total * (night + 1) // NIGHTS - total * night // NIGHTS))
        dated = {"published_at": day, "ingested_at": day}
        tables = {"articles": [each for each, _ in some], "quotes": [row for _, rows in some for row in rows]}
        tables["stances"] = list(_invented_stances(tables["quotes"], random.Random(night)))
        for name, rows in tables.items():
            table = pa.Table.from_pylist([row | dated for row in rows], schemas[name])
            part = f"{day:%Y%m%dT%H%M%S}-0-00000"
            write_stamped(store, f"{name}/ingested_on={day:%Y-%m-%d}/{part}.parquet", table, Stamp(part=part))
    print(f"{copies * len(quotes):,} quotations in {total:,} articles")


def _invented_stances(quotes: list[Row], chance: random.Random) -> Iterator[Row]:
    for number in range(TARGETS):
        for row in chance.sample(quotes, len(quotes) // 10):
            stance = chance.choice(("for", "against", "neutral"))
            yield row | {"target": f"Target {number}", "stance": stance, "model": "invented", "verdict_key": ""}


def _copies(articles: list[Row], quotes: list[Row], copies: int) -> Iterator[tuple[Row, list[Row]]]:
    """In each copy long words are spelled anew, and so are the speakers of only one story.

    One article in five is the last copy's in another outlet, and one in fifty is a new version of the last copy's.
    """
    rows_of = defaultdict(list)
    for row in quotes:
        rows_of[row["article_id"]].append(row)
    stories = Counter(name for name, _ in {(row["speaker"], row["story_id"]) for row in quotes})
    for copy in range(copies):
        for number, article in enumerate(articles):
            is_version = (number + copy) % 50 == 0
            spelling = _spelling(copy - ((number + copy) % 5 == 0))
            parts = _LONG_WORD.split(article["text"])
            parts[1::2] = [word.translate(spelling) for word in parts[1::2]]
            new = article | {
                "article_id": hash_of(article["article_id"], str(copy)),
                "story_id": hash_of(article["story_id"], str(copy - is_version)),
                "url": f"https://news.example/{copy - is_version}/{number}",
                "outlet": articles[(number + copy) % len(articles)]["outlet"],
                "text": "".join(parts),
            }
            rows = []
            for row in rows_of[article["article_id"]]:
                name = row["speaker"]
                rows.append(_copied(row, new, name.translate(spelling) if name and stories[name] == 1 else name))
            yield new, rows


@cache
def _spelling(seed: int) -> dict[int, int]:
    """Letters change places, and so do ideographs, so no offset moves."""
    chance = random.Random(seed)
    alphabets = (string.ascii_lowercase, "国中大人民政台为有不会发对年王李张陈")
    return {ord(a): ord(b) for each in alphabets for a, b in zip(each, chance.sample(each, len(each)), strict=True)}


def _copied(row: Row, article: Row, name: str | None) -> Row:
    content = tuple((span["start"], span["end"]) for span in row["content_spans"])
    speaker = Speaker(name, row["speaker_type"])
    quotation = Quotation(content=content, context=(0, 0), kind=row["kind"], confidence=1, speaker=speaker)
    (keys,) = KEYS.annotate(article["text"], article["language"], [quotation])
    return (
        row
        | {column: article[column] for column in FROM_ARTICLE}
        | {
            column: row[column] and hash_of(row[column], article["article_id"])
            for column in ("quote_id", "parent_quote_id")
        }
        | {"speaker": name, "content": pieces(article["text"], content)}
        | ({} if name == row["speaker"] else {"speaker_variant": None, "body_key": row.get("body_key") and keys[0]})
        | dict(zip(KEYS.columns, keys, strict=True))
    )
