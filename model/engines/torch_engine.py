"""Run the torch network: in half precision on a GPU, in float32 on a CPU."""

import logging
import threading
from collections.abc import Sequence

import numpy as np
import torch

from quotemill.model.engines import GPU_BATCH_SUBWORDS
from quotemill.model.folder import ModelFolder
from quotemill.model.text.windows import Window, by_token_budget, pad

log = logging.getLogger(__name__)

_CPU_BATCH_SUBWORDS = 2_048


class TorchEngine:
    def __init__(self, network: torch.nn.Module) -> None:
        weight = next(network.parameters())
        self.network, self.device = network, weight.device
        self.on_gpu = self.device.type != "cpu"
        self.name = f"torch {self.device} {str(weight.dtype).removeprefix('torch.')}"
        self.budget = GPU_BATCH_SUBWORDS if self.on_gpu else _CPU_BATCH_SUBWORDS
        """Padded subwords in a batch. It is halved, for good, whenever the device runs out of memory."""
        self._lock = threading.Lock()

    @classmethod
    def load(cls, model: ModelFolder, device: torch.device, threads: int) -> "TorchEngine":
        torch.set_num_threads(threads)
        return cls(model.load_network().to(device, torch.float32 if device.type == "cpu" else torch.float16))

    def tables(self, windows: Sequence[Window]) -> list[np.ndarray]:
        if self.device.type == "cuda":
            finished = torch.cuda.Event(blocking=True)  # Otherwise the wait spins, on the core that is decoding.
            with self._lock, torch.cuda.device(self.device):  # Or pinning memory would take room on the first card.
                queued = self._queue(windows)
                finished.record()
            finished.synchronize()  # The one wait of the call. Another thread may queue its batches meanwhile.
        else:
            with self._lock:
                queued = self._queue(windows)
        tables = {
            index: table[windows[index].owned]
            for indexes, result in queued
            for index, table in zip(indexes, result.numpy(), strict=True)
        }
        return [tables[index] for index in range(len(windows))]

    @torch.inference_mode()
    def _queue(self, windows: Sequence[Window]) -> list[tuple[list[int], torch.Tensor]]:
        queued: list[tuple[list[int], torch.Tensor]] = []
        waiting = list(by_token_budget(windows, self.budget))[::-1]
        while waiting:
            batch = waiting.pop()
            try:
                queued.append((batch, self._run([windows[index] for index in batch])))
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self.budget = len(batch) * len(windows[batch[0]].codes) // 2
                log.warning("%s ran out of memory; going on with batches of %d subwords", self.device, self.budget)
                rest = [index for indexes in (*waiting, batch) for index in indexes]
                smaller = by_token_budget([windows[index] for index in rest], self.budget)
                waiting = [[rest[at] for at in positions] for positions in smaller][::-1]
        return queued

    def _run(self, windows: list[Window]) -> torch.Tensor:
        cuda = self.device.type == "cuda"
        inputs = [torch.from_numpy(array) for array in pad(windows)]
        on_device = [(tensor.pin_memory() if cuda else tensor).to(self.device, non_blocking=cuda) for tensor in inputs]
        return self.network(*on_device).to("cpu", non_blocking=cuda)
