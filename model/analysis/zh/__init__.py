"""Chinese, in either script. The rules read a Simplified copy of the text; names and roles are given as written."""

from collections.abc import Iterator, Sequence

from model.analysis.terms import Cue, Who
from model.analysis.zh.cues import read_cue
from model.analysis.zh.speakers import Speakers
from model.quotation import Quotation
from model.text.scripts import simplified
from model.text.words import Words


class Analyst:
    def __init__(self, common_words: frozenset[str]) -> None:
        """Chinese has no letter case, so those words tell it nothing."""

    def read(self, text: str, words: Words, quotations: Sequence[Quotation]) -> Iterator[tuple[Who, Cue]]:
        simple = simplified(text)
        speakers = Speakers(simple, text, words, quotations)
        for quotation in quotations:
            yield speakers.of(quotation), read_cue(simple, quotation)
