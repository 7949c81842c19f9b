import random
import zlib

import pytest

from quotemill.model.errors import QuotemillError
from quotemill.model.quotation import Triplet, pieces
from quotemill.model.training.compose import compose
from quotemill.model.training.corpora import read_corpora
from quotemill.model.training.recipe import RECIPES, read_recipe

TEXT = "“Yes,”\r\nAnn said, “we go.”"
SPANS = "T1\tSource 8 11\tAnn\nT2\tCue 12 16\tsaid\nT3\tContent 0 6;18 26\t“Yes,” “we go.”\n"
WANTED = (Triplet(((8, 11),), ((12, 16),), ((0, 6), (18, 26))),)


def brat(folder, labels, text_name="a.txt", labels_name="a.ann"):
    for name, content in ((text_name, TEXT), (labels_name, labels)):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content.encode())
    return read_corpora([folder])


@pytest.mark.parametrize(
    "links",
    [
        "T4\tAttribution 12 16\tsaid\nE1\tAttribution:T4 Content:T3 Cue:T2 Source:T1\n#1\tAnnotatorNotes T1\tfine\n",
        "R1\tSays Arg1:T2 Arg2:T3\nR2\tBy Arg1:T2 Arg2:T1\n",
        "",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_brat_events_relations_and_bare_spans_give_the_triplet(tmp_path, links, line_end):
    (article,) = brat(tmp_path, (SPANS + links).replace("\n", line_end))
    assert (article.triplets, article.linked) == (WANTED, bool(links))


def test_polnears_layout_gives_an_article_once_however_many_labelled_it(tmp_path):
    brat(tmp_path, SPANS, "text/my_story.txt", "attributions/my_story_aaaa.ann")
    (article,) = brat(tmp_path, "", "text/my_story.txt", "attributions/my_story_bbbb.ann")
    assert article.triplets == WANTED


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("T4\tSource 7 10\tAnn", "offsets 7 10 hold"),
        ("T4\tSource 70 73\tAnn", "offsets 70 73 hold"),
        ("T4\tSauce 8 11\tAnn", "unknown label 'Sauce'"),
        ("T4 Source 8 11 Ann", "expected an id, a tab"),
        ("E1\tAttribution:T9 Cue:T2", "there is no T9"),
    ],
)
def test_a_wrong_brat_line_is_named(tmp_path, line, complaint):
    with pytest.raises(QuotemillError, match=f"a.ann, line 4: {complaint}"):
        brat(tmp_path, SPANS + line)


def test_token_lines_become_running_text(tmp_path, write_jsonl):
    tokens = ["``", "I", "ca", "n't", ",", "''", "said", "Ann", "."]
    labels = ["B-content", *["I-content"] * 5, "B-cue", "B-source", "O"]
    (article,) = read_corpora([write_jsonl(tmp_path / "a.txt", [{"tokens": tokens, "labels": labels}])])
    assert article.text == "“I can't,” said Ann."
    assert [pieces(article.text, spans) for spans in article.triplets[0].roles] == ["Ann", "said", "“I can't,”"]


@pytest.mark.parametrize(
    ("record", "complaint"),
    [
        ({"tokens": ["a"], "labels": ["B-who"]}, "unknown label 'B-who'"),
        ({"tokens": ["a"], "labels": []}, "1 tokens have 0 labels"),
        ({"text": "abc", "quotes": [{"cue": [[1, 9]]}]}, r"the cue span \[1, 9\]"),
        ({"text": "abc", "quotes": [{"cue": [1, 2]}]}, "the cue span 1 "),
        ({"text": "abc", "quotes": [{"verb": [[1, 2]]}]}, "unknown label 'verb'"),
        ({"body": "abc"}, "expected .* found body"),
    ],
)
def test_a_wrong_json_line_is_named(tmp_path, write_jsonl, record, complaint):
    with pytest.raises(QuotemillError, match=f"a.jsonl, line 2: {complaint}"):
        read_corpora([write_jsonl(tmp_path / "a.jsonl", [{"text": "", "quotes": []}, record])])


def test_composed_passages_have_their_spans_in_place(data):
    articles = read_corpora([data / "polnear" / "dev"])
    passages = compose(articles, 300, random.Random(0))
    found = [[pieces(each.text, spans) or "" for spans in t.roles] for each in passages for t in each.triplets]
    assert sum(cue == ":" and source.isupper() for source, cue, _ in found) > 10
    assert sum(not cue and content[0] + content[-1] == "“”" for _, cue, content in found) > 10
    assert not any("{" in each.text or "[cue" in each.text for each in passages)


@pytest.mark.parametrize("path", sorted(RECIPES.glob("*.toml")), ids=lambda path: path.stem)
def test_a_bundled_recipe_can_be_read_and_changed(path):
    recipe = read_recipe(path.stem, ["model.head=crf", "training.epochs=7", "training.freeze_embeddings=true"])
    assert (recipe.model.head, recipe.training.epochs, recipe.training.freeze_embeddings) == ("crf", 7, True)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("model.head=tail", "head is 'tail'"),
        ("model.heads=crf", "unknown setting 'heads'"),
        ("training.epochs=many", "wrong type"),
        ("epochs=2", r"belongs under \[model\], \[training\], "),
        ("training.epochs", "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_named(change, complaint):
    with pytest.raises(QuotemillError, match=complaint):
        read_recipe("small", [change])


def test_labels_without_a_text_take_it_from_an_archive(tmp_path, write_jsonl):
    labels = write_jsonl(tmp_path / "a.jsonl", [{"id": "a", "crc32": zlib.crc32(TEXT.encode()), "quotes": []}])
    assert read_corpora([labels], {"a": TEXT})[0].text == TEXT
    with pytest.raises(QuotemillError, match=r"a\.jsonl, line 1: .* --texts"):
        read_corpora([labels])
    with pytest.raises(QuotemillError, match="not the one that was labelled"):
        read_corpora([labels], {"a": f" {TEXT}"})
