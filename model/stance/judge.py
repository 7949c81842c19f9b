"""Passages in, verdicts out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from quotemill.model.engines import EngineOptions, open_engine
from quotemill.model.folder import KNOWN, TOKENIZER
from quotemill.model.stance import known_answer
from quotemill.model.stance.labels import AGAINST, FOR, NEUTRAL, SIDES
from quotemill.model.stance.models import StanceModel
from quotemill.model.stance.passages import Passage, Voice
from quotemill.model.stance.prompts import Prompter, chances
from quotemill.model.stance.target import Target

_EVEN_START = 0.5
"""What each side counts for before a speaker's other passages are added: Jeffreys' prior."""


class Verdict(NamedTuple):
    stance: str
    confidence: float
    """The chance that the quotation takes that side; for `neutral`, that it takes none."""


class Judge:
    """Holds one stance model. Threads may share it."""

    def __init__(self, model: StanceModel, options: EngineOptions) -> None:
        self.model, self.engine = model, open_engine(model, options)
        self.engine_name = self.engine.name
        self._prompter = Prompter(model.read(TOKENIZER, lambda path: Tokenizer.from_file(str(path))))
        if not known_answer.agrees(model.read_json(KNOWN), self.engine):
            raise model.refusal(self.engine_name)

    def judge(self, target: Target, voices: Sequence[Voice]) -> list[Verdict | None]:
        """One for each passage of each voice, in order. None for a passage that is not about the target."""
        distinct = list(dict.fromkeys(passage for voice in voices for passage in voice))
        alone = dict(zip(distinct, self.chances([(target, each) for each in distinct]), strict=True))
        weighed = (weighed_together(np.array([alone[passage] for passage in voice])) for voice in voices)
        return [verdict_of(each, self.model.least) for voice in weighed for each in voice]

    def chances(self, pairs: Sequence[tuple[Target, Passage]]) -> list[np.ndarray]:
        """Of each of `STANCES`."""
        return list(chances([self._prompter.window(*each) for each in pairs], self.engine)) if pairs else []


def weighed_together(alone: np.ndarray) -> np.ndarray:
    """`[a voice's passages, stances]`: each side's chance, weighted by that side's share of the other passages.

    A speaker seldom takes both sides in one article, so a doubtful side that goes against the rest is likely a
    misreading. A voice of one passage stays as it is.
    """
    sides = alone[:, : len(SIDES)]
    others = sides.sum(0) - sides + _EVEN_START
    weighed = alone.copy()
    weighed[:, : len(SIDES)] *= others / others.mean(1, keepdims=True)
    return weighed / weighed.sum(1, keepdims=True)


def verdict_of(each_stance: np.ndarray, least: float) -> Verdict | None:
    """A side is given only at a chance of `least` or more."""
    supports, opposes, neutral, unrelated = each_stance.tolist()
    if max(supports, opposes) >= least:
        return Verdict(FOR if supports > opposes else AGAINST, round(max(supports, opposes), 3))
    return None if unrelated > 0.5 else Verdict(NEUTRAL, round(neutral + unrelated, 3))
