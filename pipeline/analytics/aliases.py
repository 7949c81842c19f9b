"""The user's own names for speakers and outlets, kept in the dataset as one small Parquet file."""

import pyarrow as pa

from quotemill.model.annotators.keys import speaker_key
from quotemill.model.errors import QuotemillError, UsageError
from quotemill.pipeline.dataset.files import from_parquet, to_parquet
from quotemill.pipeline.dataset.schemas import ALIASES, conform
from quotemill.transforms.stores import Store

FILE = "aliases/aliases.parquet"


def read_aliases(store: Store) -> pa.Table:
    try:
        return conform(from_parquet(store.read(FILE)), ALIASES) if store.exists(FILE) else ALIASES.empty_table()
    except pa.ArrowException as error:
        raise QuotemillError(f"{store.url(FILE)} is damaged ({error}); restore it, or delete it") from None


def set_alias(store: Store, kind: str, alias: str, name: str | None) -> None:
    """Count `alias` as `name` from now on, or as itself again if that is None. Aliases never form a chain."""

    def keys(written: str) -> list[str]:
        """A speaker may be a person or an organisation, which are keyed differently."""
        return (
            [speaker_key(written, is_person=flag) for flag in (True, False)] if kind == "speaker" else [written.lower()]
        )

    if not all(keys(alias)) or not all(keys(name or alias)):
        raise UsageError("a name needs a letter or a digit")
    rows = read_aliases(store).to_pylist()
    kept = [row for row in rows if row["kind"] != kind or row["alias_key"] not in keys(alias)]
    if name is None and len(kept) == len(rows):
        raise UsageError(f"{alias} is no alias of any {kind}")
    if name is not None:
        ours = [row for row in kept if row["kind"] == kind]
        name = next((row["name"] for row in ours if row["alias_key"] in keys(name)), name)
        target = {"kind": kind, "name": name, "name_key": keys(name)[0]}
        for row in ours:
            row |= target if row["name_key"] in keys(alias) else {}
        taken = {row["alias_key"] for row in ours}
        spelled = {key: written for written in (name, alias) for key in keys(written) if key not in taken}
        kept += [target | {"alias": written, "alias_key": key} for key, written in spelled.items()]
    store.write(FILE, to_parquet(pa.Table.from_pylist(kept, ALIASES)))
