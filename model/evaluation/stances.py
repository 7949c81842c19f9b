"""Score stances. `neutral` and `unrelated` count as one answer: no side."""

from collections import Counter
from collections.abc import Sequence

from quotemill.model.stance.labels import AGAINST, FOR, NEUTRAL, SIDES


def score_stances(labels: Sequence[str], answers: Sequence[str]) -> dict[str, float]:
    """In percent: macro F1; of the sides given, those that are right and opposite; of the sides taken, those found."""
    pairs = Counter((_side(label), _side(answer)) for label, answer in zip(labels, answers, strict=True))
    totals = {side: sum(count * pair.count(side) for pair, count in pairs.items()) for side in (*SIDES, NEUTRAL)}
    scores = [2 * pairs[side, side] / total for side, total in totals.items() if total]
    right = pairs[FOR, FOR] + pairs[AGAINST, AGAINST]
    given, taken = (sum(count for pair, count in pairs.items() if pair[at] in SIDES) for at in (1, 0))
    return {
        "stance_f1": _percent(sum(scores), len(scores)),
        "stance_precision": _percent(right, given),
        "stance_flipped": _percent(pairs[FOR, AGAINST] + pairs[AGAINST, FOR], given),
        "stance_recall": _percent(right, taken),
    }


def _side(stance: str) -> str:
    return stance if stance in SIDES else NEUTRAL


def _percent(part: float, whole: int) -> float:
    return round(100 * part / whole, 1) if whole else 0.0
