"""Keep a man and a woman who share a surname apart, where the article gives only one of them a full name.

The "he or she" tag alone cannot do it, since it takes most unfamiliar names for a man's. So the article has to show
that there are two people, and only then does the tag say which mention is whose.
"""

import numpy as np

from quotemill.model.speakers.mentions import Mentions, folded
from quotemill.model.text.words import Words

_MR, _MRS = {"mr"}, {"mrs", "ms", "miss"}
_RELATIVE = {"lady", "wife", "widow", "daughter", "mother", "sister"}
_SURELY_SHE, _SURELY_HE = 1.0, -3.0
"""Logits of the tag."""
_EARLY_MENTIONS = 3
"""A surname that comes so often before a full name is somebody else's: a headline and a lead give it only twice."""


def somebody_elses(words: Words, mentions: Mentions, spelling: np.ndarray, joined_to: np.ndarray) -> np.ndarray:
    """`[M]`: the lone names that are not of the person whose fuller spelling they were joined to."""
    is_lone = (mentions.end - mentions.start == 1) & (joined_to != spelling)
    apart = np.zeros(len(spelling), bool)
    for full in np.unique(joined_to[is_lone]).tolist():
        whole, lone = np.flatnonzero(spelling == full), np.flatnonzero(is_lone & (joined_to == full))
        before = [_word_before(words, start) for start in mentions.start[lone].tolist()]
        has_mr, is_mrs = not _MR.isdisjoint(before), np.array([word in _MRS for word in before])
        if mentions.she[whole].mean() > _SURELY_SHE:
            is_relative = _word_before(words, mentions.start[whole[0]]) in _RELATIVE
            he_came_first = is_relative and lone[0] < whole[0]  # "President Lee landed with his wife, Ann Lee."
            his = lone[(mentions.she[lone] < (0 if he_came_first else _SURELY_HE)) & ~is_mrs]
            apart[his] = has_mr or is_relative or (his < whole[0]).sum() >= _EARLY_MENTIONS
        elif has_mr:
            apart[lone[is_mrs]] = True
    return apart


def _word_before(words: Words, at: int) -> str:
    """Past a stop or a comma."""
    places = [each for each in (at - 1, at - 2) if each >= 0 and words.lexical[each]]
    return folded(words.forms[places[0]]).rstrip(".") if places else ""
