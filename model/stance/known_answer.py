"""A stance model carries prompts and its chances for them in float32. An engine that gives others is not used."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from quotemill.model.engines import Engine
from quotemill.model.stance.passages import Passage
from quotemill.model.stance.prompts import Prompter, chances, window_of
from quotemill.model.stance.target import Target
from quotemill.model.text.windows import Window

_SAMPLES = {
    "en": ("the ferry", ["The ferry is a triumph.", "The ferry must be stopped.", "The ferry sails in May.", "Rain."]),
    "zh": ("新渡轮", ["我们全力支持新渡轮。", "我们坚决反对新渡轮。", "新渡轮五月开航。", "明天可能下雨。"]),
}
"""Fictional: a target, and a quotation of each stance. A model of another language gets the first."""

_MOST_GAP = 0.15
"""The mean share of a prompt's chances that may be misplaced."""


def windows(prompter: Prompter, language: str) -> list[Window]:
    name, contents = _SAMPLES.get(language, _SAMPLES["en"])
    return [prompter.window(Target(name), Passage(title="", before="", cue="", content=each)) for each in contents]


def of(prompts: Sequence[Window], engine: Engine) -> dict[str, Any]:
    return {"prompts": [each.codes.tolist() for each in prompts], "answer": chances(prompts, engine).round(3).tolist()}


def agrees(known: dict[str, Any], engine: Engine) -> bool:
    answer = chances([window_of(codes) for codes in known["prompts"]], engine)
    return bool(np.abs(answer - np.array(known["answer"])).sum(1).mean() / 2 <= _MOST_GAP)
