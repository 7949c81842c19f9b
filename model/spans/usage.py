"""English usage that political reporting has too little of for the network to learn it: that of court reports."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from quotemill.model.quotation import Quotation, pieces

_HEARING = re.compile(r"(?:\bheard|\b(?:was|were|been|being)\s+(?:\w+\s+)?told)(?:\s+(?:of|about))?:?$")
_DEED = re.compile(
    r"\b(?:sentenc(?:ed|es|ing)|convicted|acquitted|jailed|fined|arrested|appointed|signed)(?:\s+(?:to|of|for))?$"
)


def by_usage(text: str, quotations: Iterable[Quotation]) -> Iterator[Quotation]:
    """Whoever hears is not the source, and a deed is not speech unless words are quoted with it."""
    for quotation in quotations:
        cue = pieces(text, quotation.cue) or ""
        if _HEARING.search(cue) and quotation.source < quotation.cue:  # In "was told by Lee", Lee did speak.
            yield replace(quotation, source=())
        elif quotation.kind != "indirect" or not _DEED.search(cue):
            yield quotation
