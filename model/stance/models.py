"""A whole stance model's folder, and how to find or make one."""

import logging
import multiprocessing
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from quotemill.model.errors import QuotemillError
from quotemill.model.folder import CONFIG, GRAPH, KNOWN, TOKENIZER, WEIGHTS, ModelFolder
from quotemill.model.stance.adapter import SETTINGS, Adapter

if TYPE_CHECKING:
    from quotemill.model.network.deberta import Deberta

log = logging.getLogger(__name__)

FORMAT = 1
STANCE_VERSION = 1
"""Goes up whenever a change to the code gives other verdicts from the same model."""
BUNDLED = Path(__file__).parent / "adapters"
_IDLE_SECONDS = 30
"""After which the process that builds a model ends by itself, should its parent have been killed."""


class StanceModel(ModelFolder):
    """An adapter and its base as one 8-bit network, which needs no download."""

    files = (CONFIG, WEIGHTS, GRAPH, TOKENIZER, KNOWN)

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if missing := [name for name in self.files if not (folder / name).is_file()]:
            raise QuotemillError(f"{folder} is not a stance model: it lacks {', '.join(missing)}")
        config = self.read_json(CONFIG)
        if "stance_format" not in config:
            raise QuotemillError(f"{folder} is not a stance model: {CONFIG} has no stance_format")
        if config["stance_format"] != FORMAT:
            raise QuotemillError(f"{folder} has stance format {config['stance_format']}; this version reads {FORMAT}")
        self.language, self.least, self.window = self.read(
            CONFIG, lambda _: (str(config["language"]), float(config["least"]), int(config["network"]["window"]))
        )

    def load_network(self) -> "Deberta":
        from quotemill.model.stance.building import load_whole

        return load_whole(self)


def bundled_adapters() -> dict[str, Path]:
    """Each is named for its language."""
    return {path.parent.name: path.parent for path in sorted(BUNDLED.glob(f"*/{SETTINGS}"))}


def find_adapter(reference: str | Path) -> Adapter | None:
    """A bundled name or an adapter's folder; else None."""
    folder = bundled_adapters().get(str(reference), Path(reference))
    return Adapter(folder) if (folder / SETTINGS).is_file() else None


def find_stance_model(reference: str | Path) -> StanceModel:
    """A bundled name, an adapter's folder or a whole model's. An adapter is made whole once, in the user's cache."""
    adapter = find_adapter(reference)
    if adapter is None:
        if not Path(reference).is_dir():
            raise QuotemillError(f"{reference} is not a folder or a bundled adapter ({', '.join(bundled_adapters())})")
        return StanceModel(Path(reference))
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "quotemill", "stance")
    whole = cache / f"{adapter.id}-{FORMAT}-{STANCE_VERSION}"
    if not whole.is_dir():
        _build(adapter, whole)
    return StanceModel(whole)


def _build(adapter: Adapter, whole: Path) -> None:
    """In a process of its own: one in which torch has run cannot fork workers that use it, for they would hang."""
    from joblib.externals.loky import ProcessPoolExecutor

    log.info("Making the stance model for %r from %s; this is done once", adapter.language, adapter.base.model)
    whole.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=whole.parent, prefix=".partial-") as scratch:
        made = Path(scratch, "model")
        if multiprocessing.current_process().daemon:  # Such as a Dask worker, which can have no children at all.
            _build_here(adapter, made)
        else:
            with ProcessPoolExecutor(1, timeout=_IDLE_SECONDS) as child:
                child.submit(_build_here, adapter, made).result()
        try:
            made.rename(whole)
        except OSError:
            if not whole.is_dir():  # Otherwise another process finished first.
                raise


def _build_here(adapter: Adapter, folder: Path) -> None:
    from quotemill.model.stance.building import build

    build(adapter, folder)
