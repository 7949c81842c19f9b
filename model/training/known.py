"""Write the known text and answer that every engine is held to."""

from pathlib import Path

import torch

from quotemill.model import checkpoint as files
from quotemill.model import known_answer
from quotemill.model.engines import EngineOptions, open_engine
from quotemill.model.folder import write_json
from quotemill.model.tagger import Tagger


def write_known_answer(folder: Path) -> None:
    """The answer is that of the saved weights in float32."""
    write_json(folder / files.KNOWN, {})
    exact = EngineOptions(device="cpu", engine="torch", threads=torch.get_num_threads())
    checkpoint = files.Checkpoint(folder)
    tagger = Tagger(checkpoint, open_engine(checkpoint, exact))
    text = known_answer.TEXTS.get(tagger.checkpoint.config.language, known_answer.TEXTS["en"])
    answer = tagger.answer(text).astype(float).round(3).tolist()
    write_json(folder / files.KNOWN, {"text": text, "answer": answer}, compact=True)
