"""`count_words` for a column of texts at a time, on their bytes. A regular expression in SQL is far slower."""

from functools import cache
from itertools import pairwise

import numpy as np
import pyarrow as pa

from quotemill.model.text.scripts import count_words


def word_counts(column: pa.ChunkedArray) -> pa.Array:
    """Control characters count as spaces."""
    texts = column.combine_chunks().cast(pa.large_string())
    offsets = np.frombuffer(texts.buffers()[1], np.int64)[texts.offset :][: len(texts) + 1]
    data = np.frombuffer(texts.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]
    offsets = offsets - offsets[0]

    is_in_word = data > ord(" ")
    wide = np.flatnonzero(data > 127)
    is_first_byte = data[wide] >= 0xC0
    added = _words_added(np.frombuffer(data[wide].tobytes().decode().encode("utf-32-le"), np.uint32))
    is_in_word[wide] = (added == 0)[np.cumsum(is_first_byte) - 1]

    starts_word = is_in_word.copy()
    starts_word[1:] &= ~is_in_word[:-1]
    firsts = offsets[offsets < len(data)]
    starts_word[firsts] = is_in_word[firsts]
    starts_word[wide[is_first_byte][added == 2]] = True
    return pa.array([np.count_nonzero(starts_word[a:b]) for a, b in pairwise(offsets.tolist())], pa.int64())


def _words_added(characters: np.ndarray) -> np.ndarray:
    """By putting each in the middle of a word: 0 for a letter, 1 for a space, and 2 for an ideograph."""
    present = np.flatnonzero(np.bincount(characters))
    added = np.zeros(characters.max(initial=0) + 1, np.int8)
    added[present] = list(map(_words_added_by, present.tolist()))
    return added[characters]


@cache
def _words_added_by(code: int) -> int:
    return count_words(f"a{chr(code)}a") - 1
