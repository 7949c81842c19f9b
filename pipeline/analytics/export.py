"""Write a query's result as CSV, JSON Lines or Parquet."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import BinaryIO

import duckdb

FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".parquet": "parquet"}

_OPTIONS = {"csv": "FORMAT csv, HEADER", "jsonl": "FORMAT json", "parquet": "FORMAT parquet, COMPRESSION zstd"}
_FORMULA = r"'^([\s\pZ]*[=+\-@＝＋－＠]|[\t\r])'"


def export(
    connection: duckdb.DuckDBPyConnection, result: duckdb.DuckDBPyRelation, kind: str, to: Path | None, stream: BinaryIO
) -> None:
    """To a file that appears whole, or else to the stream."""
    if kind == "csv":
        result = result.project(", ".join(map(_inert, range(len(result.columns)), result.columns, result.types)))
    connection.register("exported", result)
    with tempfile.TemporaryDirectory(dir=to and to.parent, prefix=".quotemill-") as folder:
        draft = Path(folder, "result")
        connection.execute(f"COPY exported TO ? ({_OPTIONS[kind]})", [str(draft)])
        if to:
            os.replace(draft, to)
        else:
            with draft.open("rb") as file:
                shutil.copyfileobj(file, stream)


def _inert(index: int, name: str, kind: object) -> str:
    """A spreadsheet runs a cell that starts with = + - or @, so such text gets an apostrophe in front."""
    column, heading = f"#{index + 1}", ("'" * name.startswith(tuple("=+-@")) + name).replace('"', '""')
    if str(kind) in ("VARCHAR", "JSON", "BLOB") or str(kind).startswith("ENUM"):
        column = f"regexp_replace({column}::VARCHAR, {_FORMULA}, '''\\1')"
    return f'{column} AS "{heading}"'
