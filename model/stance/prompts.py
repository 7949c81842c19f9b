"""Put a passage and a target to the entailment model, as a premise and a hypothesis."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from quotemill.model.engines import Engine
from quotemill.model.speakers.tags import softmax
from quotemill.model.stance.passages import SPEAKER, Passage
from quotemill.model.stance.target import Target
from quotemill.model.text.windows import Window

WINDOW = 128
_USUAL = 120
"""The text before a quotation only fills a prompt up to this many subwords: a long quotation needs little context."""
_MOST_TITLE, _MOST_BEFORE, _MOST_CUE, _MOST_HYPOTHESIS = 22, 56, 10, 48
_STRAIGHT = str.maketrans("“”‘’", "\"\"''")


class Prompter:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._opening, self._separator = tokenizer.encode("").ids

    def window(self, target: Target, passage: Passage) -> Window:
        name = target.name_in(f"{passage.content}\n{passage.title}\n{passage.before}")
        subject = target.name if name in (None, target.name) else f"{target.name} ({name})"
        hypothesis = self._ids(f"{SPEAKER.capitalize()} supports this: {subject}")[:_MOST_HYPOTHESIS]
        title = self._ids(passage.title)[:_MOST_TITLE] + self._ids("|")
        cue = self._ids(f"| {SPEAKER.capitalize()}") + self._ids(passage.cue or "said")[:_MOST_CUE]
        used = len(hypothesis) + len(title) + len(cue) + 3
        content = self._ids(passage.content)[: WINDOW - used]
        room = min(_MOST_BEFORE, _USUAL - used - len(content))
        before = self._ids(passage.before)[-room:] if room > 0 else []
        premise = [*title, *before, *cue, *content]
        return window_of([self._opening, *premise, self._separator, *hypothesis, self._separator])

    def _ids(self, text: str) -> list[int]:
        ids = self._tokenizer.encode(text.translate(_STRAIGHT), add_special_tokens=False).ids
        return [each for each in ids if each not in (self._opening, self._separator)]  # The text may spell "[SEP]".


def window_of(codes: list[int]) -> Window:
    """Its one word is the opening mark, at which the network answers."""
    return Window(np.array(codes), np.zeros(1, np.int64), slice(0, 1), slice(0, 1))


def chances(prompts: Sequence[Window], engine: Engine) -> np.ndarray:
    """`[prompts, stances]`"""
    return softmax(np.concatenate(engine.tables(prompts)).astype(float))
