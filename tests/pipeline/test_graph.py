import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from model.engines import EngineOptions
from model.progress import silent
from pipeline.extract import plan
from pipeline.graph import build_graph
from pipeline.local import run_locally
from pipeline.record import RunRecord
from transforms.inputs import find_inputs
from transforms.read_options import ReadOptions
from transforms.store import Store


def test_one_graph_gives_the_local_runners_rows(tmp_path, news_file, rows):
    def planned(name):
        return plan(find_inputs([str(news_file)]), Store(tmp_path / name), ReadOptions(), EngineOptions(), None, 1)

    def run_graph():
        job, tasks = planned("graph")
        pipeline = beam.Pipeline(FnApiRunner(), PipelineOptions([]))
        build_graph(pipeline, job.steps(), tasks)
        counters = pipeline.run().metrics().query()["counters"]
        return RunRecord.load(job.store, job.record.run), {c.key.metric.name: c.committed for c in counters}

    job, tasks = planned("local")
    assert run_locally(job.steps(), tasks, [], 1, 1, silent) == []
    record, counters = run_graph()
    assert rows(tmp_path / "graph", "quotes") == rows(tmp_path / "local", "quotes")
    assert (record.status, counters["articles"], counters["model_loads"]) == ("done", 12, 1)
    assert counters["quotations"] == record.quotations == len(rows(tmp_path / "graph", "quotes"))

    record, _ = run_graph()
    assert (record.status, record.files_unchanged, record.articles) == ("done", 1, 0)
