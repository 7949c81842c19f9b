"""The rows of a user's own spreadsheet, by the names in its header, however it was saved."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from quotemill.model.errors import QuotemillError
from quotemill.transforms.archives.article import BadRecord
from quotemill.transforms.archives.containers import OLD_OFFICE, ZIP, Member, members
from quotemill.transforms.archives.options import ReadOptions
from quotemill.transforms.archives.readers import Entries, text
from quotemill.transforms.archives.readers.delimited import read_csv
from quotemill.transforms.archives.readers.sheets import read_sheets
from quotemill.transforms.archives.repair import repaired

log = logging.getLogger(__name__)

_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+\-@＝＋－＠]|[\t\r])")


@dataclass(frozen=True)
class Sheet:
    rows: dict[int, dict[str, str]]
    """By line, or a workbook's row number. A heading such as "Quote ID" is `quote_id`; an empty cell is ""."""
    guessed_encoding: str | None
    """The encoding that it was read in, if that was a guess. A warning has then been logged."""


def read_sheet(path: str, needed: Sequence[str], encoding: str | None = None) -> Sheet:
    """CSV with any separator, or a workbook. The header is the row that has the `needed` columns.

    A cell is text, without spaces around it or the apostrophe that guards a formula. One bad row refuses the file.
    UTF-8 that a spreadsheet took for another encoding is mended.
    """
    options = ReadOptions(fields=dict(zip(("text", "id", "url"), needed, strict=False)), encoding=encoding)
    try:
        with closing(members(path)) as inside:  # type: ignore[type-var]
            entries, guessed = _open(next(inside, None), path, options)
            rows = dict(_rows(entries, needed))
    except (OSError, MemoryError):
        raise
    except Exception as error:  # Each decompressor and parser has errors of its own.
        raise QuotemillError(f"{path}: {error.detail if isinstance(error, BadRecord) else error}") from None
    if not rows:
        raise QuotemillError(f"{path} has no rows below a header with {' and '.join(needed)}")
    if guessed:
        log.warning("%s is not Unicode, and was read as %s; if names look wrong, give --encoding", path, guessed)
    return Sheet(rows, guessed)


def _open(member: Member | None, path: str, options: ReadOptions) -> tuple[Entries, str | None]:
    if not member or not member.stream or member.name != path or member.stream.peek().startswith(b"PAR1"):
        raise ValueError("it is neither CSV nor a workbook")
    head = member.stream.peek()
    if head.startswith((ZIP, OLD_OFFICE)):
        return read_sheets(member.stream, options), None
    encoding = options.encoding or text.detect_encoding(text.telling_lines(head))
    guessed = encoding if not options.encoding and text.is_a_guess(encoding) else None
    return read_csv(member.stream, replace(options, encoding=encoding)), guessed


def _rows(entries: Entries, needed: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    spelled = {name.replace("_", ""): name for name in needed}
    for number, record in entries:
        if not isinstance(record, dict):
            raise ValueError(f"row {number} cannot be read: {getattr(record, 'detail', record)}")
        row: dict[str, str] = {}
        for heading, cell in record.items():
            if name := re.sub(r"[\W_]+", "_", heading).strip("_").lower():
                row.setdefault(spelled.get(name.replace("_", ""), name), _as_text(cell))
        if missing := [name for name in needed if name not in row]:
            raise ValueError(f"it has no column {missing[0]}; its header has: {', '.join(record)[:300]}")
        yield number, row


def _as_text(cell: Any) -> str:
    """A workbook holds every number as a float."""
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15
    return _FORMULA_GUARD.sub("", repaired(str(int(cell) if is_whole else cell)).lstrip(" ")).strip()
