"""Fit the confidence model on held-out articles, and choose the least confidence worth reporting."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from quotemill.model.evaluation.metrics import score_all, usable_matches
from quotemill.model.quotation import LabelledArticle, Quotation
from quotemill.model.spans.assembly import EVIDENCE
from quotemill.model.spans.confidence import Confidence
from quotemill.model.spans.labels import ROLES
from quotemill.model.tagger import Tagger
from quotemill.model.training.regression import logistic_regression

_THRESHOLDS = (0.0, 0.1, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45)
_NEGLIGIBLE_F1 = 0.25
"""A reader can filter out a doubtful row, and can't get back a dropped one. So a near tie keeps more rows."""


def calibrate(tagger: Tagger, dev: Sequence[LabelledArticle], extra: Sequence[LabelledArticle] = ()) -> Confidence:
    """The weights are fitted on both sets. The threshold is chosen by the mean F1 on `dev` alone."""
    articles = [*dev, *extra]
    found: list[list[Quotation]] = []
    evidence = []
    for batch, table, _ in tagger.read(tagger.segment(article.text) for article in articles):
        candidates, its_evidence = tagger.candidates(batch, table)
        evidence.append(its_evidence)
        found += [[] for _ in batch]
        for article, quotation in candidates:
            found[article - len(batch)].append(quotation)
    right = []
    for labelled, quotations in zip(articles, found, strict=True):
        matches = usable_matches(labelled, quotations)
        right += [at in matches for at in range(len(quotations))]
    *weights, bias = logistic_regression(np.concatenate(evidence), right).round(5).tolist()
    confidence = Confidence(weights=dict(zip(EVIDENCE, weights, strict=True)), bias=bias)

    chances = np.split(confidence(np.concatenate(evidence)), np.cumsum([len(quotations) for quotations in found]))

    def mean_f1(least: float) -> float:
        kept = ([q for q, c in zip(found[at], chances[at], strict=True) if c >= least] for at in range(len(dev)))
        tallies = score_all(dev, kept).tallies
        return fmean(tallies[name].f1 for name in (*(f"{role}_exact" for role in ROLES), "triplet", "usable"))

    f1 = {least: mean_f1(least) for least in _THRESHOLDS}
    return replace(confidence, least=min(least for least in f1 if f1[least] >= max(f1.values()) - _NEGLIGIBLE_F1))
