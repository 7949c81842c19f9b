"""The labels in the repository must fit their articles as the readers give them, or training stops."""

import json
import zlib
from pathlib import Path

from quotemill.transforms.archives.article import Article
from quotemill.transforms.archives.files import read_file
from quotemill.transforms.archives.options import ReadOptions

LABELS = Path(__file__).parents[2] / "labels"


def test_each_checksum_is_that_of_the_article_as_it_is_read(data):
    rows = (row for path in data.glob("news-*/*.jsonl.gz") for row in read_file(str(path), ReadOptions()))
    checksums = {row.external_id: zlib.crc32(row.text.encode()) for row in rows if isinstance(row, Article)}
    labels = [json.loads(line) for path in LABELS.rglob("*.jsonl") for line in path.read_bytes().splitlines()]
    apart = [each for each in labels if "text" not in each]
    assert len(apart) > 5000
    assert [each["id"] for each in apart if each["crc32"] != checksums.get(each["id"])] == []
