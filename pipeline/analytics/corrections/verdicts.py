"""What a cell in a sheet's `speaker` column says."""

import re
from typing import NamedTuple

from quotemill.model.text.scripts import UNSPACED

NOT_A_QUOTATION = "not a quotation"

_NOT_A_QUOTATION = re.compile(r"not? (a )?quot(e|ation)\.?", re.I)
_NO_SPEAKER = re.compile(r"[-–—]*|no speaker|nobody|none|null|nan|n/?a|unknown|anonymous", re.I)
"""With what pandas and R write for a missing value."""


class Verdict(NamedTuple):
    is_quotation: bool
    speaker: str | None

    def __str__(self) -> str:
        return (self.speaker or "no speaker") if self.is_quotation else NOT_A_QUOTATION


def verdict_in(cell: str) -> Verdict:
    words = " ".join(cell.split())
    if _NOT_A_QUOTATION.fullmatch(words):
        return Verdict(False, None)
    return Verdict(True, None if _NO_SPEAKER.fullmatch(words) else words)


def is_copy(cell: Verdict, original: Verdict, *, is_unicode: bool) -> bool:
    """Whether the one is the other after a trip through a spreadsheet. Outside Unicode, letters are lost or swapped."""
    if not (cell.speaker and original.speaker):
        return cell == original or cell == verdict_in(str(original))
    name = " ".join(original.speaker.split())
    return len(name) == len(cell.speaker) and all(
        new == old or (not old.isascii() and (new in "?\ufffd" or not (is_unicode or UNSPACED.match(new))))
        for old, new in zip(name, cell.speaker, strict=True)
    )
