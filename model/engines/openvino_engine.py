"""Run a model's 8-bit graph on OpenVINO. Neither torch nor transformers is imported."""

import os
import threading
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import openvino

from quotemill.model.engines import avx2
from quotemill.model.engines.lengths import FixedLengths
from quotemill.model.folder import GRAPH, WEIGHTS, ModelFolder
from quotemill.model.text.windows import Window, pad

_BATCH_SUBWORDS = 384
_BYTES_FOR_LENGTHS = 150_000_000
"""Each compiled length holds its own copy of most weights. A large model gets two, whatever they take."""
_LOCK = threading.Lock()
"""OpenVINO's Python bindings can deadlock when two threads first enter them together, so they take turns."""

Shape = tuple[int, int]


class OpenVinoEngine:
    """The graph is compiled for fixed shapes, since only then are its small steps fused. A window's table never
    depends on its neighbours."""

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
        self._requests: dict[Shape, list[openvino.InferRequest]] = {}
        """One for each thread, by the shape that they were compiled for."""
        lengths = max(2, _BYTES_FOR_LENGTHS // (model.folder / WEIGHTS).stat().st_size)
        self._lengths = FixedLengths(model.window, lengths, threads, self._agrees_with_full)
        with _LOCK:
            self._core = openvino.Core()
            self._convolves = avx2.is_the_limit(self._core, self._settings) if convolutions is None else convolutions
            model.read(GRAPH, self._load)
        self.name = "openvino avx2 int8" if self._convolves else "openvino cpu int8"

    def _load(self, graph: Path) -> None:
        self._model = self._core.read_model(graph)
        if self._convolves:
            avx2.convolve(self._model)
        self._requests_for(self._window)  # A graph that can't be compiled fails here, and no article is blamed.

    def tables(self, windows: Sequence[Window]) -> list[np.ndarray]:
        with _LOCK:
            return self._run(windows, self._lengths.choose(windows))

    def _run(self, windows: Sequence[Window], lengths: list[int]) -> list[np.ndarray]:
        by_shape = defaultdict(list)
        for index, length in enumerate(lengths):
            by_shape[self._shape_for(length)].append(index)
        batches = []
        for shape, indexes in by_shape.items():
            batches += [(indexes[at : at + shape[0]], shape) for at in range(0, len(indexes), shape[0])]

        tables: dict[int, np.ndarray] = {}
        for at in range(0, len(batches), self._threads):
            running = []
            for thread, (indexes, shape) in enumerate(batches[at : at + self._threads]):
                request = self._requests_for(shape[1])[thread]
                for tensor, array in zip(request.input_tensors, pad([windows[i] for i in indexes], shape), strict=True):
                    tensor.data[:] = array
                request.start_async()
                running.append((request, indexes))
            for request, indexes in running:
                request.wait()
                for index, table in zip(indexes, request.get_output_tensor().data, strict=False):
                    tables[index] = table[windows[index].owned].copy()
        return [tables[index] for index in range(len(windows))]

    def _shape_for(self, length: int) -> Shape:
        return max(1, (self._window if self._convolves else _BATCH_SUBWORDS) // length), length

    def _agrees_with_full(self, windows: Sequence[Window], length: int) -> bool:
        short, full = (self._run(windows, [each] * len(windows)) for each in (length, self._window))
        if not (agrees := all(map(np.array_equal, short, full))):
            del self._requests[self._shape_for(length)]
        return agrees

    def operations(self) -> list[openvino.ProfilingInfo]:
        """Each operation's time on full windows, if `profile` was asked for."""
        return list(self._requests_for(self._window)[0].profiling_info)

    def _requests_for(self, length: int) -> list[openvino.InferRequest]:
        key = self._shape_for(length)
        if key not in self._requests:
            self._model.reshape(dict.fromkeys(range(len(self._model.inputs)), key))
            compiled = self._core.compile_model(self._model, "CPU", self._settings)
            self._requests[key] = [compiled.create_infer_request() for _ in range(self._threads)]
        return self._requests[key]
