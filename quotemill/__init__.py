"""News archives in; who said what out. docs/python.md shows each of these names at work.

The code is in the four folders at the top of the repository. This package links to them, so that an installation puts
only `quotemill` on the import path. Each name is imported when it is first used, since Beam takes a second to load.
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from quotemill.model.engines import EngineOptions
    from quotemill.model.errors import QuotemillError
    from quotemill.pipeline.dataset import Dataset
    from quotemill.pipeline.library import tag
    from quotemill.transforms.archives.options import ReadOptions
    from quotemill.transforms.extracting import ExtractQuotes
    from quotemill.transforms.judging import ExtractStances
    from quotemill.transforms.reading import ReadArticles
    from quotemill.transforms.segmenting import SegmentSentences

__version__ = "0.2.0"

__all__ = [  # Without `open`, which would hide Python's own.
    "Dataset",
    "EngineOptions",
    "ExtractQuotes",
    "ExtractStances",
    "QuotemillError",
    "ReadArticles",
    "ReadOptions",
    "SegmentSentences",
    "tag",
]

_MODULES = {
    "Dataset": "pipeline.dataset",
    "EngineOptions": "model.engines",
    "ExtractQuotes": "transforms.extracting",
    "ExtractStances": "transforms.judging",
    "QuotemillError": "model.errors",
    "ReadArticles": "transforms.reading",
    "ReadOptions": "transforms.archives.options",
    "SegmentSentences": "transforms.segmenting",
    "tag": "pipeline.library",
}


def open(location: str | os.PathLike[str]) -> "Dataset":
    """The dataset in a local folder, or at an s3:// or gs:// URL."""
    from quotemill.pipeline.dataset import Dataset

    return Dataset.open(location)


def __dir__() -> list[str]:
    return [*__all__, "open", "__version__"]


if not TYPE_CHECKING:  # So that a type checker still finds a misspelt name.

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
