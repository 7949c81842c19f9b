"""An engine runs the network: 8-bit OpenVINO on a CPU, half-precision torch on a GPU."""

import ctypes
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np

    from quotemill.model.folder import ModelFolder
    from quotemill.model.text.windows import Window

# Importing OpenVINO imports its converter if it can, and the converter reports to Intel as it loads.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

ENGINES = ("auto", "openvino", "torch")
ANY_GPU = "cuda:any"
"""A device: one of the machine's GPUs, drawn for each process."""
GPU_BATCH_SUBWORDS = 16_384
"""Few, because a worker on each core shares the card's memory."""


class Engine(Protocol):
    name: str
    """Engine, device and precision, for the run record."""
    on_gpu: bool

    def tables(self, windows: Sequence["Window"]) -> list["np.ndarray"]:
        """For each window, the network's output `[words, ...]` for the words that it owns. Threads may call at once."""


@dataclass(frozen=True, kw_only=True)
class EngineOptions:
    device: str = "auto"
    engine: str = "auto"
    threads: int = 1

    @property
    def may_use_gpu(self) -> bool:
        if self.device == "auto":
            return self.engine != "openvino" and has_nvidia_driver()
        return self.device != "cpu"


def has_nvidia_driver() -> bool:
    """Asked first, because importing torch to ask it takes longer than a small job."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def open_engine(model: "ModelFolder", options: EngineOptions) -> Engine:
    if options.engine == "torch" or options.may_use_gpu:
        from quotemill.model.network.devices import choose_device

        device = choose_device(options.device)
        if options.engine == "torch" or device.type != "cpu":
            from quotemill.model.engines.torch_engine import TorchEngine

            return TorchEngine.load(model, device, options.threads)

    from quotemill.model.engines.openvino_engine import OpenVinoEngine

    return OpenVinoEngine(model, options.threads)
