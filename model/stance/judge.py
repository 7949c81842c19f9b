"""Passages in, verdicts out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from quotemill.model.engines import EngineOptions, open_engine
from quotemill.model.folder import KNOWN, TOKENIZER
from quotemill.model.stance import known_answer
from quotemill.model.stance.labels import AGAINST, FOR, NEUTRAL
from quotemill.model.stance.models import StanceModel
from quotemill.model.stance.passages import Passage
from quotemill.model.stance.prompts import Prompter, chances
from quotemill.model.stance.target import Target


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

    def judge(self, target: Target, passages: Sequence[Passage]) -> list[Verdict | None]:
        """None for a passage that is not about the target."""
        return [verdict_of(each, self.model.least) for each in self.chances([(target, each) for each in passages])]

    def chances(self, pairs: Sequence[tuple[Target, Passage]]) -> list[np.ndarray]:
        """Of each of `STANCES`."""
        return list(chances([self._prompter.window(*each) for each in pairs], self.engine)) if pairs else []


def verdict_of(each_stance: np.ndarray, least: float) -> Verdict | None:
    """A side is given only at a chance of `least` or more."""
    supports, opposes, neutral, unrelated = each_stance.tolist()
    if max(supports, opposes) >= least:
        return Verdict(FOR if supports > opposes else AGAINST, round(max(supports, opposes), 3))
    return None if unrelated > 0.5 else Verdict(NEUTRAL, round(neutral + unrelated, 3))
