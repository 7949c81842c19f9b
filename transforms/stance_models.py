"""Open a stance model, wherever it lies."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from quotemill.model.errors import QuotemillError
from quotemill.model.stance.models import StanceModel, find_stance_model
from quotemill.transforms.stores import open_store


@contextmanager
def opened_stance_model(reference: str) -> Iterator[StanceModel]:
    """A bundled language, a folder, or the s3:// or gs:// URL of a whole model, which is fetched for the block."""
    if "://" not in reference:
        yield find_stance_model(reference)
        return
    above, _, folder = reference.rstrip("/").rpartition("/")
    store = open_store(above)
    names = [name for name in store.entries(folder) if name.count("/") == 1]
    if not names:
        raise QuotemillError(f"{reference} holds no stance model")
    with tempfile.TemporaryDirectory(prefix="quotemill-") as scratch:
        for name in names:
            with store.open(name) as source, Path(scratch, Path(name).name).open("wb") as copy:
                shutil.copyfileobj(source, copy, 1 << 23)
        yield StanceModel(Path(scratch))
