import json

import pytest


@pytest.fixture(scope="module")
def folder(tmp_path_factory, quotemill, toy_articles, toy_encoder, write_jsonl):
    """A corpus, a recipe, and a checkpoint trained on them."""
    folder = tmp_path_factory.mktemp("training")
    for seed, (split, count) in enumerate((("train", 24), ("dev", 8), ("test", 8))):
        write_jsonl(folder / "corpus" / f"{split}.jsonl", toy_articles(count, seed))
    (folder / "toy.toml").write_text(
        f'[model]\nencoder = "{toy_encoder}"\ncell_size = 16\nwindow = 64\n'
        "[training]\nepochs = 8\nbatch_tokens = 64\nencoder_rate = 5e-3\nhead_rate = 1e-2\nrestyled = 0\n"
    )
    assert "Epoch 8 of 8" in quotemill("train", "corpus", "--recipe", "toy.toml", "--output", "big", cwd=folder).stderr
    return folder


def test_a_pruned_student_learns_from_its_teacher_and_extracts(folder, quotemill, toy_articles, write_jsonl, rows):
    write_jsonl(folder / "pool.jsonl", [{"text": article["text"]} for article in toy_articles(70, 9)])
    arguments = "pool.jsonl --teacher big --start-from big --gold corpus --recipe toy.toml --output small"
    changes = "--set training.kept_heads=0.5 --set training.gold_repeats=0 --set training.epochs=2"
    quotemill("distill", *arguments.split(), *changes.split(), cwd=folder)
    scored = quotemill("evaluate", "corpus", "--split", "test", "--checkpoint", "small", "--json", cwd=folder)
    assert json.loads(scored.stdout)["triplet"]["f1"] > 80
    quotemill("extract", "corpus/test.jsonl", "--output", "out", "--checkpoint", "small", "--engine=torch", cwd=folder)
    assert {row["cue"] for row in rows(folder / "out", "quotes")} == {"said", "added", "warned"}


def test_evaluate_lists_errors_and_draws(folder, quotemill, write_jsonl):
    wrong = {"id": "w", "text": "Cy Moss said the road is shut.", "quotes": [{"content": [[0, 2]]}]}
    write_jsonl(folder / "wrong.jsonl", [wrong])
    shown = quotemill(
        "evaluate", "wrong.jsonl", "--checkpoint", "big", "--errors", "--plots", "plots", cwd=folder
    ).stdout
    assert "w: missed\n  labelled - | - | Cy\n" in shown
    assert "found    Cy Moss | said | the road is shut\n" in shown
    for name in ("attention.png", "transitions.png"):
        assert (folder / "plots" / name).read_bytes().startswith(b"\x89PNG")
    assert ">Moss  I-source</text>" in (folder / "plots" / "attention-example.svg").read_text()


def test_speakers_are_trained_on_spans_that_stay_and_outlive_slimming(folder, quotemill, toy_speakers, write_jsonl):
    for seed, (split, count) in enumerate((("train", 40), ("dev", 12))):
        write_jsonl(folder / "who" / f"{split}.jsonl", toy_speakers(count, seed))
    arguments = "--speakers who --start-from big --set speakers.size=32 --set speakers.batch_words=60 --output named"
    assert "names_right" in quotemill("train", *arguments.split(), cwd=folder).stdout
    assert len({(folder / name / "weights.safetensors").read_bytes() for name in ("big", "named")}) == 1
    scored = quotemill("evaluate", "who", "--speakers", "--checkpoint", "named", "--json", cwd=folder)
    figures = json.loads(scored.stdout)
    assert figures["names_right"] > 90
    assert figures["names_wrong"] < 10
    both = "corpus --speakers who --start-from named --output lost"
    assert "too few to replace" in quotemill("train", *both.split(), cwd=folder, status=1).stderr

    changes = "--set training.composed=0 --set training.batch_tokens=64 --set training.kept_heads=0.5"
    slimming = f"corpus --start-from named --recipe slim {changes} --output slim"
    quotemill("train", *slimming.split(), cwd=folder)
    assert json.loads((folder / "slim/config.json").read_text())["encoder"]["layer_sizes"] == [[16, 64]] * 2
    scored = quotemill("evaluate", "who", "--speakers", "--checkpoint", "slim", "--json", cwd=folder)
    assert json.loads(scored.stdout)["names_right"] > 90
