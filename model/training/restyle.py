"""Damage labelled articles as archives do, without moving any offset."""

import random
import re

_MARK = re.compile('["“”「」]')


def restyle(text: str, share: float, chance: random.Random) -> str:
    """That share of texts lose their paragraph breaks, and that share lose a tenth of their quotation marks."""
    if chance.random() < share:
        text = re.sub(r"[\r\n]", " ", text)
    if chance.random() < share:
        text = _MARK.sub(lambda mark: " " if chance.random() < 0.1 else mark.group(), text)
    return text
