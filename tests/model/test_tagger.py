import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quotemill.model.engines import EngineOptions
from quotemill.model.quotation import pieces
from quotemill.model.tagger import Tagger


def triplets(tagger, text):
    return [(*(pieces(text, spans) for spans in q.roles), q.kind) for q in next(tagger.tag([text]))]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("“We won!” Smith said.", [("Smith", "said", "“We won!”", "direct")]),
        ("😀 Police said the road was shut.", [("Police", "said", "the road was shut", "indirect")]),
        ("Lee said the plan was “a disaster.”", [("Lee", "said", "the plan was “a disaster.”", "mixed")]),
        ("“If it rains,” Lee said, “we stay home.”", [("Lee", "said", "“If it rains,” “we stay home.”", "direct")]),
        (
            "Lee said the bridge was safe, but Cole warned that it could close.",
            [("Lee", "said", "the bridge was safe", "indirect"), ("Cole", "warned", "that it could close", "indirect")],
        ),
        (
            "Lee said, “The school will close!\n\n“Nobody wanted this.”",
            [("Lee", "said", "“The school will close! “Nobody wanted this.”", "direct")],
        ),
        (
            "“It is late,” Lee said.\n\n“The roof leaks!\n\n“We will mend it,” Cole said.",
            [
                ("Lee", "said", "“It is late,”", "direct"),
                ("Cole", "said", "“The roof leaks! “We will mend it,”", "direct"),
            ],
        ),
        ("The jury heard that the till was empty.", [(None, "heard", "that the till was empty", "indirect")]),
        ("The court was told that the gate was open.", [(None, "was told", "that the gate was open", "indirect")]),
        ("The judge sentenced Bo Lind to two years in prison.", []),
        ("The train left at noon.", []),
        (" \n", []),
    ],
)
def test_quotations_are_found_and_linked(tagger, text, wanted):
    assert triplets(tagger, text) == wanted


def test_a_quotation_longer_than_a_window_keeps_its_speaker(tagger):
    speech = "“" + "We will mend the roads, and we will pay for it. " * 30 + "That is my promise,”"
    assert triplets(tagger, f"{speech} Mayor Lee said.") == [("Mayor Lee", "said", speech, "direct")]


def test_no_place_in_a_long_paragraph_loses_a_quotation(tagger):
    for filler in range(20, 45):
        text = "The rain fell again. " * filler + "“The dam will hold,” the chief engineer said. The sun came out."
        assert triplets(tagger, text) == [("the chief engineer", "said", "“The dam will hold,”", "direct")]


def test_context_is_the_sentences_around_the_quotation(tagger):
    text = "It was late. Dr. Lee said the U.S. team had left. Nobody followed."
    ((quotation,),) = tagger.tag([text])
    assert quotation.columns(text)["context"] == "Dr. Lee said the U.S. team had left."


def test_rows_do_not_depend_on_neighbours_order_or_threads(tagger, news):
    texts = [article["text"] for article in news] + ["", "\n\n".join(article["text"] for article in news)]
    alone = {text: next(tagger.tag([text])) for text in texts}
    mixed = random.Random(0).sample(texts * 3, len(texts) * 3)
    wanted = [alone[text] for text in mixed]
    assert list(tagger.tag(mixed)) == wanted
    assert list(Tagger.load(options=EngineOptions(threads=2)).tag(mixed)) == wanted
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(lambda text: next(tagger.tag([text])), mixed)) == wanted


@given(st.lists(st.sampled_from(["Lee ", "said ", "“", "”", '"', "it is over", ". ", "\n\n", ": ", "\ud800", "字"])))
def test_any_text_gives_well_formed_rows(tagger, parts):
    text = "".join(parts)
    for quotation in next(tagger.tag([text])):
        edges = [edge for span in sorted(sum(quotation.roles, ())) for edge in span]
        assert quotation.content
        assert 0 <= quotation.confidence <= 1
        assert [0, quotation.context[0], *edges, quotation.context[1], len(text)] == sorted(
            [0, *quotation.context, *edges, len(text)]
        )
