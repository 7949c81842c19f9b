"""The user's cache of whole models, each made once from an adapter and its base."""

import importlib
import logging
import multiprocessing
import os
import tempfile
from pathlib import Path

from quotemill.model.adapter import Adapter

log = logging.getLogger(__name__)

_IDLE_SECONDS = 30
"""After which the process that builds a model ends by itself, should its parent have been killed."""


def made_whole(adapter: Adapter, name: str, builder: str) -> Path:
    """The folder `name` in the cache. If it is not there, `build(adapter, folder)` of the module `builder` makes it.

    That runs in a process of its own: one in which torch has run cannot fork workers that use it, for they would hang.
    """
    whole = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "quotemill", name)
    if whole.is_dir():
        return whole

    from joblib.externals.loky import ProcessPoolExecutor

    log.info("Making the whole model of %s from %s; this is done once", adapter.folder.name, adapter.base.model)
    whole.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=whole.parent, prefix=".partial-") as scratch:
        made = Path(scratch, "model")
        if multiprocessing.current_process().daemon:  # Such as a Dask worker, which can have no children at all.
            _build(builder, adapter, made)
        else:
            with ProcessPoolExecutor(1, timeout=_IDLE_SECONDS) as child:
                child.submit(_build, builder, adapter, made).result()
        try:
            made.rename(whole)
        except OSError:
            if not whole.is_dir():  # Otherwise another process finished first.
                raise
    return whole


def _build(builder: str, adapter: Adapter, folder: Path) -> None:
    importlib.import_module(builder).build(adapter, folder)
