"""Run a model's 8-bit graph on OpenVINO. Neither torch nor transformers is imported."""

import os
import threading
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import openvino

from quotemill.model.engines import avx2
from quotemill.model.folder import GRAPH, ModelFolder
from quotemill.model.text.windows import Window, pad

_LENGTH_STEP = 16
_FIXED_SHAPES = 4
_BATCH_SUBWORDS = 512
_LOCK = threading.Lock()
"""OpenVINO's Python bindings can deadlock when two threads first enter them together, so they take turns."""

Shape = tuple[int, int]


class OpenVinoEngine:
    """A window's length alone decides the shape that it runs in, so its table never depends on its neighbours."""

    on_gpu = False

    def __init__(
        self, model: ModelFolder, threads: int, *, profile: bool = False, convolutions: bool | None = None
    ) -> None:
        """`convolutions` overrides whether the graph is fitted to AVX2, which the processor decides."""
        self._settings: dict[str, int | str] = {
            "INFERENCE_NUM_THREADS": threads,
            "NUM_STREAMS": threads,
            "ENABLE_CPU_PINNING": False,
            "PERF_COUNT": profile,
        }
        if convolutions or {"ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA"} & os.environ.keys():
            # OpenVINO chooses bfloat16 by the processor, and crashes if oneDNN is not allowed its instructions.
            self._settings["INFERENCE_PRECISION_HINT"] = "f32"
        self._window, self._threads = model.window, threads
        self._requests: dict[Shape | None, list[openvino.InferRequest]] = {}
        """One for each thread, by the shape that they were compiled for. None stands for any."""
        with _LOCK:
            self._core = openvino.Core()
            self._fixed_shapes = avx2.is_the_limit(self._core, self._settings) if convolutions is None else convolutions
            model.read(GRAPH, self._load)
        self.name = "openvino avx2 int8" if self._fixed_shapes else "openvino cpu int8"

    def _load(self, graph: Path) -> None:
        self._model = self._core.read_model(graph)
        if self._fixed_shapes:
            avx2.convolve(self._model)
        self._requests_for(self._shape_for(1))  # A graph that can't be compiled fails here, and no article is blamed.

    def _shape_for(self, subwords: int) -> Shape:
        # Fixed shapes are compiled one by one, so there are few of them.
        step = -(-self._window // _FIXED_SHAPES) if self._fixed_shapes else _LENGTH_STEP
        length = min(self._window, -(-subwords // step) * step)
        return max(1, round(_BATCH_SUBWORDS / length)), length

    def tables(self, windows: Sequence[Window]) -> list[np.ndarray]:
        by_shape = defaultdict(list)
        for index, window in enumerate(windows):
            by_shape[self._shape_for(len(window.codes))].append(index)
        batches = []
        for shape, indexes in by_shape.items():
            batches += [(indexes[at : at + shape[0]], shape) for at in range(0, len(indexes), shape[0])]

        tables: dict[int, np.ndarray] = {}
        with _LOCK:
            for at in range(0, len(batches), self._threads):
                running = []
                for thread, (indexes, shape) in enumerate(batches[at : at + self._threads]):
                    request = self._requests_for(shape)[thread]
                    request.start_async(list(pad([windows[index] for index in indexes], shape)))
                    running.append((request, indexes))
                for request, indexes in running:
                    request.wait()
                    for index, table in zip(indexes, request.get_output_tensor().data, strict=False):
                        tables[index] = table[windows[index].owned].copy()
        return [tables[index] for index in range(len(windows))]

    def operations(self) -> list[openvino.ProfilingInfo]:
        """Each operation's time on full windows, if `profile` was asked for."""
        return list(self._requests_for(self._shape_for(self._window))[0].profiling_info)

    def _requests_for(self, shape: Shape) -> list[openvino.InferRequest]:
        key = shape if self._fixed_shapes else None
        if key not in self._requests:
            if key:
                self._model.reshape(dict.fromkeys(range(len(self._model.inputs)), key))
            compiled = self._core.compile_model(self._model, "CPU", self._settings)
            self._requests[key] = [compiled.create_infer_request() for _ in range(self._threads)]
        return self._requests[key]
