"""The bundled resolvers on fictional texts that they were not trained on. A learned model may miss a few."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quotemill.model.quotation import pieces
from quotemill.model.tagger import Tagger

SAID = "said the talks were over."
ENGLISH = [
    (f"Finance Minister Ana de Witt arrived on Monday.\n\nShe {SAID}", "Ana de Witt", "person"),
    (f"On Monday Sen. Paul J. Orrin Jr. won the vote.\n\nMr. Orrin {SAID}", "Paul J. Orrin Jr.", "person"),
    (f"Sen. Paul Orrin met Gov. Tim Vance on Monday.\n\nThe senator {SAID}", "Paul Orrin", "person"),
    (f"Coach Seo Min-jae watched from the stand.\n\nSeo {SAID}", "Seo Min-jae", "person"),
    (f"The envoy, Karim al-Dabbous, landed at noon.\n\nDabbous {SAID}", "Karim al-Dabbous", "person"),
    (f"Mayor Inés Roldán Ferrer left early.\n\nRoldán {SAID}", "Inés Roldán Ferrer", "person"),
    (f"Edith Marlowe MP {SAID}", "Edith Marlowe", "person"),
    (f"Her lawyer, Sam Roake, {SAID}", "Sam Roake", "person"),
    (f"Mary Holt of the Tarn Institute {SAID}", "Mary Holt", "person"),
    ("MARY HOLT: The talks are over.", "Mary Holt", "person"),
    (f"Reporters met Mary Holt, who {SAID}", "Mary Holt", "person"),
    (f"Paul Orrin met Mary Holt on Monday.\n\nShe {SAID}", "Mary Holt", "person"),
    (f"“Tim Vance lied,” Paul Orrin said.\n\nHe {SAID}", "Paul Orrin", "person"),
    (f"Paul Orrin and his wife Mary Orrin left at noon.\n\nMrs. Orrin {SAID}", "Mary Orrin", "person"),
    (
        f"Paul Orrin said the mill would open.\n\nREAD MORE: Tim Vance quits the board\n\nHe {SAID}",
        "Paul Orrin",
        "person",
    ),
    (f"The Tarn River Authority {SAID}", "Tarn River Authority", "organisation"),
    (f"Northwick Airways cut 200 flights on Monday.\n\nThe airline {SAID}", "Northwick Airways", "organisation"),
    (f"The Lakeland Health Agency (LHA) met on Monday.\n\nThe LHA {SAID}", "Lakeland Health Agency", "organisation"),
    (f"Corvane Steel issued a statement on Monday.\n\nThe statement {SAID}", "Corvane Steel", "organisation"),
    (f"A spokesman for Paul Orrin {SAID}", None, "person"),
    (f"Senate Democrats {SAID}", None, "group"),
    (f"Critics {SAID}", None, "group"),
    (f"Two people familiar with the matter {SAID}", None, "anonymous"),
    (f"A new report {SAID}", None, "document"),
]
STATED = "表示，大桥是安全的。"
CHINESE = [
    (f"交通局副局长周启澜{STATED}", "周启澜", "person"),
    (f"市議員林芷蘅昨天到場。她{STATED}", "林芷蘅", "person"),
    (f"赶到现场的律师欧阳明远{STATED}", "欧阳明远", "person"),
    (f"立委蘇若嵐昨天視察大橋。蘇{STATED}", "蘇若嵐", "person"),
    (f"教授托马斯·奥雷尔昨天来访。奥雷尔{STATED}", "托马斯·奥雷尔", "person"),
    (f"居民王先生{STATED}", "王先生", "person"),
    (f"临澜市港务局{STATED}", "临澜市港务局", "organisation"),
    (f"知情人士{STATED}", None, "anonymous"),
    (f"不少市民{STATED}", None, "group"),
    (f"一名值班医生{STATED}", None, "person"),
]


def rows(tagger, text):
    return next(tagger.tag([text]))


@pytest.mark.parametrize(("language", "cases"), [("en", ENGLISH), ("zh", CHINESE)])
def test_nine_speakers_in_ten_are_right(language, cases):
    found = Tagger.load(language).tag(text for text, _, _ in cases)
    speakers = [quotations[-1].speaker[:2] if quotations else None for quotations in found]
    wrong = [
        (text, speaker) for (text, *wanted), speaker in zip(cases, speakers, strict=True) if speaker != tuple(wanted)
    ]
    assert len(wrong) <= len(cases) / 10, wrong


@pytest.mark.parametrize(
    ("text", "role"),
    [
        (f"Deputy Secretary of Commerce Mary Holt {SAID}", "Deputy Secretary of Commerce"),
        (f"They waited for White House budget director Mary Holt. Mrs. Holt {SAID}", "White House budget director"),
        (f"Mary Holt, a harbour pilot, {SAID}", "harbour pilot"),
        (f"A senior official {SAID}", "senior official"),
        (f"Ms. Holt {SAID}", None),
    ],
)
def test_a_role_is_whole_or_null(tagger, text, role):
    assert rows(tagger, text)[-1].speaker.role == role


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("“The mill will close,” Mary Holt said, according to the Tarn Gazette.", "“The mill will close,”"),
        ("“The mill will close,” Tim Vance quoted Mary Holt as saying.", "“The mill will close,”"),
        ("The Tarn Gazette reported that Mary Holt said the mill would close.", "the mill would close"),
        ("“Then Mary Holt told me, ‘The mill will close,’” Tim Vance said.", "‘The mill will close,’"),
    ],
)
def test_a_relayed_quotation_is_a_row_of_its_own(tagger, text, content):
    outer, inner = rows(tagger, text)
    assert (inner.speaker.name, pieces(text, inner.content)) == ("Mary Holt", content)
    assert inner.parent.roles == outer.roles
    assert outer.parent is None
    assert outer.speaker.name in ("Tim Vance", "Tarn Gazette")


def test_different_middle_initials_are_different_people(tagger):
    found = rows(tagger, f"Tim A. Roake {SAID}\n\nTim B. Roake {SAID}")
    assert [quotation.speaker.name for quotation in found] == ["Tim A. Roake", "Tim B. Roake"]


def test_a_speakers_own_words_are_no_inner_quotation(tagger):
    assert len(rows(tagger, "“I say that we should close the mill,” Mary Holt said.")) == 1


@pytest.mark.parametrize("gap", [" ", "\n\n"])
def test_an_embedded_tweet_belongs_to_its_signature(tagger, gap):
    text = (
        f"It rained all day.\n\nOur doors stay shut. Sorry!{gap}— Mary Holt (@mholt) June 2, 2022\n\nThe shop is old."
    )
    (tweet,) = rows(tagger, text)
    assert (tweet.speaker.name, pieces(text, tweet.content)) == ("Mary Holt", "Our doors stay shut. Sorry!")


def test_furniture_gives_no_quotation(tagger):
    link = "READ MORE: Tim Vance says the board must resign"
    text = f"The mill shut on Monday.\n\n{link}\n\nMary Holt said it would open again."
    assert [quotation.speaker.name for quotation in rows(tagger, text)] == ["Mary Holt"]


def test_a_long_text_is_resolved_in_sections(tagger, monkeypatch):
    text = f"Engineer Mary Holt inspected the dam. Holt {SAID}\n\n" * 30
    monkeypatch.setattr("quotemill.model.speakers.attribution._SECTION", 100)
    assert [quotation.speaker.name for quotation in rows(tagger, text)] == ["Mary Holt"] * 30


PIECES = [
    "Mary Holt ",
    "Holt ",
    "he ",
    "said ",
    "“",
    "”",
    "‘",
    "’",
    "it is over",
    ". ",
    ", ",
    "\n\n",
    "that ",
    "quoted ",
]
PIECES += ["as saying ", "according to the Post", "— Bo (@bo) May 1, 2020", "王", "\u0301", "''"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gives_well_formed_speakers(tagger, text):
    found = rows(tagger, text)
    assert len({quotation.roles for quotation in found}) == len(found)
    for quotation in found:
        name, kind, _, confidence = quotation.speaker
        assert kind in ("person", "organisation", "document", "group", "anonymous", "unknown")
        assert (name is None) == (confidence is None)
        assert name is None or (0.5 <= confidence <= 1 and name.split()[0][:2].lower() in text.lower())
        if parent := quotation.parent:
            assert parent.roles in [each.roles for each in found if not each.parent]
            assert all(any(a <= start < end <= b for a, b in parent.content) for start, end in sum(quotation.roles, ()))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (f"President Orrin landed with first lady Mary Orrin.\n\nPresident Orrin {SAID}", "Orrin"),
        (f"Mary Orrin opened her shop. Her father came too.\n\nMr. Orrin {SAID}", "Orrin"),
        (f"Paul Orrin won. Mr. Orrin thanked his wife.\n\nMrs. Orrin {SAID}", "Orrin"),
        (f"Mary Orrin won the vote.\n\nOrrin {SAID}", "Mary Orrin"),
        (f"Ngozi Orrin won the vote.\n\nMs Orrin {SAID}", "Ngozi Orrin"),
    ],
)
def test_nobody_gets_the_words_of_a_relative_who_has_no_full_name(tagger, text, name):
    assert next(tagger.tag([text]))[-1].speaker.name == name
