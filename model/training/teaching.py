"""Have a teacher label articles, keeping its whole table for each word."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from quotemill.model.progress import Progress
from quotemill.model.spans.decoding import viterbi
from quotemill.model.tagger import Tagger
from quotemill.model.text.words import Words
from quotemill.model.training.examples import Example
from quotemill.model.training.work import stored_array

_ARTICLES_A_FILE = 64


def teach(teacher: Tagger, articles: Sequence[Words], work: Path, progress: Progress) -> list[Example]:
    """Tables are saved in `work` as they are made, and read from there during training."""
    examples: list[Example] = []
    for at in range(0, len(articles), _ARTICLES_A_FILE):
        some, path = articles[at : at + _ARTICLES_A_FILE], work / f"tables-{at}.npy"
        table = stored_array(path, partial(_tables, teacher, some))
        labels = viterbi(np.asarray(table, np.float32), np.concatenate([words.opens_paragraph for words in some]))
        ends = np.cumsum([len(words) for words in some])[:-1]
        examples += map(Example, some, np.split(labels, ends), np.split(table, ends))
        progress("Labelling", len(examples), len(articles))
    return examples


def _tables(teacher: Tagger, articles: Sequence[Words]) -> np.ndarray:
    return np.concatenate([reading.table for reading in teacher.read(articles)]).astype(np.float16)
