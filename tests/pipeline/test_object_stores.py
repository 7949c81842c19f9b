"""Real servers on loopback: moto for S3, gcp-storage-emulator for GCS."""

import gzip
import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from quotemill.model.checkpoint import find_checkpoint
from quotemill.model.engines import EngineOptions
from quotemill.model.errors import QuotemillError
from quotemill.pipeline.analytics.aliases import Change, change_aliases, read_aliases
from quotemill.pipeline.dataset import Dataset
from quotemill.pipeline.dataset.stance_models import use_stance_model
from quotemill.transforms.archives.files import read_file
from quotemill.transforms.archives.inputs import find_inputs
from quotemill.transforms.archives.options import ReadOptions
from quotemill.transforms.models import Models
from quotemill.transforms.stores import objects, open_store
from tests.stance_model.tiny import toy_examples

SECRET = "not-a-real-secret"
SERVERS = {
    "s3": "moto.server -H 127.0.0.1 -p {port}",
    "gs": "gcp_storage_emulator start --host 127.0.0.1 --port {port} --in-memory --default-bucket news --quiet",
}


@pytest.fixture(scope="module", params=SERVERS)
def bucket(request, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = [sys.executable, "-m", *SERVERS[request.param].format(port=port).split()]
    home = tmp_path_factory.mktemp("server")
    with (
        subprocess.Popen(arguments, cwd=home, stderr=subprocess.DEVNULL) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name in ("AWS_ENDPOINT_URL", "STORAGE_EMULATOR_HOST"):
            patch.setenv(name, f"http://127.0.0.1:{port}")
        for name, value in {
            "ACCESS_KEY_ID": "test",
            "SECRET_ACCESS_KEY": SECRET,
            "DEFAULT_REGION": "us-east-1",
        }.items():
            patch.setenv(f"AWS_{name}", value)
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            store = open_store(f"{request.param}://news")
            if request.param == "s3":
                store.client.create_bucket(Bucket="news")
            yield store
        finally:
            server.kill()


def test_input_dataset_and_checkpoint_in_a_store(bucket, archive, stricter, undisturbed, quotemill, quotes, tmp_path):
    def fetch(name):
        for key in bucket.entries("dataset"):
            if key.endswith((".parquet", ".json")):
                (tmp_path / name / key).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name / key).write_bytes(bucket.read(key))
                assert SECRET.encode() not in (tmp_path / name / key).read_bytes()
        return quotes(tmp_path / name / "dataset")

    bucket.write("in/2026/a.jsonl.gz", gzip.compress(archive.read_bytes()))
    for name in find_checkpoint().files:
        bucket.write(f"models/stricter/{name}", (stricter / name).read_bytes())
    dataset, scratch = bucket.url("dataset"), tmp_path / "tmp"
    scratch.mkdir()
    quotemill("extract", bucket.url("in"), "--output", dataset, env=os.environ | {"TMPDIR": str(scratch)})
    assert fetch("first") == quotes(undisturbed)
    assert (bucket.entries("dataset/staging"), list(scratch.glob("quotemill*"))) == ({}, [])
    assert "0 read, 1 unchanged" in quotemill("extract", bucket.url("in/**/*.gz"), "--output", dataset).stdout

    quotemill("promote", dataset, "--checkpoint", bucket.url("models/stricter"), "--yes")
    promoted = fetch("second")
    assert [row["quote_id"] for row in promoted] == [
        r["quote_id"] for r in quotes(undisturbed) if r["confidence"] >= 0.9
    ]
    assert json.loads(quotemill("status", dataset, "--json", "--check").stdout)["quotations"] == len(promoted)
    counted = quotemill("query", dataset, "SELECT count(DISTINCT quote_id) FROM current_quotes", "--format", "csv")
    assert counted.stdout.split()[-1] == str(len(promoted))


def test_a_worker_loads_the_stance_model_from_the_store(bucket, stance_model):
    dataset = Dataset(open_store(bucket.url("judged")))
    use_stance_model(dataset, str(stance_model.folder))
    judge = Models(EngineOptions()).judge(dataset.store.url(f"stance-models/{stance_model.id}"), stance_model.id)
    (verdict,) = judge.judge(toy_examples()[0].target, [(toy_examples()[0].passage,)])
    assert (verdict.stance, dataset.log.stance_models) == ("for", {"en": stance_model.id})


def test_aliases_changed_at_once_are_all_kept(bucket):
    if not bucket.location.startswith("s3"):
        pytest.skip("the GCS emulator ignores conditions")
    store, names = open_store(bucket.url("aliased")), [f"Ann {letter * 2}" for letter in "abcd"]
    with ThreadPoolExecutor(len(names)) as threads:
        list(threads.map(lambda name: change_aliases(store, [Change("speaker", name, "Ann Lee")]), names))
    assert sorted(read_aliases(store)["alias"].to_pylist()) == ["Ann Lee", *names]


def test_patterns_match_keys_as_they_would_paths(bucket):
    for name in ("p/a.jsonl", "p/b.pdf", "p/.hidden.jsonl", "p/x/c.jsonl", "p-other/d.jsonl"):
        bucket.write(name, b"{}")

    def names(pattern):
        return [file.path.rpartition("/")[2] for file in find_inputs([bucket.url(pattern)]).files]

    assert names("p") == names("p/") == names("p/**/*.jsonl") == ["a.jsonl", "c.jsonl"]
    assert (names("p/*.jsonl"), names("p/b.pdf")) == (["a.jsonl"], ["b.pdf"])
    with pytest.raises(QuotemillError, match=r"matches nothing; nearest are .*a\.jsonl"):
        names("p/*.csv")


def test_creating_is_conditional_and_errors_are_os_errors(bucket, monkeypatch):
    with pytest.raises(FileNotFoundError, match="absent"):
        bucket.read("absent")
    if bucket.location.startswith("s3"):
        assert [bucket.create("once", data) for data in (b"first", b"second")] == [True, False]
        assert bucket.read("once") == b"first"
        return
    # The emulator ignores preconditions, so all that can be seen is that one is sent.
    send, urls = bucket.client._http.request, []
    monkeypatch.setattr(bucket.client._http, "request", lambda m, url, **k: urls.append(url) or send(m, url, **k))
    assert bucket.create("once", b"first")
    assert any("ifGenerationMatch=0" in url for url in urls)


@pytest.fixture
def requests(bucket, monkeypatch):
    """What new clients send, as (client, URL, headers)."""
    sent, make = [], objects._client.__wrapped__

    def watched(scheme, process):
        client = make(scheme, process)

        def note(request, **_):
            sent.append((client, request.url, {name.lower(): value for name, value in request.headers.items()}))

        if scheme == "s3":
            client.meta.events.register("before-send.s3", note)
        else:
            client._http.hooks["response"].append(lambda response, **_: note(response.request))
        return client

    monkeypatch.setattr(objects, "_client", cache(watched))
    return sent


def texts_in(pattern):
    return [row.text for file in find_inputs([pattern]).files for row in read_file(file.path, ReadOptions())]


def test_files_share_one_client_and_nobody_pays_unasked(bucket, requests):
    for name in "ab":
        bucket.write(f"shared/{name}.jsonl", b'{"text": "The road is open."}')
    assert texts_in(bucket.url("shared")) == ["The road is open."] * 2
    assert len({client for client, _, _ in requests}) == 1
    assert not any("userProject" in url or "x-amz-request-payer" in headers for _, url, headers in requests)


def test_every_request_to_a_requester_pays_bucket_agrees_to_pay(bucket, requests, monkeypatch):
    monkeypatch.setenv("AWS_REQUEST_PAYER", "requester")
    monkeypatch.setenv("GS_USER_PROJECT", "my-project")
    bucket.write("paid/a.jsonl", b'{"text": "The road is open."}')
    assert texts_in(bucket.url("paid")) == ["The road is open."]
    # Google's client also looks the bucket up, for its traces, and does without if it is refused.
    for_objects = [request for request in requests if "/b/news?" not in request[1]]
    assert len(for_objects) >= 3
    for _, url, headers in for_objects:
        assert "userProject=my-project" in url or (
            "x-amz-request-payer" in headers and b"x-amz-request-payer" in headers["authorization"]
        )


def test_a_public_bucket_is_read_with_no_credentials(bucket, requests, monkeypatch, tmp_path):
    data = b'{"text": "The road is open."}'
    if bucket.location.startswith("s3"):
        bucket.client.put_object(Bucket="news", Key="public/a.jsonl", Body=data, ACL="public-read")
    else:
        bucket.write("public/a.jsonl", data)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    for name in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    objects._client.cache_clear()
    requests.clear()
    assert texts_in(bucket.url("public")) == ["The road is open."]
    assert not any("authorization" in headers for _, _, headers in requests)


def test_credentials_in_a_url_are_refused_and_not_repeated(quotemill, tmp_path):
    refusal = quotemill("extract", f"s3://key:{SECRET}/x@news/a.jsonl", "--output", tmp_path, status=2).stderr
    assert "credentials" in refusal
    assert SECRET not in refusal
