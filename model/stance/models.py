"""A whole stance model's folder, and how to find or make one."""

from pathlib import Path
from typing import TYPE_CHECKING

from quotemill.model.adapter import SETTINGS, Adapter
from quotemill.model.cache import made_whole
from quotemill.model.errors import QuotemillError
from quotemill.model.folder import CONFIG, GRAPH, KNOWN, TOKENIZER, WEIGHTS, ModelFolder

if TYPE_CHECKING:
    from quotemill.model.network.deberta import Deberta

FORMAT = 1
STANCE_VERSION = 2
"""Goes up whenever a change to the code gives other verdicts from the same model."""
BUNDLED = Path(__file__).parent / "adapters"


class StanceAdapter(Adapter):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        if "least" not in self.settings:
            raise QuotemillError(f"{folder} is not a stance adapter: {SETTINGS} has no least")
        self.language, self.least = self.read(
            SETTINGS, lambda _: (str(self.settings["language"]), float(self.settings["least"]))
        )


class StanceModel(ModelFolder):
    """An adapter and its base as one 8-bit network, which needs no download."""

    files = (CONFIG, WEIGHTS, GRAPH, TOKENIZER, KNOWN)

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.require_files("a stance model")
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


def find_adapter(reference: str | Path) -> StanceAdapter | None:
    """A bundled name or an adapter's folder; else None."""
    folder = bundled_adapters().get(str(reference), Path(reference))
    return StanceAdapter(folder) if (folder / SETTINGS).is_file() else None


def find_stance_model(reference: str | Path) -> StanceModel:
    """A bundled name, an adapter's folder or a whole model's. An adapter is made whole once, in the user's cache."""
    adapter = find_adapter(reference)
    if adapter is None:
        if not Path(reference).is_dir():
            raise QuotemillError(f"{reference} is not a folder or a bundled adapter ({', '.join(bundled_adapters())})")
        return StanceModel(Path(reference))
    name = f"stance/{adapter.id}-{FORMAT}-{STANCE_VERSION}"
    return StanceModel(made_whole(adapter, name, "quotemill.model.stance.building"))
