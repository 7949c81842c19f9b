"""What the folders of all models share: an id, errors that name the file, and what an engine needs."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from quotemill.model.errors import QuotemillError

if TYPE_CHECKING:
    from torch import nn

CONFIG = "config.json"
WEIGHTS = "weights.safetensors"
GRAPH = "graph.onnx"
TOKENIZER = "tokenizer.json"
KNOWN = "known.json"
CARD = "README.md"

Loaded = TypeVar("Loaded")


class Folder:
    folder: Path
    files: tuple[str, ...]
    """Those that decide its answers, and so its id."""

    @cached_property
    def id(self) -> str:
        whole = hashlib.sha256()
        for name in self.files:
            with (self.folder / name).open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        return whole.hexdigest()[:16]

    def require_files(self, kind: str) -> None:
        if missing := [name for name in self.files if not (self.folder / name).is_file()]:
            raise QuotemillError(f"{self.folder} is not {kind}: it lacks {', '.join(missing)}")

    def read(self, name: str, load: Callable[[Path], Loaded]) -> Loaded:
        try:
            return load(self.folder / name)
        except Exception as error:  # Each library has its own errors for a damaged file, some of them plain.
            raise QuotemillError(f"{self.folder / name} cannot be read: {error}") from error

    def read_json(self, name: str) -> dict[str, Any]:
        return self.read(name, lambda path: dict(json.loads(path.read_bytes())))


class ModelFolder(Folder, ABC):
    """A network that either engine can run."""

    window: int
    """The most subwords that it reads at once."""

    @abstractmethod
    def load_network(self) -> "nn.Module":
        """In float32, ready for inference."""

    def refusal(self, engine: str) -> QuotemillError:
        """Of an engine that fails the known answer."""
        return QuotemillError(
            f"the engine ({engine}) does not give the answer in {self.folder / KNOWN}, so it was not used: "
            "install the versions in constraints.txt, or try --engine torch"
        )


def write_json(path: Path, value: dict[str, Any], *, compact: bool = False) -> None:
    layout: dict[str, Any] = {"separators": (",", ":")} if compact else {"indent": 1}
    path.write_text(json.dumps(value, **layout) + "\n", "ascii")
