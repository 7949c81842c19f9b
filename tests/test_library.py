"""`import quotemill`, as a notebook or another pipeline uses it."""

import copy
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pytest
from apache_beam.testing.util import assert_that, equal_to
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import quotemill as library
from quotemill.transforms.batches import ArticleBatch
from quotemill.transforms.extracting import ExtractQuotesFn
from quotemill.transforms.host import unreported
from quotemill.transforms.models import Models

ROOT = Path(__file__).parent.parent
SAID = "“The bridge is safe,” Ann Lee said."
EXAMPLES = re.findall(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", (ROOT / "docs/python.md").read_text(), re.S)
SCRIPT = """
import sys
import quotemill
assert not {"apache_beam", "pyarrow", "numpy"} & set(sys.modules) and quotemill.__file__.startswith(sys.argv[1])
import model, pipeline, jobs, transforms
assert model.MINE and pipeline.MINE and jobs.MINE and transforms.MINE
print(quotemill.open(sys.argv[2]).query("SELECT count(*) AS n FROM speakers")["n"][0].as_py() > 0)
import apache_beam as beam
with beam.Pipeline("FnApiRunner") as p:
    articles = p | beam.Create([{"text": "Ann Lee said it rained."}])
    articles | quotemill.ExtractQuotes() | beam.Map(lambda r: print(r["cue"]))
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory, quotemill):
    """With the examples, and the dataset that is made of them."""
    folder = tmp_path_factory.mktemp("home")
    shutil.copytree(ROOT / "examples", folder / "examples")
    quotemill("extract", "examples", "--output", "out/demo", cwd=folder)
    return folder


@pytest.mark.parametrize(("code", "output"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_documented_examples_run(home, code, output, monkeypatch, capsys, request):
    if "target=" in code:
        request.getfixturevalue("bundle")("en")
    if "import pandas" in code and not find_spec("pandas"):
        pytest.skip("needs pandas")
    monkeypatch.chdir(home)
    exec(code, {})
    assert capsys.readouterr().out == output


def test_every_way_in_gives_the_datasets_rows(home, rows, news, news_file):
    stored = [row for row in rows(home / "out/demo", "quotes", "* EXCLUDE ingested_on") if row["language"] == "en"]
    tagged = library.tag(article["text"] for article in news)
    shared = [name for name in tagged.column_names if name != "position" and not name.endswith("quote_id")]
    assert sorted(map(str, tagged.select(shared).to_pylist())) == sorted(str({n: r[n] for n in shared}) for r in stored)
    names = list(stored[0])
    with beam.Pipeline("FnApiRunner") as pipeline:
        quotations = pipeline | library.ReadArticles(news_file) | library.ExtractQuotes()
        assert_that(quotations | beam.Map(lambda row: {name: row[name] for name in names}), equal_to(stored))


@pytest.mark.parametrize(
    "texts", [[float("nan"), SAID, ""], np.array([None, SAID]), pa.array([None, SAID]), iter([" ", SAID])]
)
def test_a_missing_text_keeps_its_place(texts):
    assert library.tag(texts).select(["position", "cue"]).to_pylist() == [{"position": 1, "cue": "said"}]


def test_one_string_is_one_text_and_another_language_is_named(tagger):
    assert library.tag(SAID)["position"].to_pylist() == [0]
    with pytest.warns(UserWarning, match="1 of the texts seem to be in 'fr'"):
        assert library.tag("Le maire a déclaré lundi que le pont resterait fermé.").schema == library.tag(SAID).schema
    with pytest.raises(TypeError, match="several texts"):
        tagger.tag(SAID)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: library.tag([SAID, 7]), "text 1 must be a string, not int"),
        (lambda: library.tag(b"bytes"), "not bytes"),
        (lambda: library.tag(pa.table({"text": [SAID]})), "one column"),
        (lambda: library.tag("a" * 2_000_001), "over the limit"),
        (lambda: library.tag(SAID, "./nowhere"), "nowhere is not a folder"),
        (lambda: library.open(ROOT / "docs"), "is not a dataset"),
        (lambda: library.ReadArticles([]), "at least one file"),
        (lambda: beam.Pipeline("FnApiRunner") | library.ReadArticles("nowhere/*.csv"), "matches nothing"),
    ],
)
def test_wrong_input_is_named(call, complaint):
    with pytest.raises((TypeError, ValueError, library.QuotemillError), match=complaint):
        call()


@pytest.mark.parametrize(
    ("element", "complaint"), [(SAID, "a dict with a 'text', not str"), ({"body": ""}, "only 'body'")]
)
def test_a_wrong_element_is_named(element, complaint):
    with pytest.raises(Exception, match=complaint), beam.Pipeline("FnApiRunner") as pipeline:
        _ = pipeline | beam.Create([element]) | library.ExtractQuotes()


def test_sentences_are_offsets_and_an_articles_own_keys_go_through():
    with beam.Pipeline("FnApiRunner") as pipeline:
        given = beam.Create([{"text": f"It rained.  {SAID}", "mine": 7}, {"text": None, "mine": 8}])
        articles = pipeline | given | library.SegmentSentences()
        sentences = articles | beam.FlatMap(lambda a: [a["text"][s["start"] : s["end"]] for s in a["sentences"]])
        assert_that(sentences, equal_to(["It rained.", SAID]), label="sentences")
        assert_that(articles | library.ExtractQuotes() | beam.Map(lambda row: row["mine"]), equal_to([7]))


def test_a_stage_leaves_its_input_as_it_was():
    batch = ArticleBatch(articles=[{"text": SAID}], checkpoint="en")
    before = copy.deepcopy(batch)
    (result,) = ExtractQuotesFn(Models(library.EngineOptions()), unreported).process(batch)
    assert (batch, len(result.found[0])) == (before, 1)


def test_an_installation_adds_one_name_and_works_beside_a_users_modules(home, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, symlinks=True, ignore=shutil.ignore_patterns(".*", "out", "build", "*.egg-info"))
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    assert {path.name for path in site.iterdir()} == {"bin", "quotemill", f"quotemill-{library.__version__}.dist-info"}
    wanted = {path.relative_to(ROOT) for name in ("model", "pipeline") for path in (ROOT / name).rglob("*.*")}
    assert [path for path in wanted if path.suffix != ".pyc" and not (site / "quotemill" / path).exists()] == []
    assert (site / "quotemill/py.typed").exists()
    for name in ("model", "pipeline", "jobs", "transforms"):
        (tmp_path / f"{name}.py").write_text("MINE = True")
    (tmp_path / "script.py").write_text(SCRIPT)
    arguments = [sys.executable, tmp_path / "script.py", site, home / "out/demo"]
    assert subprocess.check_output(arguments, env={"PYTHONPATH": str(site)}, text=True) == "True\nsaid\n"


def test_the_version_is_in_the_changelog_and_the_lock_has_every_requirement(quotemill):
    assert quotemill("--version").stdout == f"quotemill {library.__version__}\n"
    assert f"## {library.__version__}\n" in (ROOT / "CHANGELOG.md").read_text()
    pins = dict(line.split("==") for line in (ROOT / "constraints.txt").read_text().splitlines()[1:])
    locked = {canonicalize_name(name): version for name, version in pins.items()}
    dev = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["dev"]
    needs = map(Requirement, [*(ROOT / "requirements.txt").read_text().splitlines(), *dev])
    unmet = [str(need) for need in needs if locked.get(canonicalize_name(need.name), "") not in need.specifier]
    assert unmet == [], "run `make lock`"
