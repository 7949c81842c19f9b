"""The statements of this folder's SQL files, and which of them a query needs.

What is costly to work out, and small, is a table there and not a view. It is made once, and only if it is needed.
"""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

_FILES = (
    "current.sql",
    "corrections.sql",
    "speaker_mentions.sql",
    "person_names.sql",
    "person_joins.sql",
    "body_joins.sql",
    "speaker_ids.sql",
    "views.sql",
    "statements.sql",
    "speakers.sql",
    "stances.sql",
)
"""Each may use what those before it define."""
_STATEMENT = re.compile(r"^CREATE (VIEW|TABLE|MACRO) (\w+)(.*?);$", re.M | re.S)
_COMMENT = re.compile(r"^ *--.*\n", re.M)
_CATALOGUE = re.compile(
    r"\b(?:show\s+(?:all|tables)|describe\W*$|pragma|information_schema|(?:duckdb|sqlite|pg)_|query(?:_table)?\s*\()",
    re.I,
)


class Definition(NamedTuple):
    kind: str
    name: str
    body: str

    @property
    def sql(self) -> str:
        return f"CREATE {self.kind} {self.name}{self.body}"


@cache
def all_definitions() -> tuple[Definition, ...]:
    text = "\n".join(Path(__file__).with_name(name).read_text("utf-8") for name in _FILES)
    return tuple(Definition(*found) for found in _STATEMENT.findall(_COMMENT.sub("", text)))


def definitions_for(sql: str | None, restore: Callable[[str], bool]) -> list[Definition]:
    """Those still to be run. A table that `restore` brings back needs nothing that it was made from.

    Where there is no telling what will be asked, all; and the tables that few views need are then views too.
    """
    if sql is not None and not _CATALOGUE.search(sql):
        return _named_in(sql, restore)
    tables = {each.name for each in _named_in(f"current_quotes {sql or ''}", lambda table: False)}
    return [
        each if each.name in tables or each.kind != "TABLE" else each._replace(kind="VIEW")
        for each in all_definitions()
        if not (each.kind == "TABLE" and each.name in tables and restore(each.name))
    ]


def _named_in(sql: str, restore: Callable[[str], bool]) -> list[Definition]:
    """With those that they name in turn."""
    names, needed = _words(sql), []
    for each in reversed(all_definitions()):
        if each.name in names and not (each.kind == "TABLE" and restore(each.name)):
            names |= _words(each.body)
            needed.append(each)
    return needed[::-1]


def _words(sql: str) -> set[str]:
    return set(re.findall(r"\w+", sql.lower()))
