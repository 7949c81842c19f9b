"""Decide which spans belong together: each content picks its cue, and each cue its source.

A content that picks no cue picks a source itself. Every pick is among the nearest few spans of the right role, or
none, scored by a small network over what lies at and around the two spans. Several contents may pick one cue (a split
quotation) and several cues one source.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy

from quotemill.model.spans.labels import CONTENT, CUE, SOURCE
from quotemill.model.text.words import JoinedWords

PICKS = ((CONTENT, CUE), (CUE, SOURCE), (CONTENT, SOURCE))
RANKS = np.array([-3, -2, -1, 0, 1])
"""The candidates, counted from the first one after the span that picks."""
VALUES = 256
"""Every feature is a number below this."""

_DISTANCES = np.array([1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 200, 500])


class Choices(NamedTuple):
    """Every pick to be made. P picks, R candidates each, S spans."""

    kind: np.ndarray
    """`[P]`: an index into `PICKS`."""
    child: np.ndarray
    """`[P]`: the span that picks."""
    candidates: np.ndarray
    """`[P, R]`: spans, or -1."""
    span_features: np.ndarray
    """`[S, features]`"""
    pair_features: np.ndarray
    """`[P, R, features]`"""


class Links(NamedTuple):
    """For each span: what it picked (-1 for none), and the chance of that pick."""

    cue: np.ndarray
    cue_chance: np.ndarray
    source: np.ndarray
    source_chance: np.ndarray


class Linker:
    def __init__(self, weights: dict[str, np.ndarray], known_words: list[str]) -> None:
        self.weights = {name: weight.astype(np.float64) for name, weight in weights.items()}
        self.known_words = known_words
        self._numbers = {word: number for number, word in enumerate(known_words, 2)}

    @classmethod
    def load(cls, path: Path) -> "Linker":
        weights = safetensors.numpy.load_file(path)
        return cls(weights, json.loads(weights.pop("known_words").tobytes()))

    def save(self, path: Path) -> None:
        weights = {name: weight.astype(np.float16) for name, weight in self.weights.items()}
        known_words = np.frombuffer(json.dumps(self.known_words).encode(), np.uint8)
        path.write_bytes(safetensors.numpy.save(weights | {"known_words": known_words}))

    def link(self, words: JoinedWords, spans: np.ndarray) -> Links:
        choices = self.choices(words, spans)
        scores = np.where(choices.candidates < 0, -np.inf, score(self.weights, choices))
        scores = np.pad(scores, ((0, 0), (0, 1)))  # Picking none scores zero.
        picked = np.pad(choices.candidates, ((0, 0), (0, 1)), constant_values=-1)[range(len(scores)), scores.argmax(1)]
        chance = 1 / np.exp(scores - scores.max(1, keepdims=True)).sum(1)
        links = Links(np.full(len(spans), -1), np.ones(len(spans)), np.full(len(spans), -1), np.ones(len(spans)))
        of_cue = choices.kind == PICKS.index((CONTENT, CUE))
        links.cue[choices.child[of_cue]], links.cue_chance[choices.child[of_cue]] = picked[of_cue], chance[of_cue]
        links.source[choices.child[~of_cue]] = picked[~of_cue]
        links.source_chance[choices.child[~of_cue]] = chance[~of_cue]
        _continue_speech(words, spans, links)
        return links

    def choices(self, words: JoinedWords, spans: np.ndarray) -> Choices:
        role, start, end = spans.T
        kinds, children, candidates = [], [], []
        for kind, (child_role, parent_role) in enumerate(PICKS):
            picking, parents = np.flatnonzero(role == child_role), np.flatnonzero(role == parent_role)
            nearby = np.searchsorted(parents, picking)[:, None] + RANKS
            near = np.append(parents, -1)[np.where((nearby >= 0) & (nearby < len(parents)), nearby, -1)]
            kinds.append(np.full(len(picking), kind))
            children.append(picking)
            candidates.append(np.where(words.article[start[near]] == words.article[start[picking, None]], near, -1))
        pick, child, candidate = map(np.concatenate, (kinds, children, candidates))

        earlier, later = np.minimum(child[:, None], candidate), np.maximum(child[:, None], candidate)
        left, right = end[earlier] - 1, start[later]
        side = pick[:, None] * 2 + (RANKS >= 0)
        breaks = words.paragraph[right] - words.paragraph[left]
        passage, narrated = _passages(words), _narrated_before(words, spans)
        pair = [
            pick[:, None] * len(RANKS) + np.arange(len(RANKS)),
            side * 16 + np.searchsorted(_DISTANCES, right - left),
            side * 16 + (words.sentence[right] - words.sentence[left]).clip(0, 6),
            side * 16 + breaks.clip(0, 6),
            side * 16 + (later - earlier).clip(0, 8),
            side * 16 + (passage[right] - passage[left]).clip(0, 3) * 2 + (breaks > 0),
            side * 16 + np.searchsorted(_DISTANCES, narrated[later] - narrated[earlier] + 1),
        ]
        return Choices(pick, child, candidate, self._span_features(words, spans), _numbered(pair))

    def _span_features(self, words: JoinedWords, spans: np.ndarray) -> np.ndarray:
        role, start, end = spans.T
        last = end - 1

        def word(at: np.ndarray, anchor: np.ndarray) -> np.ndarray:
            """Which known word stands there: 1 for any other, 0 beyond the paragraph."""
            inside = at.clip(0, len(words.forms) - 1)
            numbers = [self._numbers.get(known_form(words.forms[index]), 1) for index in inside.tolist()]
            return np.array(numbers, int) * ((at == inside) & (words.paragraph[inside] == words.paragraph[anchor]))

        def neighbour(offset: int) -> np.ndarray:
            """The role of the span that many places on, and how far off it is: 0 beyond the article."""
            at = np.arange(len(spans)) + offset
            other = at.clip(0, len(spans) - 1)
            left, right = (last, start[other]) if offset > 0 else (last[other], start)
            distance = (right - left > 1).astype(int) + (right - left > 3)
            distance = np.where(words.sentence[left] == words.sentence[right], distance, 3)
            distance += (words.paragraph[right] - words.paragraph[left]).clip(0, 2)
            described = 1 + (role[other] * 2 + words.quoted[start[other]]) * 6 + distance
            return described * ((at == other) & (words.article[left] == words.article[right]))

        return _numbered(
            [
                role * 4 + words.quoted[start] * 2 + words.quoted[last],
                role * 16 + np.searchsorted(_DISTANCES, end - start),
                *(word(start + offset, start) for offset in (-2, -1, 0)),
                *(word(last + offset, last) for offset in (-1, 0, 1)),
                *(neighbour(offset) for offset in (-3, -2, -1, 1, 2, 3)),
            ]
        )


def _continue_speech(words: JoinedWords, spans: np.ndarray, links: Links) -> None:
    """Words in quotation marks that picked a source and no cue go on from that source's last cue before them."""
    role, start, _ = spans.T
    for content in np.flatnonzero((role == CONTENT) & words.quoted[start] & (links.cue < 0) & (links.source >= 0)):
        earlier = np.flatnonzero((role[:content] == CUE) & (links.source[:content] == links.source[content]))
        if len(earlier):
            links.cue[content], links.cue_chance[content] = earlier[-1], links.source_chance[content]


def _passages(words: JoinedWords) -> np.ndarray:
    """Number the paragraphs, taking as one those that a quotation runs through: one ends with its mark still open."""
    return np.cumsum(words.opens_paragraph & ~(words.quoted & np.roll(words.quoted, 1)))


def _narrated_before(words: JoinedWords, spans: np.ndarray) -> np.ndarray:
    """For each span, how many words before it are the reporter's own: in no span, and in no quotation marks."""
    before = np.append(0, np.cumsum(words.lexical & ~words.quoted))
    inside = before[spans[:, 2]] - before[spans[:, 1]]
    return before[spans[:, 2]] - np.cumsum(inside)


def known_form(form: str) -> str:
    return form.strip(" \x01").lower()


def score(weights: dict[str, Any], choices: Any) -> Any:
    """`[P, R]`. It runs on NumPy arrays when tagging and on torch tensors when learning."""

    def embed(name: str, features: Any) -> Any:
        """A linker reads the features that it was trained with, which are the first ones."""
        return sum(weights[name][features[..., column]] for column in range(len(weights[name]) // VALUES))

    child = embed("child", choices.span_features)[choices.child]
    parent = embed("parent", choices.span_features)[choices.candidates]
    hidden = (child[:, None] + parent + embed("pair", choices.pair_features)).clip(min=0)
    return (hidden @ weights["hidden"] + weights["bias"]).clip(min=0) @ weights["output"]


def _numbered(features: list[np.ndarray]) -> np.ndarray:
    """Give each feature its own rows of an embedding table."""
    return np.stack(features, -1) + VALUES * np.arange(len(features))
