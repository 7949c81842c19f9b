import json
import os
import platform
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from quotemill.model.checkpoint import BUNDLED
from quotemill.model.engines import EngineOptions
from quotemill.model.engines.lengths import FixedLengths
from quotemill.model.engines.openvino_engine import OpenVinoEngine
from quotemill.model.tagger import Tagger
from quotemill.model.text.windows import Window


def test_the_cpu_path_loads_no_torch_beam_or_telemetry():
    code = (
        "import json, sys; from quotemill.model.tagger import Tagger;"
        "from quotemill.model.engines import EngineOptions;"
        "list(Tagger.load(options=EngineOptions(device='cpu')).tag(['Lee said no.']));"
        "print(json.dumps(list(sys.modules)))"
    )
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=BUNDLED.parents[2]))
    assert not {"torch", "transformers", "apache_beam", "openvino_telemetry"} & set(loaded)


@pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs two cores on Linux")
def test_no_thread_is_bound_more_narrowly_than_its_process():
    """Otherwise every worker of a job would infer on the same core. OpenVINO keeps and reuses a compiled model's
    threads, so they are looked at after each compilation too."""
    code = """
import json, os
from quotemill.model.engines import EngineOptions
from quotemill.model.tagger import Tagger
import openvino

allowed, compile_model = [], openvino.Core.compile_model
def look(result):
    allowed.extend(list(os.sched_getaffinity(int(thread))) for thread in os.listdir("/proc/self/task"))
    return result
openvino.Core.compile_model = lambda *arguments: look(compile_model(*arguments))
tagger = Tagger.load(options=EngineOptions(device="cpu"))
look(list(tagger.tag(["Lee said no."])))
print(json.dumps(allowed))
"""
    allowed = json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=BUNDLED.parents[2]))
    assert len(allowed) > 1
    assert all(set(cores) == os.sched_getaffinity(0) for cores in allowed)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="is for x86")
@pytest.mark.parametrize(("language", "archive"), [("en", "fictional-news.jsonl"), ("zh", "fictional-news-zh.jsonl")])
def test_convolutions_and_the_plain_graph_give_the_tables_of_float32(news_file, language, archive):
    """Each processor runs both graphs with its own kernels."""
    texts = [json.loads(line)["text"] for line in news_file.with_name(archive).read_bytes().splitlines()]
    tagger = Tagger.load(language, EngineOptions(device="cpu", engine="torch"))

    def chances():
        return np.exp(next(tagger.read(map(tagger.segment, texts))).table)

    wanted = chances()
    for convolutions in (True, False):
        tagger.engine = OpenVinoEngine(tagger.checkpoint, 1, convolutions=convolutions, profile=True)
        assert np.abs(chances() - wanted).mean() < (0.003 if convolutions else 0.01)
        kinds = Counter(operation.node_type for operation in tagger.engine.operations())
        assert (kinds["Convolution"] > kinds["FullyConnected"]) == convolutions


@pytest.mark.skipif(sys.platform != "linux" or "ONEDNN_MAX_CPU_ISA" in os.environ, reason="reads /proc/cpuinfo")
def test_the_processor_decides_on_convolutions(tagger):
    flags = set(Path("/proc/cpuinfo").read_text().split())
    if flags & {"avx_vnni", "avx512f"} == {"avx_vnni"}:
        pytest.skip("OpenVINO may choose either kernel")
    wanted = "avx2" if "avx2" in flags and "avx512f" not in flags else "cpu"
    assert OpenVinoEngine(tagger.checkpoint, 1).name == f"openvino {wanted} int8"


@pytest.mark.parametrize("variable", ["ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA"])
def test_a_limit_on_the_instructions_rules_out_bfloat16(tagger, monkeypatch, variable):
    import openvino  # Not before the engines' package, which switches its telemetry off.

    precisions, compile_model = [], openvino.Core.compile_model

    def recording(core, model, device, settings):
        precisions.append(settings.get("INFERENCE_PRECISION_HINT"))
        return compile_model(core, model, device, settings)

    monkeypatch.setattr(openvino.Core, "compile_model", recording)
    monkeypatch.setenv(variable, "ALL")  # oneDNN keeps what it reads for the life of the process.
    OpenVinoEngine(tagger.checkpoint, 1)
    assert precisions == ["f32", "f32"]  # The probe's, and the model's.


@pytest.mark.parametrize(("agrees", "wanted"), [(True, 32), (False, 192)])
def test_a_shorter_length_is_compiled_once_it_pays_and_used_only_if_it_agrees(agrees, wanted):
    compiled = []
    lengths = FixedLengths(192, 2, 1, lambda windows, length: compiled.append(length) or agrees)
    short, long = (Window(np.zeros(size), np.zeros(1), slice(0, 1), slice(0, 1)) for size in (20, 100))
    assert lengths.choose([short, long] * 10) == [192] * 20
    assert not compiled
    for _ in range(2):
        assert lengths.choose([long, *[short] * 100]) == [192, *[wanted] * 100]
    assert compiled == [32]


def test_the_lengths_that_save_most_are_compiled_first_and_no_more_than_are_allowed():
    compiled = []
    lengths = FixedLengths(192, 3, 1, lambda windows, length: compiled.append(length) or True)
    sizes = [90] * 500 + [60] * 600 + [170] * 2000
    chosen = lengths.choose([Window(np.zeros(size), np.zeros(1), slice(0, 1), slice(0, 1)) for size in sizes])
    assert compiled == [96, 176]
    assert chosen == [96] * 1100 + [176] * 2000


@pytest.mark.skipif(platform.machine() != "x86_64", reason="is for x86")
@pytest.mark.parametrize("convolutions", [True, False])
def test_a_table_is_the_same_before_and_after_a_shorter_length_is_compiled(tagger, convolutions):
    engine = OpenVinoEngine(tagger.checkpoint, 1, convolutions=convolutions)
    windows = tagger.windows([tagger.segment(f"“We have {count} boats left,” Ida Tarn said.") for count in range(80)])
    before = engine.tables(windows[:10])
    assert all(map(np.array_equal, before, engine.tables(windows)))
