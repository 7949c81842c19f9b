"""Read articles whose quotations are labelled with stances, and cut the examples out of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from quotemill.model.errors import QuotemillError
from quotemill.model.quotation import Quotation, Span
from quotemill.model.stance.labels import STANCES, Example
from quotemill.model.stance.passages import passages
from quotemill.model.stance.target import Target
from quotemill.model.training.records import checked_span, read_records, text_of


@dataclass(frozen=True, kw_only=True)
class LabelledTarget:
    target: Target
    opposite: str | None
    stances: dict[Span, str]
    """By a piece of each quotation's content."""


@dataclass(frozen=True, kw_only=True)
class StanceArticle:
    title: str | None
    text: str
    targets: tuple[LabelledTarget, ...]


def read_stance_corpus(path: Path, texts: Mapping[str, str], titles: Mapping[str, str | None]) -> list[StanceArticle]:
    """`texts` and `titles` are by id, for labels that come without them."""
    articles = list(read_records(path, partial(_article, texts=texts, titles=titles)))
    if not articles:
        raise QuotemillError(f"{path} holds no labelled article")
    return articles


def _article(
    name: str, record: dict[str, Any], texts: Mapping[str, str], titles: Mapping[str, str | None]
) -> StanceArticle:
    if "targets" not in record:
        raise ValueError(f"expected targets; found {', '.join(record)}")
    text, targets = text_of(name, record, texts), []
    for each in record["targets"]:
        try:
            target = Target(each.get("target", ""), tuple(each.get("also", ())))
        except QuotemillError as error:
            raise ValueError(str(error)) from error
        stances = {checked_span(span, stance, text): stance for stance in STANCES for span in each.get(stance, ())}
        targets.append(LabelledTarget(target=target, opposite=each.get("opposite"), stances=stances))
    return StanceArticle(title=record.get("title", titles.get(name)), text=text, targets=tuple(targets))


def examples_of(article: StanceArticle, quotations: Sequence[Quotation]) -> Iterator[Example]:
    """A label is left out if no quotation that would be judged has most of its span."""
    for labelled in article.targets:
        found = passages(labelled.target, article.title, article.text, quotations)
        for span, stance in labelled.stances.items():
            likeness = {at: max(_jaccard(span, piece) for piece in quotations[at].content) for at in found}
            if max(likeness.values(), default=0) >= 0.5:
                passage = found[max(likeness, key=likeness.__getitem__)]
                yield Example(target=labelled.target, passage=passage, stance=stance, opposite=labelled.opposite)


def _jaccard(one: Span, other: Span) -> float:
    shared = max(0, min(one[1], other[1]) - max(one[0], other[0]))
    return shared / (one[1] - one[0] + other[1] - other[0] - shared)
