"""English: names are runs of capitalised words, and cues are inflected."""

from collections.abc import Iterator, Sequence

from model.analysis.en.cues import read_cue
from model.analysis.en.lexicon import Lexicon
from model.analysis.en.speakers import Speakers
from model.analysis.terms import Cue, Who
from model.quotation import Quotation
from model.text.words import Words


class Analyst:
    def __init__(self, common_words: frozenset[str]) -> None:
        self.lexicon = Lexicon(common_words)

    def read(self, text: str, words: Words, quotations: Sequence[Quotation]) -> Iterator[tuple[Who, Cue]]:
        speakers = Speakers(text, words, quotations, self.lexicon)
        for quotation in quotations:
            speaker = speakers.of(quotation)
            yield Who(speaker.kind, speaker.name, speaker.role), read_cue(text, quotation, self.lexicon)
