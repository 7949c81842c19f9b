"""Score found quotations against labelled ones. docs/results.md defines each figure."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from quotemill.model.quotation import LabelledArticle, Quotation, Span, Triplet
from quotemill.model.spans.labels import ROLES

PAPER_TOKENS = 300
"""The CofeNet authors score this many tokens of an instance."""


@dataclass
class Tally:
    right: float = 0
    wanted: int = 0
    found: int = 0

    def add(self, wanted: Iterable[Hashable], found: Iterable[Hashable]) -> None:
        these, those = Counter(wanted), Counter(found)
        self.right += (these & those).total()
        self.wanted += these.total()
        self.found += those.total()

    @property
    def precision(self) -> float:
        return 100 * self.right / max(1, self.found)

    @property
    def recall(self) -> float:
        return 100 * self.right / max(1, self.wanted)

    @property
    def f1(self) -> float:
        return 200 * self.right / max(1, self.wanted + self.found)


@dataclass
class Scores:
    tallies: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    """`<role>_exact`, `<role>_begin`, `<role>_partial`, `triplet` and `usable`."""
    overlaps: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    verdicts: list[tuple[float, bool]] = field(default_factory=list)
    """Each found quotation's confidence, and whether it is usable."""

    def add(self, article: LabelledArticle, found: Sequence[Quotation]) -> None:
        if article.instances:
            self._add_instances(article, found)
        else:
            self._add_spans(article, found)
        matches = usable_matches(article, found)
        self.verdicts += [(quotation.confidence, at in matches) for at, quotation in enumerate(found)]
        if article.linked:
            forms = ([exact_form(article.text, each) for each in triplets] for triplets in (article.triplets, found))
            self.tallies["triplet"].add(*forms)
            usable = self.tallies["usable"]
            usable.right += len(matches)
            usable.wanted += len(article.triplets)
            usable.found += len(found)

    def jaccard(self, role: str) -> float:
        return 100 * sum(self.overlaps[role]) / max(1, len(self.overlaps[role]))

    @property
    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy, over ten equal bins of confidence."""
        gaps: dict[int, float] = defaultdict(float)
        for confidence, right in self.verdicts:
            gaps[min(9, int(confidence * 10))] += confidence - right
        return sum(map(abs, gaps.values())) / max(1, len(self.verdicts))

    def above(self, threshold: float) -> Tally:
        """The usable figures of the rows with at least that confidence."""
        kept = [right for confidence, right in self.verdicts if confidence >= threshold]
        return Tally(sum(kept), self.tallies.get("usable", Tally()).wanted, len(kept))

    def threshold_for(self, precision: float) -> float | None:
        """The lowest confidence, in hundredths, that leaves rows of that precision."""
        return next((step / 100 for step in range(100) if self.above(step / 100).precision >= precision), None)

    def _add_instances(self, article: LabelledArticle, found: Sequence[Quotation]) -> None:
        spans = {role: np.array(sorted(_spans(found, role)), int).reshape(-1, 2) for role in ROLES}
        for instance in article.instances:
            starts = np.array(instance["token_starts"][:PAPER_TOKENS])
            for role in ROLES:
                ranges = instance[role], np.searchsorted(starts, spans[role]).tolist()
                self._add_role(role, *({frozenset(range(a, min(b, len(starts)))) for a, b in r} for r in ranges))

    def _add_spans(self, article: LabelledArticle, found: Sequence[Quotation]) -> None:
        for role in ROLES:
            wanted, given = (
                {_letters(article.text, [span]) or frozenset(range(*span)) for span in _spans(triplets, role)}
                for triplets in (article.triplets, found)
            )
            self._add_role(role, wanted, given)

    def _add_role(self, role: str, wanted: set[frozenset[int]], found: set[frozenset[int]]) -> None:
        wanted, found = wanted - {frozenset()}, found - {frozenset()}
        self.tallies[f"{role}_exact"].add(wanted, found)
        self.tallies[f"{role}_begin"].add(map(min, wanted), map(min, found))
        # As in SemEval 2013: a span that only overlaps a labelled one is half right, and each is matched once.
        partial, free = self.tallies[f"{role}_partial"], sorted(wanted - found, key=min)
        partial.add(wanted, found)
        for span in sorted(found - wanted, key=min):
            if match := next((other for other in free if not span.isdisjoint(other)), None):
                free.remove(match)
                partial.right += 0.5
        self.overlaps[role] += [max((_overlap(span, other) for other in found), default=0.0) for span in wanted]
        self.overlaps[role] += [0.0 for span in found if all(span.isdisjoint(other) for other in wanted)]


def score_all(articles: Iterable[LabelledArticle], found: Iterable[Sequence[Quotation]]) -> Scores:
    scores = Scores()
    for article, quotations in zip(articles, found, strict=True):
        scores.add(article, [each for each in quotations if not each.parent])  # Labels do not nest.
    return scores


def exact_form(text: str, triplet: Triplet) -> Hashable:
    """Equal for two triplets that match exactly."""
    return tuple(_letters(text, spans) for spans in triplet.roles)


def usable_matches(article: LabelledArticle, found: Sequence[Triplet]) -> dict[int, int]:
    """Found quotation to labelled one, one to one: half the content in common, and an overlapping, modest source."""
    given = [(_letters(article.text, each.source), _letters(article.text, each.content)) for each in found]
    matches: dict[int, int] = {}
    for number, triplet in enumerate(article.triplets):
        source, content = _letters(article.text, triplet.source), _letters(article.text, triplet.content)
        for at, (its_source, its_content) in enumerate(given):
            if at in matches or _overlap(content, its_content) < 0.5:
                continue
            modest = len(its_source) <= 3 * len(source) + 60 and its_source.isdisjoint(its_content)
            if source == its_source or (modest and not source.isdisjoint(its_source)):
                matches[at] = number
                break
    return matches


def _spans(triplets: Iterable[Triplet], role: str) -> set[Span]:
    return {span for triplet in triplets for span in getattr(triplet, role)}


def _letters(text: str, spans: Iterable[Span]) -> frozenset[int]:
    """Only letters and digits count, so that punctuation never decides a match."""
    return frozenset(at for span in spans for at in range(*span) if text[at].isalnum())


def _overlap(one: frozenset[int], other: frozenset[int]) -> float:
    if one.isdisjoint(other):
        return float(one == other)
    return len(one & other) / len(one | other)


def percent(part: float, whole: float) -> float:
    """To one place. A share of nothing is zero."""
    return round(100 * part / max(1, whole), 1)
