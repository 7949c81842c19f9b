"""Run a checkpoint's 8-bit graph on OpenVINO. Neither torch nor transformers is imported."""

import sys
import threading
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from model.checkpoint import GRAPH, Checkpoint
from model.text.windows import Window, pad

# Importing OpenVINO imports its converter if it can, and the converter reports to Intel as it loads.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino  # noqa: E402

_LENGTH_STEP = 16
_BATCH_SUBWORDS = 512
_LOCK = threading.Lock()
"""OpenVINO's Python bindings can deadlock when two threads first enter them together, so they take turns."""


class OpenVinoEngine:
    """A window's length alone decides the shape that it runs in, so its table never depends on its neighbours."""

    name = "openvino cpu int8"
    on_gpu = False

    def __init__(self, checkpoint: Checkpoint, threads: int, *, profile: bool = False) -> None:
        settings = {
            "INFERENCE_NUM_THREADS": threads,
            "NUM_STREAMS": threads,
            "ENABLE_CPU_PINNING": False,
            "PERF_COUNT": profile,
        }
        self._window = checkpoint.config.window
        with _LOCK:
            model = checkpoint.read(GRAPH, lambda path: openvino.Core().compile_model(path, "CPU", settings))
            self.requests = [model.create_infer_request() for _ in range(threads)]

    def tables(self, windows: Sequence[Window]) -> list[np.ndarray]:
        by_length = defaultdict(list)
        for index, window in enumerate(windows):
            by_length[min(self._window, -(-len(window.codes) // _LENGTH_STEP) * _LENGTH_STEP)].append(index)
        batches = []
        for length, indexes in by_length.items():
            rows = max(1, round(_BATCH_SUBWORDS / length))
            batches += [(indexes[at : at + rows], (rows, length)) for at in range(0, len(indexes), rows)]

        tables: dict[int, np.ndarray] = {}
        with _LOCK:
            for at in range(0, len(batches), len(self.requests)):
                running = list(zip(self.requests, batches[at : at + len(self.requests)], strict=False))
                for request, (indexes, shape) in running:
                    request.start_async(list(pad([windows[index] for index in indexes], shape)))
                for request, (indexes, _) in running:
                    request.wait()
                    for index, table in zip(indexes, request.get_output_tensor().data, strict=False):
                        tables[index] = table[windows[index].owned].copy()
        return [tables[index] for index in range(len(windows))]
