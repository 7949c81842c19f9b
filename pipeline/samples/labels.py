"""Read the labels that a user has filled in."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from quotemill.model.errors import QuotemillError
from quotemill.model.stance.labels import Example
from quotemill.model.stance.passages import Passage
from quotemill.pipeline.analytics.sheets import read_sheet
from quotemill.transforms.texts import language_of
from quotemill.transforms.verdicts import target_of

log = logging.getLogger(__name__)

BETWEEN_NAMES = " | "

_SPELLINGS = {
    "for": "f, pro, favour, favor, in favour, in favor, support, supports, 支持, 赞成, 贊成",
    "against": "a, anti, con, contra, oppose, opposes, opposed, 反对, 反對",
    "neutral": "n, neither, none, no side, 中立",
    "unrelated": "u, irrelevant, off topic, not related, 无关, 無關",
}
_STANCES = {word: stance for stance, words in _SPELLINGS.items() for word in (stance, *words.split(", "))}
_NO_LABEL = ("", "?", "skip", "unsure")


@dataclass(frozen=True, kw_only=True)
class Label:
    example: Example
    language: str
    model: str
    """The id of the one that the sample's dataset had, or ""."""
    place: str
    """The file and the row."""


def read_labels(paths: Sequence[Path], encoding: str | None) -> list[Label]:
    """Rows that have no label are left out."""
    labels = []
    for path in paths:
        rows = read_sheet(str(path), ("content", "target", "stance"), encoding).rows
        filled = {number: row for number, row in rows.items() if row["stance"].lower() not in _NO_LABEL}
        if not filled:
            raise QuotemillError(f"{path} has no labels: put for, against, neutral or unrelated in the column `stance`")
        if len(filled) < len(rows):
            log.info("%s: %d of %d rows have no label, and are left out", path, len(rows) - len(filled), len(rows))
        labels += [_label(row, f"{path}, row {number}") for number, row in filled.items()]
    return labels


def _label(row: dict[str, str], place: str) -> Label:
    stance = _STANCES.get(" ".join(re.findall(r"\w+", row["stance"].lower())))
    if not stance:
        raise QuotemillError(f"{place}: {row['stance'][:40]!r} is not for, against, neutral or unrelated")
    for column in ("target", "content"):
        if not row[column]:
            raise QuotemillError(f"{place}: it has a label, but its `{column}` is empty")
    try:
        target = target_of(row["target"], filter(None, row.get("also", "").split(BETWEEN_NAMES)))
    except QuotemillError as error:
        raise QuotemillError(f"{place}: {error}") from None
    passage = Passage(**{each.name: " ".join(row.get(each.name, "").split()) for each in fields(Passage)})
    return Label(
        example=Example(target=target, passage=passage, stance=stance),
        language=language_of(f"{passage.title} {passage.before} {passage.content}", row.get("language")),
        model=row.get("model", ""),
        place=place,
    )
