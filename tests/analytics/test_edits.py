from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from quotemill.pipeline.analytics.edits import Edits
from quotemill.pipeline.dataset.files import DamageError
from quotemill.transforms.stores import open_store

COUNTS = Edits("counts", pa.schema({"name": pa.string(), "count": pa.int64()}), ("name",))


def test_writers_at_once_lose_nothing_and_each_sees_all_before_it(tmp_path):
    store = open_store(str(tmp_path))

    def count(number):
        def decide(latest):
            total = {row["name"]: row["count"] for row in latest.to_pylist()}.get("total", 0)
            return [{"name": str(number), "count": 1}, {"name": "total", "count": total + 1}]

        COUNTS.append(store, decide)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(count, range(12)))
    found = {row["name"]: row["count"] for row in COUNTS.read(store).to_pylist()}
    assert found == {str(number): 1 for number in range(12)} | {"total": 12}


def test_no_rows_make_no_file_and_a_damaged_one_is_named(tmp_path):
    store = open_store(str(tmp_path))
    COUNTS.append(store, lambda latest: [])
    assert (COUNTS.files(store), len(COUNTS.read(store))) == ([], 0)
    store.write("counts/00000001.parquet", b"PAR1")
    with pytest.raises(DamageError, match=r"00000001\.parquet cannot be read"):
        COUNTS.read(store)
