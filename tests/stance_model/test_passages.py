"""What is taken to be about a target, and what the model is shown. All the news here is fictional."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quotemill.model.errors import QuotemillError
from quotemill.model.quotation import Quotation, Speaker
from quotemill.model.stance.passages import Passage, passages, voices
from quotemill.model.stance.target import Target


def quotation(text, source, cue, content, name=None, role=None):
    at = text.index(content)

    def nearest(part):
        start = text.find(part, at) if content.startswith("“") else text.rfind(part, 0, at + len(part))
        return ((start, start + len(part)),)

    return Quotation(
        source=nearest(source),
        cue=nearest(cue),
        content=nearest(content),
        context=(0, len(text)),
        kind="direct",
        confidence=1.0,
        speaker=Speaker(name, "person", role),
    )


@pytest.mark.parametrize(
    ("target", "text", "named"),
    [
        (Target("wind farms"), "A WIND-FARM is planned.", True),
        (Target("the ferry subsidy"), "Ferry subsidies will end.", True),
        (Target("José Núñez"), "Jose Nunez won.", True),
        (Target("ferry"), "The ferryman left.", False),
        (Target("EU"), "The museum and Europe.", False),
        (Target("the wall"), "Wall Street fell.", False),
        (Target("Tarncare", ("Harbour Health Act",)), "the harbour health act", True),
        (Target("Ferries are a serious danger"), "He saw no danger in the ferry.", True),
        (Target("Ferries are a serious danger"), "There is a serious danger of rain.", False),
        (Target("ferry danger"), "A ferry." + " Rain fell." * 40 + " A danger.", False),
        (Target("C++ (and) [x"), "c++ (and) [x", True),
        (Target("渡轮补贴"), "市府取消渡輪補貼。", True),
        (Target("应该取消渡轮补贴"), "市府应该修路。", False),
        (Target("WHO"), "据WHO统计", True),
    ],
)
def test_a_target_is_named_however_the_news_spells_it(target, text, named):
    assert target.may_be_in(None, text) is named
    assert target.may_be_in(text, "") is named


@settings(max_examples=200)
@given(st.text(max_size=30), st.text(min_size=1, max_size=30).filter(lambda name: any(map(str.isalnum, name))))
def test_any_name_is_found_where_it_stands(before, name):
    try:
        target = Target(name)
    except QuotemillError:  # Such as a lone mark that counts as a digit.
        return
    text = f"{before} {name}"
    assert target.is_named_in(text)
    assert any(len(before) < start < len(text) for start in target.hints_in(text))


@pytest.mark.parametrize(("name", "also"), [("", ()), (" ?! ", ()), ("a" * 201, ()), ("a", ("",)), ("a", ("b",) * 101)])
def test_a_target_that_names_nothing_is_refused(name, also):
    with pytest.raises(QuotemillError):
        Target(name, also)


def test_a_quotation_that_says_only_this_plan_is_judged_with_what_came_before():
    text = "The city will build a dam. Sen. Ida Tarn (R-Ohio) is against. “This plan is a folly,” Tarn said."
    found = [quotation(text, "Tarn", "said", "“This plan is a folly,”", "Ida Tarn")]
    assert passages(Target("dam"), "Tarn on the attack", text, found) == {
        0: Passage(
            title="the speaker on the attack",
            before="The city will build a dam. the speaker is against.",
            cue="said",
            content="“This plan is a folly,”",
        )
    }


def test_a_voice_is_one_named_speakers_and_the_unnamed_stand_alone():
    text = "Tarn said the dam is dear. Orr said it is cheap. She said it leaks. One said yes. Another said no."
    found = [
        quotation(text, "Tarn", "said", "the dam is dear", "Ida Tarn"),
        quotation(text, "Orr", "said", "it is cheap", "Bo Orr"),
        quotation(text, "She", "said", "it leaks", "Ida Tarn"),
        quotation(text, "One", "said", "yes"),
        quotation(text, "Another", "said", "no."),
    ]
    assert [list(voice) for voice in voices(Target("dam"), "", text, found)] == [[0, 2], [1], [3], [4]]


def test_a_passage_shows_where_its_pieces_were_joined():
    text = "“The dam,” Tarn said, “is a folly.”"
    found = replace(quotation(text, "Tarn", "said", "“The dam,”"), content=((0, 10), (22, 35)))
    assert passages(Target("dam"), "", text, [found])[0].content == "“The dam,” … “is a folly.”"


def test_the_same_words_make_the_same_passage_whoever_says_them():
    def seen(source, name, role):
        text = f"A dam is planned, and {source} said it was dear. {source} added that it would fail."
        found = [
            quotation(text, source, "said", "it was dear", name, role),
            quotation(text, source, "added", "that it would fail", name, role),
        ]
        return passages(Target("dam"), f"{name} speaks", text, found)

    assert seen("Green leader Ida Tarn", "Ida Tarn", "Green leader") == seen("Bo Li, a banker,", "Bo Li", "banker")


def test_a_passing_mention_reaches_only_the_quotations_near_it():
    text = "Tarn said it was dear, of the dam." + " Rain fell." * 120 + " Li said the roads were wet."
    found = [quotation(text, "Tarn", "said", "it was dear"), quotation(text, "Li", "said", "the roads were wet")]
    assert list(passages(Target("dam"), "A wet day", text, found)) == [0]
    assert list(passages(Target("dam"), "Dam row", text, found)) == [0, 1]
    assert passages(Target("ferry"), "Dam row", text, found) == {}


@pytest.mark.parametrize(
    ("speaker", "judged"), [("Ida Tarn", False), ("Ida B. Tarn", False), ("Tarn", False), ("Olav Tarn", True)]
)
def test_nobody_takes_a_stance_on_themselves_but_a_relative_may(speaker, judged):
    text = f"Ida Tarn is standing. {speaker} said Tarn would win."
    found = passages(Target("Ida Tarn"), None, text, [quotation(text, speaker, "said", "Tarn would win", speaker)])
    assert [(each.before, each.content) for each in found.values()] == [
        ("Ida Tarn is standing.", "Tarn would win")
    ] * judged
