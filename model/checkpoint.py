"""A checkpoint folder: its files, its identity, and how to find one. docs/training.md describes the format."""

import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from quotemill.model.adapter import SETTINGS, Adapter
from quotemill.model.cache import made_whole
from quotemill.model.config import ModelConfig, NamesConfig, settings_from
from quotemill.model.errors import QuotemillError
from quotemill.model.folder import CARD, CONFIG, GRAPH, KNOWN, TOKENIZER, WEIGHTS, Folder, ModelFolder

if TYPE_CHECKING:
    from quotemill.model.network.cofenet import CofeNet

FORMAT = 2
BUNDLED = Path(__file__).parent / "checkpoints"
DEFAULT = "en"

SENTENCES = "sentences.json"
LINKER = "linker.safetensors"
CONFIDENCE = "confidence.json"
NAMES = "names.safetensors"
RESOLVER = "resolver.safetensors"

_EVERY_FILE = (CONFIG, WEIGHTS, GRAPH, TOKENIZER, SENTENCES, LINKER, CONFIDENCE, KNOWN, NAMES, RESOLVER)


def files_of(config: dict[str, Any]) -> tuple[str, ...]:
    """What decides the rows, and so the id, given what `CONFIG` says. The model card is not among them."""
    absent = [KNOWN] * (config.get("format") == 1) + [NAMES, RESOLVER] * (not config.get("names"))
    return tuple(name for name in _EVERY_FILE if name not in absent)


def read_settings(folder: Folder) -> ModelConfig:
    return settings_from(ModelConfig, folder.read_json(CONFIG)["model"], str(folder.folder / CONFIG))


class Checkpoint(ModelFolder):
    """One that was fetched lies in a temporary folder, which goes with it or at the end of a `with` block."""

    def __init__(self, folder: Path, scratch: tempfile.TemporaryDirectory[str] | None = None) -> None:
        self.folder, self._scratch = folder, scratch
        written: dict[str, Any] = self.read_json(CONFIG) if (folder / CONFIG).is_file() else {"format": 1}
        if written.get("format") not in range(1, FORMAT + 1):
            raise QuotemillError(
                f"{folder} has checkpoint format {written.get('format')}, and this version reads up to {FORMAT}"
            )
        self.files = files_of(written)
        self.require_files("a checkpoint")
        self.names = settings_from(NamesConfig, written["names"], str(folder / CONFIG)) if NAMES in self.files else None
        self.config = read_settings(self)
        self.window = self.config.window
        self.encoder: dict[str, Any] = written["encoder"]

    def __enter__(self) -> "Checkpoint":
        return self

    def __exit__(self, *_: object) -> None:
        if self._scratch:
            self._scratch.cleanup()

    def copy_into(self, folder: Path) -> None:
        """With the adapter that its network was made from, if it has one."""
        folder.mkdir(exist_ok=True)
        for name in (*self.files, *(name for name in Adapter.files if (self.folder / name).exists())):
            shutil.copyfile(self.folder / name, folder / name)

    def load_network(self) -> "CofeNet":
        from quotemill.model.network.storage import load_network

        return load_network(self)


class CheckpointAdapter(Adapter):
    """A checkpoint that has an adapter in place of its weights and its tokenizer."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.files += tuple(name for name in files_of(self.read_json(CONFIG)) if name not in (WEIGHTS, TOKENIZER))
        self.require_files("a checkpoint")


def bundled_checkpoints() -> dict[str, Path]:
    """The default of each language, which needs no download and is named for it."""
    return {path.parent.name: path.parent for path in sorted(BUNDLED.glob(f"*/{WEIGHTS}"))}


def find_checkpoint(reference: str | Path = DEFAULT) -> Checkpoint:
    """A bundled name, a folder, an object store's URL or a Hugging Face id."""
    if str(reference).startswith(("s3://", "gs://")):
        return _fetch(str(reference).rstrip("/"))
    bundled = {path.parent.name: path.parent for path in sorted(BUNDLED.glob(f"*/{CONFIG}"))}
    folder = bundled.get(str(reference), Path(reference))
    if folder.is_dir():
        return _whole(folder)
    problem = f"{reference} is not a folder or a bundled checkpoint ({', '.join(bundled)})"
    # A mistyped folder under one that exists must not be fetched from whoever owns that name on the hub.
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", str(reference)) or folder.parent.exists():
        raise QuotemillError(problem)

    import huggingface_hub

    try:
        fetched = huggingface_hub.snapshot_download(str(reference), allow_patterns=[*_EVERY_FILE, *Adapter.files, CARD])
    except (OSError, ValueError) as error:
        raise QuotemillError(f"{problem}, and Hugging Face did not give it: {error}") from error
    return _whole(Path(fetched))


def _whole(folder: Path) -> Checkpoint:
    """An adapter is made whole once, in the user's cache."""
    if (folder / WEIGHTS).exists() or not (folder / SETTINGS).exists():
        return Checkpoint(folder)
    adapter = CheckpointAdapter(folder)
    return Checkpoint(made_whole(adapter, f"checkpoints/{adapter.id}", "quotemill.model.network.adapted"))


def _fetch(url: str) -> Checkpoint:
    import smart_open

    scratch = tempfile.TemporaryDirectory(prefix="quotemill-")

    def fetch(name: str) -> Path:
        with smart_open.open(f"{url}/{name}", "rb") as source, Path(scratch.name, name).open("wb") as copy:
            shutil.copyfileobj(source, copy, 1 << 23)
        return Path(copy.name)

    name = CONFIG
    try:
        for name in (*files_of(json.loads(fetch(CONFIG).read_bytes()))[1:], CARD):
            fetch(name)
    except Exception as error:  # Each store's client has errors of its own.
        if name != CARD:
            scratch.cleanup()
            raise QuotemillError(f"{url}/{name} cannot be fetched: {error}") from error
    return Checkpoint(Path(scratch.name), scratch)
