"""Datasets whose quotations are marked by hand, so that no model runs. All of the news is fictional."""

import re
from datetime import UTC, datetime

import pyarrow as pa
import pytest

from quotemill.model.quotation import Quotation, Speaker
from quotemill.pipeline.dataset import Dataset
from quotemill.pipeline.dataset.files import Stamp, write_stamped
from quotemill.pipeline.dataset.schemas import FROM_ARTICLE, table_schemas
from quotemill.transforms.archives.article import hash_of
from quotemill.transforms.quote_rows import whole_rows


def quotation_in(line, start):
    """[source] <cue> {content}, and after a bar the speaker, if that is not the source.

    A second bar gives a person's role, or `org`.
    """
    marked, has_bar, name = line.partition(" | ")
    name, _, role = name.partition(" | ") if " | " in name else (name, "", "mayor")
    text, roles = "", {"[": [], "<": [], "{": []}
    for piece in re.split(r"([\[<{].*?[\]>}])", marked):
        if piece[:1] in roles:
            roles[piece[0]].append((start + len(text), start + len(text) + len(piece) - 2))
        text += piece[1:-1] if piece[:1] in roles else piece
    name = name if has_bar else re.search(r"\[(.*?)\]", marked)[1]
    kind = "direct" if "{“" in marked else "mixed" if "“" in marked else "indirect"
    speaker = Speaker(name or None, *(("organisation", None) if role == "org" else ("person", role or None)), 0.9)
    context = (start, start + len(text))
    return text, Quotation(*map(tuple, roles.values()), context=context, kind=kind, confidence=1, speaker=speaker)


class Marked:
    def __init__(self, path):
        self.path, self.nights = path, 0
        (path / "runs").mkdir(parents=True)
        (path / "runs" / "none").touch()
        self.dataset = Dataset.open(path)

    def night(self, *articles, **columns):
        """An article has one quotation a line. Its outlet is its place among these, and its day is the night's."""
        self.nights += 1
        day = datetime(2026, 3, self.nights, tzinfo=UTC)
        tables = {"articles": [], "quotes": []}
        for place, marked in enumerate(articles):
            text, found, url = "", [], f"https://news.example/{self.nights}/{place}"
            for line in marked.splitlines():
                plain, quotation = quotation_in(line, len(text))
                text, found = f"{text}{plain}\n\n", [*found, quotation]
            article = dict.fromkeys(FROM_ARTICLE) | {"article_id": hash_of(url, text), "story_id": hash_of(url)}
            article |= {"url": url, "outlet": f"Outlet {place}", "language": "zh" if "。" in text else "en"}
            article |= {"text": text, "input_file": "a", "published_at": day, "ingested_at": day} | columns
            tables["articles"].append(article)
            rows = whole_rows(article["article_id"], text, article["language"], found, "marked")
            tables["quotes"] += [{name: article[name] for name in FROM_ARTICLE} | row for row in rows]
        for name, rows in tables.items():
            table, part = pa.Table.from_pylist(rows, table_schemas()[name]), f"{day:%Y%m%d}-0"
            write_stamped(self.dataset.store, f"{name}/ingested_on={day:%F}/{part}.parquet", table, Stamp(part=part))

    def ask(self, sql):
        """Rows as tuples, or as values where there is one column."""
        rows = [tuple(row.values()) for row in self.dataset.query(sql).to_pylist()]
        return [row[0] if len(row) == 1 else row for row in rows]


@pytest.fixture
def marked(tmp_path):
    return Marked(tmp_path / "dataset")
