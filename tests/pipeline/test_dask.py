import json
import os
import signal
import subprocess
import time
from types import SimpleNamespace

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from distributed import Client, LocalCluster

from quotemill.pipeline.runners.dask_cluster import run_on_dask
from quotemill.pipeline.runners.steps import Job, Step


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        yield client


def on_dask(client):
    return ["--runner=DaskRunner", f"--dask_client_address={client.scheduler.address}", "--workers=1"]


def test_dask_gives_the_local_rows_and_counts(client, archive, undisturbed, stricter, quotemill, quotes, tmp_path):
    quotemill("extract", archive, "--output", tmp_path, *on_dask(client))
    assert quotes(tmp_path) == quotes(undisturbed)
    (record,) = (json.loads(path.read_text()) for path in tmp_path.glob("runs/*"))
    assert (record["quotations"], record["repeats"]) == (len(quotes(tmp_path)), 0)
    assert record["model_loads"] <= 2
    quotemill("promote", tmp_path, "--checkpoint", stricter, "--yes", *on_dask(client))
    assert len(quotes(tmp_path)) == sum(row["confidence"] >= 0.9 for row in quotes(undisturbed))


def test_a_worker_killed_while_tagging_changes_nothing(client, archive, undisturbed, command, quotes, tmp_path):
    workers = list(client.run(os.getpid).values())
    with subprocess.Popen([*command, "extract", str(archive), "--output", str(tmp_path), *on_dask(client)]) as run:
        while not any(tmp_path.glob("staging/**/*.attempt")):
            assert run.poll() is None
            time.sleep(0.01)
        os.kill(workers[0], signal.SIGKILL)
    assert run.returncode == 0
    assert quotes(tmp_path) == quotes(undisturbed)


def test_the_work_is_not_planned_anew_when_the_planning_worker_dies(client, tmp_path):
    def plan(receipts):
        tries = len(list(tmp_path.glob("planner-*")))
        (tmp_path / f"planner-{os.getpid()}").touch()
        return [SimpleNamespace(name=f"{tries}-{number}") for number in range(6)]

    def work(element):
        if element.name == "0-0" and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(int(next(tmp_path.glob("planner-*")).name.partition("-")[2]), signal.SIGKILL)
        return element.name

    def finish(receipts):
        (tmp_path / "done").write_text(" ".join(sorted(receipts)))
        return []

    steps = [Step("Cut", lambda host: [], plan, str), Step("Work", lambda host: [beam.Map(work)], finish, str)]
    run_on_dask(Job("run", steps, [1]), PipelineOptions(on_dask(client)[1:2]), workers=1)
    assert (tmp_path / "done").read_text() == "0-0 0-1 0-2 0-3 0-4 0-5"
    assert len(list(tmp_path.glob("planner-*"))) == 1
    assert not client.list_datasets()
