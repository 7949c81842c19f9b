import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from hypothesis import settings

from quotemill.model.checkpoint import BUNDLED
from quotemill.model.tagger import Tagger
from quotemill.pipeline.assignments import LEAST_CHARACTERS

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"

os.environ.update(OMP_NUM_THREADS="1", HF_HUB_OFFLINE="1", AWS_EC2_METADATA_DISABLED="true", NO_GCE_CHECK="true")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("needs the labelled data in ../shared")
    return DATA


@pytest.fixture(scope="session")
def tagger():
    return Tagger.load()


@pytest.fixture(scope="session")
def news_file():
    return ROOT / "examples" / "fictional-news.jsonl"


@pytest.fixture(scope="session")
def news(news_file):
    return [json.loads(line) for line in news_file.read_text("utf-8").splitlines()]


@pytest.fixture(scope="session")
def command():
    return [sys.executable, str(ROOT / "run_job.py")]


@pytest.fixture(scope="session")
def quotemill(command):
    """Run the program as a user does, and check its exit status."""

    def run(*arguments, status=0, **options):
        result = subprocess.run(
            [*command, *map(str, arguments)], capture_output=True, text=True, timeout=180, **options
        )
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def rows():
    """A table's rows, read through a plain glob as an analyst would."""

    def read(dataset, table, columns="*"):
        if not any((dataset / table).rglob("*.parquet")):
            return []
        query = duckdb.sql(f"SELECT {columns} FROM '{dataset}/{table}/**/*.parquet' ORDER BY ALL")
        return query.to_arrow_table().to_pylist()

    return read


@pytest.fixture(scope="session")
def write_jsonl():
    def write(path, records):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write


@pytest.fixture(scope="session")
def toy_articles():
    """Labelled fictional articles that a tiny network can learn in seconds."""

    def make(count, seed=0):
        chance, articles = random.Random(seed), []
        for number in range(count):
            text, quotes = "", []
            for _ in range(4):
                name = chance.choice(["Ann Reed", "Bo Lind", "the mayor", "Cy Moss"])
                cue = chance.choice(["said", "added", "warned"])
                words = f"the {chance.choice(['road', 'school', 'port'])} is {chance.choice(['open', 'shut', 'safe'])}"
                quoted = f"“{words.capitalize()},”"
                line = chance.choice([f"{name} {cue} {words}.", f"{quoted} {name} {cue}.", "Rain fell all day."])
                if name in line:
                    parts = {"source": name, "cue": cue, "content": quoted if quoted in line else words}
                    starts = {role: len(text) + line.index(part) for role, part in parts.items()}
                    quotes.append({role: [[starts[role], starts[role] + len(part)]] for role, part in parts.items()})
                text += line + "\n\n"
            articles.append({"id": f"toy-{seed}-{number}", "text": text, "quotes": quotes})
        return articles

    return make


@pytest.fixture(scope="session")
def toy_speakers(toy_articles):
    """The same articles, with their speakers labelled."""

    def with_speakers(article):
        entities = {}
        for quote in article["quotes"]:
            source = article["text"][slice(*quote["source"][0])]
            entity = entities.setdefault(source, {"type": "person", "sources": [], "mentions": []})
            entity["sources"] += quote["source"]
            entity["mentions"] += quote["source"] * source.istitle()
        return {"text": article["text"], "entities": list(entities.values())}

    return lambda count, seed: list(map(with_speakers, toy_articles(count, seed)))


@pytest.fixture(scope="session")
def toy_encoder(tmp_path_factory, toy_articles):
    """A folder with a tiny BERT and its tokenizer, laid out as Hugging Face does."""
    import torch
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    tokenizer = Tokenizer(models.WordLevel(unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.BertPreTokenizer()
    texts = [article["text"] + '"' for article in toy_articles(30)]
    tokenizer.train_from_iterator(texts, trainers.WordLevelTrainer(special_tokens=["[UNK]", "[CLS]", "[SEP]"]))
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    folder = tmp_path_factory.mktemp("encoder")
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 128}
    BertModel(BertConfig(vocab_size=1024, max_position_embeddings=64, **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def archive(tmp_path_factory, news, write_jsonl):
    """Enough text for one worker to cut into three ranges."""
    text = "\n\n".join(article["text"] for article in news)
    a_range = -(-LEAST_CHARACTERS // len(text))
    records = [{"id": n, "text": text, "date": "2026-03-15"} for n in range(3 * a_range)]
    return write_jsonl(tmp_path_factory.mktemp("archive") / "a.jsonl", records)


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory, archive, quotemill):
    """The dataset that one worker makes of the archive. Copy it before changing it."""
    dataset = tmp_path_factory.mktemp("undisturbed")
    quotemill("extract", archive, "--output", dataset, "--workers", "1")
    assert len(list(dataset.glob("quotes/*/*"))) == 1
    return dataset


@pytest.fixture(scope="session")
def quotes(rows):
    """The live rows, without the one column that depends on the day of the run."""
    return lambda dataset: rows(dataset, "quotes", "* EXCLUDE ingested_on")


@pytest.fixture(scope="session")
def stricter(tmp_path_factory):
    """A second checkpoint, which reports only the rows that the bundled one is surest of."""
    folder = Path(shutil.copytree(BUNDLED / "en", tmp_path_factory.mktemp("checkpoints") / "stricter"))
    confidence = json.loads((folder / "confidence.json").read_text())
    (folder / "confidence.json").write_text(json.dumps(confidence | {"least": 0.9}))
    return folder


@pytest.fixture(scope="session")
def stance_model(tmp_path_factory):
    from tests.stance_model.tiny import tiny_stance_model

    return tiny_stance_model(tmp_path_factory.mktemp("stance"))


@pytest.fixture
def bundle(stance_model, tmp_path, monkeypatch):
    """Leaves this process no bundled stance model, but the tiny one for each language that it is called with."""
    from quotemill.model.stance import models

    def add(language):
        adapter = shutil.copytree(stance_model.folder.with_name("adapter"), tmp_path / "bundled" / language)
        change_json(adapter / "adapter.json", language=language)

    def made_whole(adapter, name, builder):
        if not (whole := tmp_path / "cache" / name).exists():
            change_json(shutil.copytree(stance_model.folder, whole) / "config.json", language=adapter.language)
        return whole

    monkeypatch.setattr(models, "BUNDLED", tmp_path / "bundled")
    monkeypatch.setattr(models, "made_whole", made_whole)
    return add


def change_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
