"""Parquet as a dataset writes it. Each file's footer has a stamp, which says what the file is, and its own hash."""

import hashlib
import json
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.parquet as pq

from quotemill.model.errors import QuotemillError
from quotemill.pipeline.dataset.layout import FORMAT
from quotemill.pipeline.dataset.schemas import FORMAT_KEY
from quotemill.transforms.stores import Store

_STAMP_KEY, _HASH_KEY = b"quotemill.stamp", b"quotemill.hash"
_NO_HASH = b"?" * 32
"""Stands where the hash will, while the hash is taken."""
_FORMAT_1_VERSION_KEY = b"quotemill.version"
_FOOTER_BYTES = 1 << 15


class DamageError(QuotemillError):
    """A file of the dataset is not as it was written."""

    def __init__(self, url: str, cause: str) -> None:
        super().__init__(url, cause)
        self.url, self.cause = url, cause

    def __str__(self) -> str:
        return f"{self.url} {self.cause}; run `verify --repair`"


@dataclass(frozen=True, kw_only=True, slots=True)
class Stamp:
    part: str
    revision: int = 0
    """The part's, when the file was written."""
    format: int = FORMAT
    rows: int = 0
    columns: int = 0
    checkpoint: str | None = None
    layers: dict[str, int] = field(default_factory=dict)
    """For quotations: the version of the spans, and of each annotator's columns."""
    failures: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each layer, the articles on which it failed, with the cause."""
    reasons: dict[str, int] = field(default_factory=dict)
    """For rejects: how many there are of each."""
    target: list[str] = field(default_factory=list)
    """For stances: the target's name, and then its other names."""
    stance_model: str | None = None
    unjudged: int = 0
    """For stances in a language with no model: how many articles have one of the names."""

    def as_json(self) -> dict[str, object]:
        return {name: value for name in self.__slots__ if (value := getattr(self, name))}


def to_parquet(table: pa.Table, footer: dict[bytes, bytes] | None = None) -> bytes:
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(sink, table.schema, compression="zstd") as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(footer or {})
    return bytes(sink.getvalue())


def from_parquet(data: bytes, columns: list[str] | None = None) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(data)).read(columns, use_threads=False)


def write_stamped(store: Store, name: str, table: pa.Table, stamp: Stamp) -> None:
    reasons = table["reason"].value_counts().to_pylist() if "reject_id" in table.column_names else []
    counts = {each["values"]: each["counts"] for each in reasons}
    stamp = replace(stamp, format=FORMAT, rows=len(table), columns=table.num_columns, reasons=counts)
    data = to_parquet(table.combine_chunks(), {_STAMP_KEY: json.dumps(stamp.as_json()).encode(), _HASH_KEY: _NO_HASH})
    store.write(name, _with_last_replaced(data, _NO_HASH, _hash(data)))


def read_stamped(store: Store, name: str, columns: list[str] | None = None) -> tuple[pa.Table, Stamp]:
    """The hash is checked on every reading, so that damage is never copied into a sound file."""
    data = store.read(name)
    footer = _footer(store, name, data)
    stamp = _stamp(store, name, footer)
    written = footer.metadata.get(_HASH_KEY, _NO_HASH)
    if stamp.format == FORMAT and _hash(_with_last_replaced(data, written, _NO_HASH)) != written:
        raise DamageError(store.url(name), "has changed since it was written")
    try:
        return from_parquet(data, columns), stamp
    except (pa.ArrowException, OSError) as error:
        raise DamageError(store.url(name), f"cannot be read ({error})") from None


def read_stamp(store: Store, name: str) -> Stamp:
    """Without fetching the rows."""
    tail = store.read(name, -_FOOTER_BYTES)
    if tail.endswith(b"PAR1") and (size := int.from_bytes(tail[-8:-4], "little") + 8) > len(tail):
        tail = store.read(name, -size)
    return _stamp(store, name, _footer(store, name, b"PAR1" + tail))


def _footer(store: Store, name: str, data: bytes) -> pq.FileMetaData:
    try:
        return pq.read_metadata(pa.BufferReader(data))
    except (pa.ArrowException, OSError):
        raise DamageError(store.url(name), "is cut short, or is not Parquet") from None


def _stamp(store: Store, name: str, footer: pq.FileMetaData) -> Stamp:
    metadata = footer.metadata or {}
    try:
        if metadata[FORMAT_KEY] == b"1":
            return _format_1_stamp(name, footer)
        stamp = Stamp(**json.loads(metadata[_STAMP_KEY]))
    except (KeyError, ValueError, TypeError):
        raise DamageError(store.url(name), "was written by another program") from None
    if (stamp.rows, stamp.columns) != (footer.num_rows, len(footer.schema.to_arrow_schema())):
        raise DamageError(store.url(name), "has changed since it was written")
    return stamp


def _format_1_stamp(name: str, footer: pq.FileMetaData) -> Stamp:
    """Format 1 had one version for all of a quotation's columns."""
    stamp = Stamp(part=name.rpartition("/")[2].removesuffix(".parquet"), format=1, rows=footer.num_rows)
    if _FORMAT_1_VERSION_KEY not in footer.metadata:
        return stamp
    checkpoint, version = footer.metadata[_FORMAT_1_VERSION_KEY].decode().split("/")
    return replace(stamp, checkpoint=checkpoint, layers=dict.fromkeys(("spans", "cues", "keys"), int(version)))


def _hash(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest()[: len(_NO_HASH)].encode()


def _with_last_replaced(data: bytes, old: bytes, new: bytes) -> bytes:
    before, _, after = data.rpartition(old)
    return b"".join((before, new, after))
