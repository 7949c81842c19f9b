"""The job is translated for Dataflow and goes no further: nothing here reaches the service."""

import json
import platform
import re
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.dataflow.dataflow_runner import DataflowPipelineResult
from apache_beam.testing.util import assert_that, equal_to
from google.cloud.dataflow import JobState

from deploy.build import build_command
from quotemill.model.engines import ANY_GPU, EngineOptions
from quotemill.model.errors import UsageError
from quotemill.model.progress import silent
from quotemill.model.stance.target import Target
from quotemill.pipeline.dataset import Dataset
from quotemill.pipeline.dataset.targets import remember
from quotemill.pipeline.extract import plan_extract
from quotemill.pipeline.night import begin_night
from quotemill.pipeline.runners.choice import choose_runner
from quotemill.pipeline.runners.dataflow import stored_plan
from quotemill.transforms.archives.article import hash_of
from quotemill.transforms.archives.inputs import InputFile, Inputs, find_inputs
from quotemill.transforms.archives.options import ReadOptions
from quotemill.transforms.stores import open_store

ROOT = Path(__file__).parents[2]
DATAFLOW = [
    "--runner=DataflowRunner",
    "--project=my-project",
    "--region=us-central1",
    "--temp_location=gs://bucket/tmp",
]
IMAGE = "--sdk_container_image=registry.example/quotemill:1"
GPU = "--dataflow_service_options=worker_accelerator=type:nvidia-l4;count:1;install-nvidia-driver"
OFFLINE = ["--dry_run=True", "--no_auth", "--experiments=disable_logging_submission_environment"]


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """Beam looks for credentials even in a dry run. Any use of the network fails the test before it happens."""

    def refuse(*arguments):
        pytest.fail(f"the translation tried to reach {arguments}")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr("apache_beam.internal.gcp.auth.get_service_credentials", lambda options: None)


def on_dataflow(*options, place="gs://bucket/in", **engine):
    return choose_runner([*DATAFLOW, *options], None, 2, [place], EngineOptions(**engine))


@pytest.fixture
def translate(monkeypatch):
    results, run = [], beam.Pipeline.run
    monkeypatch.setattr(beam.Pipeline, "run", lambda self, *a: results.append(run(self, *a)) or results[-1])

    def translated(job, *options):
        runner = on_dataflow(IMAGE, *OFFLINE, *options)
        assert (runner.run(job, silent), runner.waits) == ([], False)
        return results[-1].job

    return translated


def planned(inputs, folder):
    return plan_extract(begin_night(inputs, Dataset(open_store(str(folder))), ReadOptions(), None), EngineOptions(), 2)


@pytest.mark.parametrize("gpu", [False, True])
def test_the_job_translates_with_its_defaults(tmp_path, news_file, translate, gpu):
    job, hosts = planned(find_inputs([str(news_file)]), tmp_path), []
    last = job.steps[-1]
    job.steps[-1] = replace(last, stages=lambda host: hosts.append(host) or last.stages(host))
    translated = translate(job, *[GPU] * gpu)

    stages = " ".join(each.unique_name for each in translated.proto_pipeline.components.transforms.values())
    for name in ("ReadArticles", "Reading records/Gather", "SegmentSentences", "ExtractQuotes", "WriteQuotes"):
        assert name in stages
    options = translated.options.get_all_options()
    assert (options["save_main_session"], options["sdk_location"], options["disk_size_gb"]) == (False, "container", 60)
    assert "no_use_multiple_sdk_containers" not in options["experiments"]
    assert [host.device for host in hosts] == [ANY_GPU if gpu else "cpu"]
    assert not (tmp_path / "articles").exists()


def test_a_night_judges_the_remembered_targets_in_the_same_job(tmp_path, news_file, translate):
    dataset = Dataset(open_store(str(tmp_path)))
    begin_night(Inputs([], []), dataset, ReadOptions(), None)
    remember(dataset, Target("night buses"))
    stages = translate(planned(find_inputs([str(news_file)]), tmp_path)).proto_pipeline.components.transforms.values()
    assert all(any(name in each.unique_name for each in stages) for name in ("ExtractQuotes", "JudgePassages"))


def test_the_graph_does_not_grow_with_the_files(tmp_path, translate):
    def size(count):
        files = [InputFile(f"gs://bucket/{hash_of(str(number))}.jsonl", 100, "1") for number in range(count)]
        return translate(planned(Inputs(files, []), tmp_path / str(count))).proto_pipeline.ByteSize()

    assert size(20_000) < size(1) + 2_000


def test_a_stored_plan_gives_its_elements_back(tmp_path):
    numbered = [(0, InputFile("gs://bucket/a.jsonl", 1, "1")), (1, None)]
    with beam.Pipeline("FnApiRunner", PipelineOptions([])) as pipeline:
        plan = stored_plan(PipelineOptions([f"--temp_location={tmp_path}"]), "run", numbered)
        assert_that(pipeline | plan, equal_to(numbered))


@pytest.mark.parametrize(
    "option",
    [GPU, GPU.replace("dataflow_service_options", "experiments"), f"--resource_hints={GPU.partition('worker_')[2]}"],
)
def test_every_way_of_asking_for_a_gpu_rules_out_the_cpu(option):
    assert on_dataflow(IMAGE, option).engine.device == ANY_GPU


@pytest.mark.parametrize(
    ("options", "settings", "complaint"),
    [
        ([IMAGE], {"place": "news"}, "cannot reach news: use gs://$"),
        ([], {}, "sdk_container_image"),
        ([IMAGE], {"device": "cuda"}, "needs .*worker_accelerator"),
        ([IMAGE, GPU], {"device": "cpu"}, "leave idle"),
        ([IMAGE, GPU], {"engine": "openvino"}, "leave idle"),
        ([IMAGE, GPU.removesuffix(";install-nvidia-driver")], {}, "no driver"),
    ],
)
def test_what_cannot_work_on_dataflow_is_refused(options, settings, complaint):
    with pytest.raises(UsageError, match=complaint):
        on_dataflow(*options, **settings)


def test_the_job_is_named_and_ctrl_c_cancels_it(tmp_path, news_file, monkeypatch, caplog):
    """Beam's own result, over a stand-in for the service's client."""
    running = SimpleNamespace(id="2027-job", current_state=JobState.JOB_STATE_RUNNING)
    service = Mock(**{"dataflow_client.get_job.return_value": running})
    monkeypatch.setattr(beam.Pipeline, "run", lambda self: DataflowPipelineResult(running, service))
    monkeypatch.setattr(DataflowPipelineResult, "wait_until_finish", Mock(side_effect=KeyboardInterrupt))
    with caplog.at_level("INFO", "quotemill"), pytest.raises(KeyboardInterrupt):
        replace(on_dataflow(IMAGE, *OFFLINE), waits=True).run(planned(find_inputs([str(news_file)]), tmp_path), silent)
    assert "/dataflow/jobs/us-central1/2027-job?project=my-project" in caplog.text
    service.dataflow_client.modify_job_state.assert_called_once_with("2027-job", "JOB_STATE_CANCELLED")


def test_the_image_is_built_for_the_launchers_python_and_beam():
    command = build_command("image", "")
    given = dict(part.split("=")[1:] for part in command if part.startswith("--build-arg"))
    assert set(given) == set(re.findall(r"^ARG (\w+)", (ROOT / "deploy" / "Dockerfile").read_text(), re.MULTILINE))
    assert (given["BEAM"], given["PYTHON"]) == (beam.__version__, platform.python_version().rpartition(".")[0])
    assert "--platform=linux/amd64" in command


def test_a_job_needs_nothing_that_the_cpu_image_leaves_out(tmp_path, news_file, rows):
    (left_out,) = re.findall(r"grep -Ev '\^\((.*)\)", (ROOT / "deploy" / "install.sh").read_text())
    code = (
        f"import sys; sys.modules.update(dict.fromkeys({left_out.split('|')}));"
        "from quotemill.jobs.cli import main; sys.exit(main())"
    )
    chinese = news_file.with_name("fictional-news-zh.jsonl")
    arguments = ["extract", news_file, chinese, "--output", tmp_path, "--device", "cpu", "--workers", "1"]
    subprocess.run([sys.executable, "-c", code, *arguments], cwd=ROOT, check=True)
    assert {row["language"] for row in rows(tmp_path, "quotes")} == {"en", "zh"}


def test_the_template_passes_its_command_on(tmp_path, command, news_file):
    (parameter,) = json.loads((ROOT / "deploy" / "metadata.json").read_text())["parameters"]
    line = f"extract '{news_file}' --output '{tmp_path}' --dry-run"
    assert re.fullmatch(parameter["regexes"][0], line)
    launch = [command[0], "-m", "deploy.launch", f"--{parameter['name']}={line}", "--job_name=night"]
    assert "1 to read" in subprocess.check_output(launch, cwd=ROOT, text=True)
