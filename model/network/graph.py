"""Trace a network into a graph that holds no weights of its own.

It points into the safetensors files beside it, so both engines run the same numbers.
"""

import json
import logging
import warnings
from dataclasses import replace
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from quotemill.model.folder import GRAPH
from quotemill.model.text.windows import Window, pad


def save_weights(weights: dict[str, Tensor], path: Path) -> None:
    """Written as bytes, because `save_file` makes a file that only its owner may read."""
    path.write_bytes(safetensors.torch.save(weights))


def save_graph(network: nn.Module, sample: Window, window: int, folder: Path, weight_files: list[str]) -> None:
    """It takes any shape up to `window` subwords. It is traced on one fewer: at its limit, the length gets fixed."""
    import onnx

    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    for recurrent in (torch.ops.aten.lstm.input, torch.ops.aten.gru.input):
        recurrent._dispatch_cache.clear()  # An earlier export leaves a kernel there that fixes the length.
    any_shape = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    shorter = replace(sample, codes=sample.codes[: window - 1], firsts=sample.firsts[sample.firsts < window - 1])
    example = tuple(map(torch.from_numpy, pad([shorter], (2, window - 1))))
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network, example, dynamic_shapes=(any_shape, any_shape), opset_version=20, verbose=False
        )
    assert program is not None
    graph = program.model_proto

    for file in weight_files:
        with (folder / file).open("rb") as weights:
            header_size = int.from_bytes(weights.read(8), "little")
            header = json.loads(weights.read(header_size))
        for tensor in graph.graph.initializer:
            if (
                tensor.name in header
                and list(tensor.dims) == header[tensor.name]["shape"]
                and len(tensor.raw_data) > 64
            ):
                start, end = header[tensor.name]["data_offsets"]
                onnx.external_data_helper.set_external_data(tensor, file, 8 + header_size + start, end - start)
                tensor.ClearField("raw_data")
    # The exporter's notes hold stack traces, and so paths of the machine that trained the model.
    for item in (graph, graph.graph, *graph.graph.node, *graph.graph.initializer, *graph.graph.input):
        item.ClearField("metadata_props")
    graph.graph.ClearField("value_info")
    (folder / GRAPH).write_bytes(graph.SerializeToString())
