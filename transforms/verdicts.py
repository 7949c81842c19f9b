"""Verdicts on a caller's own texts, which are in no dataset."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from quotemill.model.engines import EngineOptions
from quotemill.model.quotation import Quotation
from quotemill.model.stance.judge import Judge, Verdict
from quotemill.model.stance.models import bundled_adapters
from quotemill.model.stance.passages import voices
from quotemill.model.stance.target import Target
from quotemill.transforms.archives.repair import storable
from quotemill.transforms.stance_models import opened_stance_model
from quotemill.transforms.texts import last_change


def target_of(name: str, also: str | Iterable[str]) -> Target:
    """One string is one other name."""
    names = [name, *([also] if isinstance(also, str) else also)]
    for each in names:
        if not isinstance(each, str):
            raise TypeError(f"a target's name must be a string, not {type(each).__name__}: {each!r:.60}")
    name, *others = dict.fromkeys(map(storable, names))
    return Target(name, tuple(others))


def stance_model_for(language: str, named: str | None, load: Callable[[str], Judge]) -> str | None:
    """One that is named is for its own language. Any other language has its bundled one, or none."""
    if named and load(named).model.language == language:
        return named
    return language if language in bundled_adapters() else None


def judge_for(language: str, named: str | os.PathLike[str] | None, engine: EngineOptions) -> Judge | None:
    """It stays loaded in this process."""

    def load(reference: str) -> Judge:
        return _judge(reference, last_change(reference), engine)

    reference = stance_model_for(language, None if named is None else os.fspath(named), load)
    return load(reference) if reference else None


@lru_cache(4)
def _judge(reference: str, changed_at: float, engine: EngineOptions) -> Judge:
    with opened_stance_model(reference) as model:
        return Judge(model, engine)


def verdicts_on(
    target: Target, tagged: Sequence[tuple[str, Sequence[Quotation]]], find_judge: Callable[[], Judge | None]
) -> list[Verdict | None] | None:
    """One for each of the texts' quotations, in order. None if a judge is needed, and there is none."""
    chosen = [(number, voice) for number, each in enumerate(tagged) for voice in voices(target, None, *each)]
    verdicts = {}
    if chosen:
        if not (judge := find_judge()):
            return None
        places = [(number, place) for number, voice in chosen for place in voice]
        verdicts = dict(zip(places, judge.judge(target, [tuple(voice.values()) for _, voice in chosen]), strict=True))
    return [verdicts.get((number, place)) for number, (_, each) in enumerate(tagged) for place in range(len(each))]


def stance_columns(verdict: Verdict | None) -> dict[str, Any]:
    """Nulls for a quotation that is not about the target."""
    return {"stance": verdict and verdict.stance, "stance_confidence": verdict and verdict.confidence}
