"""Run a checkpoint's 8-bit graph on OpenVINO. Neither torch nor transformers is imported."""

import sys
import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from model.checkpoint import GRAPH, Checkpoint
from model.text.windows import Window, pad

# Importing OpenVINO imports its converter if it can, and the converter reports to Intel as it loads.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino  # noqa: E402

_LENGTH_STEP = 16
_BATCH_SUBWORDS = 512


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
        self._model = checkpoint.read(GRAPH, lambda path: openvino.Core().compile_model(path, "CPU", settings))
        self._local = threading.local()
        self._map = ThreadPoolExecutor(threads).map if threads > 1 else map

    @property
    def request(self) -> openvino.InferRequest:
        """The calling thread's own."""
        if not hasattr(self._local, "request"):
            self._local.request = self._model.create_infer_request()
        return self._local.request

    def tables(self, windows: Sequence[Window]) -> list[np.ndarray]:
        by_length = defaultdict(list)
        for index, window in enumerate(windows):
            by_length[min(self._window, -(-len(window.codes) // _LENGTH_STEP) * _LENGTH_STEP)].append(index)
        batches = []
        for length, indexes in by_length.items():
            rows = max(1, round(_BATCH_SUBWORDS / length))
            batches += [(indexes[at : at + rows], (rows, length)) for at in range(0, len(indexes), rows)]

        def run(batch: tuple[list[int], tuple[int, int]]) -> list[tuple[int, np.ndarray]]:
            indexes, shape = batch
            result = self.request.infer(list(pad([windows[index] for index in indexes], shape)))[0]
            return [(index, table[windows[index].owned]) for index, table in zip(indexes, result, strict=False)]

        tables = dict(pair for pairs in self._map(run, batches) for pair in pairs)
        return [tables[index] for index in range(len(windows))]
