"""An adapter's folder: a small difference from a public model. docs/training.md describes the format."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path

from quotemill.model.errors import QuotemillError
from quotemill.model.folder import TOKENIZER, Folder, write_json

FORMAT = 1
SETTINGS = "adapter.json"
DIFFERENCE = "adapter.safetensors"
BASE_CONFIG, BASE_WEIGHTS, _ = BASE_FILES = ("config.json", "model.safetensors", TOKENIZER)


@dataclass(frozen=True, kw_only=True)
class Base:
    """The public model, pinned."""

    model: str
    """A Hugging Face id, or a folder."""
    revision: str | None
    sha256: dict[str, str]

    @classmethod
    def pin(cls, model: str) -> "Base":
        """As it is now."""
        folder = _folder_of(model, None)
        if Path(model).is_dir():
            return cls(model=str(folder.resolve()), revision=None, sha256=_hashes(folder))
        return cls(model=model, revision=folder.name, sha256=_hashes(folder))

    def fetch(self) -> Path:
        folder = _folder_of(self.model, self.revision)
        for name, found in _hashes(folder).items():
            if found != self.sha256.get(name):
                raise QuotemillError(f"{folder / name} is not the file that the adapter was trained on: delete it")
        return folder


def _folder_of(model: str, revision: str | None) -> Path:
    if revision is None and Path(model).is_dir():
        return Path(model)

    import huggingface_hub

    try:
        paths = [huggingface_hub.hf_hub_download(model, name, revision=revision) for name in BASE_FILES]
    except (OSError, ValueError) as error:
        raise QuotemillError(f"the model {model} is needed, and Hugging Face did not give it: {error}") from error
    return Path(paths[0]).parent


def _hashes(folder: Path) -> dict[str, str]:
    hashes = {}
    for name in BASE_FILES:
        if not (folder / name).is_file():
            raise QuotemillError(f"{folder} cannot be the base of an adapter: it lacks {name}")
        with (folder / name).open("rb") as file:
            hashes[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return hashes


class Adapter(Folder):
    files: tuple[str, ...] = (SETTINGS, DIFFERENCE)

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = self.read_json(SETTINGS)
        if (written := self.settings.get("format")) != FORMAT:
            raise QuotemillError(f"{folder} has adapter format {written}; this version reads {FORMAT}")
        self.base = self.read(SETTINGS, lambda _: Base(**self.settings["base"]))
        self.require_files("an adapter")


def write_settings(folder: Path, base: Base, **more: str | float) -> None:
    write_json(folder / SETTINGS, {"format": FORMAT, **more, "base": asdict(base)})
