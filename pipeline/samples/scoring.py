"""Set a stance model's answers beside a user's labels."""

import logging
from collections import Counter, defaultdict
from typing import Any

from quotemill.model.engines import EngineOptions
from quotemill.model.errors import QuotemillError
from quotemill.model.evaluation.metrics import percent
from quotemill.model.evaluation.stances import score_stances
from quotemill.model.progress import Progress
from quotemill.model.stance.judge import verdict_of
from quotemill.model.stance.labels import NEUTRAL, SIDES, side_of
from quotemill.pipeline.dataset.layout import stance_model_folder
from quotemill.pipeline.samples.labels import Label
from quotemill.transforms.verdicts import judge_for

log = logging.getLogger(__name__)

ANSWERS = (*SIDES, NEUTRAL)
"""All that `side_of` gives."""
_AT_ONCE = 48


def answer(labels: list[Label], named: str | None, engine: EngineOptions, progress: Progress) -> dict[Label, str]:
    """Labels in a language that has no model are left out."""
    by_language = defaultdict(list)
    for label in labels:
        by_language[label.language].append(label)
    answers: dict[Label, str] = {}
    for language, some in by_language.items():
        if not (judge := judge_for(language, named, engine)):
            log.warning("%d rows in %r are left out: there is no stance model for it", len(some), language)
            continue
        if not named and (others := {label.model for label in some} - {"", judge.model.id}):
            folder = stance_model_folder(min(others))
            log.warning("this scores the bundled model; for the sample's dataset's, add --stance-model DIR/%s", folder)
        for batch in (some[at : at + _AT_ONCE] for at in range(0, len(some), _AT_ONCE)):
            progress("Judging quotations", len(answers), len(labels))
            chances = judge.chances([(label.example.target, label.example.passage) for label in batch])
            verdicts = (verdict_of(each, judge.model.least) for each in chances)
            answers |= {label: each.stance if each else NEUTRAL for label, each in zip(batch, verdicts, strict=True)}
    if not answers:
        raise QuotemillError("no row is in a language that has a stance model")
    return answers


def figures(answers: dict[Label, str]) -> dict[str, Any]:
    """`counts` are by label, and then by answer."""
    pairs = Counter((side_of(label.example.stance), given) for label, given in answers.items())
    return {
        "rows": len(answers),
        "accuracy": percent(sum(pairs[each, each] for each in ANSWERS), len(answers)),
        **score_stances([label.example.stance for label in answers], list(answers.values())),
        "counts": {label: {given: pairs[label, given] for given in ANSWERS} for label in ANSWERS},
    }
