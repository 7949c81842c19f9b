"""Score stances. `neutral` and `unrelated` count as one answer: no side."""

from collections import Counter
from collections.abc import Sequence

from quotemill.model.evaluation.metrics import percent
from quotemill.model.stance.labels import AGAINST, FOR, NEUTRAL, SIDES, side_of


def score_stances(labels: Sequence[str], answers: Sequence[str]) -> dict[str, float]:
    """In percent: macro F1; of the sides given, those that are right and opposite; of the sides taken, those found."""
    pairs = Counter((side_of(label), side_of(answer)) for label, answer in zip(labels, answers, strict=True))
    totals = {side: sum(count * pair.count(side) for pair, count in pairs.items()) for side in (*SIDES, NEUTRAL)}
    scores = [2 * pairs[side, side] / total for side, total in totals.items() if total]
    right = pairs[FOR, FOR] + pairs[AGAINST, AGAINST]
    given, taken = (sum(count for pair, count in pairs.items() if pair[at] in SIDES) for at in (1, 0))
    return {
        "stance_f1": percent(sum(scores), len(scores)),
        "stance_precision": percent(right, given),
        "stance_flipped": percent(pairs[FOR, AGAINST] + pairs[AGAINST, FOR], given),
        "stance_recall": percent(right, taken),
    }
