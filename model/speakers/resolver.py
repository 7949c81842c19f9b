"""Give each quotation its speaker.

First each name picks the fuller name that it stands for, which groups the names into *parties*. Then each source picks
a party, an earlier source, or a kind of unnamed speaker. Picking an earlier source means taking over its chances.
"""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy

from quotemill.model.quotation import Speaker
from quotemill.model.speakers.mentions import Mentions, find_mentions, written
from quotemill.model.speakers.picks import Weights, averaging, pair_scores, span_vectors
from quotemill.model.speakers.relatives import somebody_elses
from quotemill.model.speakers.sources import UNNAMED, Choices, Scene, Sources
from quotemill.model.speakers.spellings import Spellings, find_spellings, parties_of
from quotemill.model.speakers.tags import PERSON, Tags, softmax
from quotemill.model.text.words import Words

LEAST_CONFIDENCE = 0.5
"""A name that is more likely wrong than right is not given."""
EVIDENCE = 9
"""Numbers that a confidence rests on."""
_SURE = 0.6
_IMPOSSIBLE = -1e4
_DESCRIPTION = re.compile(r"(?i:(?:an?|the|one|another) )(.{3,120}?)(?:,| who |$)")


class Cast(NamedTuple):
    """An article's named parties."""

    mentions: Mentions
    spellings: Spellings
    party_of: np.ndarray
    """`[M]`"""
    fullest: np.ndarray
    """`[parties]`: each one's spelling."""
    chance: np.ndarray
    """`[M]`: that the mention is that party's."""
    is_person: np.ndarray
    """`[parties]`"""

    def speaker(self, words: Words, party: int) -> Speaker:
        mentions = self.mentions
        places = np.flatnonzero(self.spellings.of_mention == self.fullest[party]).tolist()
        places.sort(key=lambda at: -mentions.sureness[at])
        name = min((written(words, mentions.start[at], mentions.end[at]) for at in places), key=str.isupper)
        if not self.is_person[party]:
            return Speaker(name, "organisation")
        roles = (written(words, start, end) for start, end in mentions.role[self.party_of == party].tolist() if end)
        return Speaker(name.title() if name.isupper() and len(name) > 3 else name, "person", next(roles, None))


class Resolution(NamedTuple):
    cast: Cast
    chances: np.ndarray
    """`[sources, parties + len(UNNAMED)]`"""
    evidence: np.ndarray
    """`[sources, evidence]`: what the confidence in each source's likeliest party rests on."""
    is_real: np.ndarray
    """`[sources]`: the chance that somebody is really quoted."""

    def likeliest(self, words: Words) -> list[Speaker]:
        """Each source's likeliest named party, however unlikely."""
        if not len(self.cast.fullest):
            return [Speaker()] * len(self.chances)
        parties = self.chances[:, : -len(UNNAMED)].argmax(1).tolist()
        speakers = {party: self.cast.speaker(words, party) for party in set(parties)}
        return [speakers[party] for party in parties]


def spelling_scores(weights: Weights, vectors: Any, spellings: Spellings, array: Any) -> Any:
    """`[M, C]`. Standing for no fuller name scores zero. `array` turns a NumPy array into the kind in use."""
    means = array(averaging(spellings.of_mention, len(spellings.words))) @ vectors
    scores = pair_scores(weights, "spelling", vectors, spellings.features, (means, spellings.candidates))
    return scores + array(np.float32(_IMPOSSIBLE) * (spellings.candidates < 0))


def cast_of(words: Words, mentions: Mentions, spellings: Spellings, scores: np.ndarray) -> Cast:
    chances = softmax(np.pad(scores, ((0, 0), (0, 1))))
    candidates = np.pad(spellings.candidates, ((0, 0), (0, 1)), constant_values=-1)
    spelled = parties_of(spellings, candidates[np.arange(len(chances)), chances.argmax(1)])
    apart = somebody_elses(words, mentions, spellings.of_mention, spelled)
    spelled[apart], chances[apart] = spellings.of_mention[apart], np.eye(chances.shape[1])[-1]
    # Two candidates may be one party's, as "Ann Lee" and "Ann B. Lee" are.
    of_spelling = spelled[spellings.firsts]
    leads_to = np.where(candidates < 0, spellings.of_mention[:, None], of_spelling[candidates])
    fullest, party_of = np.unique(spelled, return_inverse=True)
    is_person = averaging(party_of, len(fullest)) @ mentions.kinds[:, PERSON] > 0.5
    return Cast(mentions, spellings, party_of, fullest, (chances * (leads_to == spelled[:, None])).sum(1), is_person)


def source_scores(weights: Weights, sources: Any, mentions: Any, cast: Cast, choices: Choices, array: Any) -> list[Any]:
    """For each source: its parties' scores, its earlier sources', each unnamed kind's, and that of being real."""
    means = array(averaging(cast.party_of, len(cast.fullest))) @ mentions
    parts = (mentions, choices.mentions), (mentions, choices.introductions), (means, choices.parties)
    earlier = pair_scores(weights, "earlier", sources, choices.earlier_features, (sources, choices.earlier))
    own = (sources @ weights["own.hidden"] + weights["own.bias"]).clip(min=0) @ weights["own.output"]
    return [
        pair_scores(weights, "party", sources, choices.party_features, *parts),
        earlier + array(np.float32(_IMPOSSIBLE) * (choices.earlier < 0)),
        own[:, :-1],
        own[:, -1],
    ]


def outcomes(choices: Choices, parties: int) -> np.ndarray:
    """`[S, picks]`: each pick's column in a table of all sources, then all parties, then the unnamed kinds."""
    sources = len(choices.earlier)
    unnamed = np.broadcast_to(sources + parties + np.arange(len(UNNAMED)), (sources, len(UNNAMED)))
    return np.concatenate([sources + choices.parties, choices.earlier % sources, unnamed], 1)


class Resolver:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.weights = {name: weight.astype(np.float32) for name, weight in weights.items()}

    @classmethod
    def load(cls, path: Path) -> "Resolver":
        return cls(safetensors.numpy.load_file(path))

    def save(self, path: Path) -> None:
        path.write_bytes(safetensors.numpy.save({name: each.astype(np.float16) for name, each in self.weights.items()}))

    def resolve(self, words: Words, tags: Tags, sources: Sources) -> Resolution:
        mentions = find_mentions(words, tags)
        scene, spellings = Scene(words, mentions, sources, tags.she), find_spellings(words, mentions)
        named = span_vectors(self.weights, "mention", tags.states, scene.mention_spans())
        cast = cast_of(words, mentions, spellings, spelling_scores(self.weights, named, spellings, np.asarray))
        cast = cast._replace(fullest=_attested(words, cast))
        choices, count = scene.choices(cast.party_of), len(sources.start)
        vectors = span_vectors(self.weights, "source", tags.states, scene.source_spans())
        *scores, real = source_scores(self.weights, vectors, named, cast, choices, np.asarray)

        table = np.zeros((count, count + len(cast.fullest) + len(UNNAMED)))
        np.add.at(table, (np.arange(count)[:, None], outcomes(choices, len(cast.fullest))), softmax(np.hstack(scores)))
        chances = np.linalg.solve(np.eye(count) - table[:, :count], table[:, count:])
        return Resolution(
            cast, chances, _evidence(words, cast, choices, chances), 1 / (1 + np.exp(-real.clip(-30, 30)))
        )

    def speakers(self, words: Words, sources: Sources, resolution: Resolution) -> list[Speaker]:
        is_person, chances = resolution.cast.is_person, resolution.chances
        types = chances[:, -len(UNNAMED) :].copy()
        types[:, :2] += chances[:, : -len(UNNAMED)] @ np.column_stack([is_person, ~is_person])
        *weights, bias = self.weights["confidence"]
        confidences = (1 / (1 + np.exp(-resolution.evidence @ weights - bias))).round(3).tolist()
        speakers = []
        for at, speaker in enumerate(resolution.likeliest(words)):
            if speaker.name and confidences[at] >= LEAST_CONFIDENCE:
                speakers.append(speaker._replace(confidence=confidences[at]))
                continue
            kind, described = (
                UNNAMED[types[at].argmax()],
                _DESCRIPTION.match(written(words, sources.start[at], sources.end[at])),
            )
            speakers.append(
                Speaker(None, kind, described[1] if described and kind in ("person", "anonymous") else None)
            )
        return speakers


def _attested(words: Words, cast: Cast) -> np.ndarray:
    """Each party's fullest spelling that is sure and stands outside quotation marks, where it has one.

    Otherwise one epithet or stray word would rename a party throughout. A person's lone name never wins so.
    """
    spelling, none = cast.spellings.of_mention, len(cast.spellings.words)
    is_lone = (cast.mentions.end - cast.mentions.start == 1) & cast.is_person[cast.party_of]
    is_attested = (cast.mentions.sureness > _SURE) & ~words.quoted[cast.mentions.start] & ~is_lone
    best = np.full(len(cast.fullest), none)
    np.minimum.at(best, cast.party_of[is_attested], spelling[is_attested])
    return np.where(best < none, best, cast.fullest)


def _evidence(words: Words, cast: Cast, choices: Choices, chances: np.ndarray) -> np.ndarray:
    count, rows = len(cast.fullest), np.arange(len(chances))
    if not count:
        return np.zeros((len(rows), EVIDENCE))
    party = chances[:, :count].argmax(1)
    nearest = choices.mentions[rows, (choices.parties == party[:, None]).argmax(1)]
    sureness = np.zeros(len(cast.spellings.words))
    np.maximum.at(sureness, cast.spellings.of_mention, cast.mentions.sureness)
    picked, joined, spelled = (
        each.clip(1e-3, 1 - 1e-3)
        for each in (chances[rows, party], cast.chance[nearest], sureness[cast.fullest[party]])
    )
    logs = [np.log(each) for each in (picked, 1 - picked, joined, 1 - joined, spelled, 1 - spelled)]
    first = cast.spellings.firsts[cast.fullest[party]]
    start, end = cast.mentions.start[first], cast.mentions.end[first]
    is_lower_case = [written(words, *span).islower() for span in zip(start.tolist(), end.tolist(), strict=True)]
    return np.column_stack([*logs, is_lower_case, end - start == 1, cast.is_person[party]])
