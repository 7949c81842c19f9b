"""Score speakers against labelled ones. docs/speakers.md defines each figure."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from quotemill.model.evaluation.metrics import percent
from quotemill.model.quotation import Quotation, Speaker
from quotemill.model.speakers.labels import NOT_A_SOURCE, Party, SpeakerArticle
from quotemill.model.speakers.mentions import folded


def same_name(text: str, party: Party, name: str) -> bool:
    """A person needs the first and the last word of their fullest name. Any of an organisation's names will do."""
    spans = party.mentions[:1] if party.type == "person" else party.mentions
    return any(_ends(text[slice(*span)]) == _ends(name) for span in spans)


def _ends(name: str) -> list[str]:
    words = [word for word in re.findall(r"\w+", folded(name)) if word not in ("the", "jr", "sr")]
    return words[:1] + words[-1:]


class SpeakerScores:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._bins: list[list[float]] = [[] for _ in range(10)]

    def add(self, text: str, party: Party, speaker: Speaker) -> None:
        if party.type == NOT_A_SOURCE:
            return
        is_right = bool(speaker.name and same_name(text, party, speaker.name))
        self.counts.update(sources=1, named=bool(party.mentions), given=bool(speaker.name), right=is_right)
        self.counts.update(types=speaker.type == party.speaker_type)
        if speaker.confidence is not None:
            self._bins[min(9, int(10 * speaker.confidence))].append(speaker.confidence - is_right)
        if is_right and speaker.role and party.type == "person":
            roles = {re.sub(r"\W", "", text[slice(*span)]) for span in party.roles}
            self.counts.update(roles_given=1, roles_right=re.sub(r"\W", "", speaker.role) in roles)
        self.counts.update(roles=is_right and bool(party.roles))

    @property
    def figures(self) -> dict[str, float]:
        counts = self.counts
        return {
            "sources": counts["sources"],
            "names_right": percent(counts["right"], counts["named"]),
            "names_wrong": percent(counts["given"] - counts["right"], counts["given"]),
            "types_right": percent(counts["types"], counts["sources"]),
            "roles_right": percent(counts["roles_right"], counts["roles"]),
            "roles_wrong": percent(counts["roles_given"] - counts["roles_right"], counts["roles_given"]),
            "calibration_error": round(sum(abs(sum(gaps)) for gaps in self._bins) / max(1, counts["given"]), 3),
        }


def score_speakers(articles: Sequence[SpeakerArticle], found: Iterable[list[Quotation]]) -> SpeakerScores:
    """Each labelled source is scored by the first row whose source overlaps it. One that has no row is left out."""
    scores = SpeakerScores()
    for article, quotations in zip(articles, found, strict=True):
        for party in article.parties:
            for start, end in party.sources:
                for quotation in quotations:
                    first, last = quotation.place
                    if first == start or (first < end and start < last):
                        scores.add(article.text, party, quotation.speaker)
                        break
    return scores
