"""English given names and their short forms, from the `nicknames` package."""

from functools import cache

import pyarrow as pa
from nicknames import name_triplets


@cache
def nickname_pairs() -> frozenset[tuple[str, str]]:
    """In lower case, each way round."""
    pairs = {(each.name1, each.name2) for each in name_triplets() if each.relationship == "has_nickname"}
    return frozenset(pairs | {(other, name) for name, other in pairs})


def nickname_table() -> pa.Table:
    return pa.table(list(zip(*nickname_pairs(), strict=True)), names=["one", "other"])
