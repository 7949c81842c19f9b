"""The annotators are given fictional quotations, marked as: [source] <cue> {content}."""

import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

from quotemill.model.annotators import annotated_rows
from quotemill.model.annotators.keys import content_key, speaker_key
from quotemill.model.quotation import Quotation, Speaker


def quotation_of(marked):
    text, roles = "", {"[": [], "<": [], "{": []}
    for piece in re.split(r"([\[<{].*?[\]>}])", marked):
        if piece[:1] in roles:
            roles[piece[0]].append((len(text), len(text) + len(piece) - 2))
        text += piece[1:-1] if piece[:1] in roles else piece
    kind = "direct" if "{“" in marked else "mixed" if re.search("[“「]", marked) else "indirect"
    return text, Quotation(*map(tuple, roles.values()), context=(0, len(text)), kind=kind, confidence=1)


def annotated(marked, language="en", **changes):
    text, quotation = quotation_of(marked)
    return SimpleNamespace(**annotated_rows(text, language, [replace(quotation, **changes)])[0])


@pytest.mark.parametrize(
    ("marked", "wanted"),
    [
        ("[Lee] <has repeatedly told> us {it works}.", ("tell", "speech", False, True)),
        ("[Lee] <went on to condemn> {the plan}.", ("condemn", "oppose", False, True)),
        ("[Lee] <denied> {that it works}.", ("deny", "speech", True, False)),
        ("[Lee] <did not deny> {that it works}.", ("deny", "speech", False, False)),
        ("[Lee] didn’t <say> {it works}.", ("say", "speech", True, False)),
        ("[Lee] <declined to say> {if it works}.", ("say", "speech", True, False)),
        ("[Nobody] <claims> {it works}.", ("claim", "speech", True, False)),
        ("[Lee] <not only said> {it works}.", ("say", "speech", False, True)),
        ("{It does not work}, [Lee] <said>.", ("say", "speech", False, True)),
        ("If [Lee] <says> {it works}, buy it.", ("say", "speech", False, False)),
        ("[Lee] <might argue> {it works}.", ("argue", "speech", False, False)),
        ("Did [Lee] <say> {it works}?", ("say", "speech", False, False)),
        ("[Lee] <asked> {whether it works}.", ("ask", "question", False, False)),
        ("{“Does it work?”} [Lee] <said>.", ("say", "question", False, False)),
        ("[Lee] <thinks> {it works}.", ("think", "belief", False, False)),
        ("[Lee] <plans to announce> {a deal}.", ("plan", "intent", False, False)),
        ("{“Why trust him?”} [Lee] <asked>. {“He lied to us.”}", ("ask", "question", False, True)),
        ("[Lee] <asked> {whether it was “legal”}.", ("ask", "question", False, False)),
        ("{“It works,”} [Lee] <sings>.", ("sing", "other", False, True)),
        ("[Lee] <fears> {it is “a disaster”}.", ("fear", "feeling", False, True)),
        ("[Lee] <will say>: {“It works.”}", ("say", "speech", False, False)),
        ("[Lee] in May <said> {it works}.", ("say", "speech", False, True)),
        ("[Lee] may <say> {it works}.", ("say", "speech", False, False)),
        ("It isn’t because [Lee] <has explained> {how it works}.", ("explain", "speech", False, False)),
    ],
)
def test_cues(marked, wanted):
    found = annotated(marked)
    assert (found.cue_lemma, found.cue_class, found.negated, found.asserted) == wanted


@pytest.mark.parametrize(
    ("marked", "lemma", "kind", "negated", "asserted"),
    [
        ("[他]回应<称>", "称", "speech", False, True),
        ("[他]<痛批>", "批", "oppose", False, True),
        ("[他]<強調>", "强调", "speech", False, True),
        ("[他]<否認>", "否认", "speech", True, False),
        ("[他]<不否认>", "否认", "speech", False, False),
        ("[他]并未明确<表示>", "表示", "speech", True, False),
        ("[他]拒绝<透露>", "透露", "speech", True, False),
        ("[他]不得不<承认>", "承认", "speech", False, True),
        ("[他]<不讳言>", "讳言", "speech", False, True),
        ("[他]不断<强调>", "强调", "speech", False, True),
        ("[他]<認為>，", "认为", "belief", False, True),
        ("[他]<怀疑>", "怀疑", "belief", False, False),
        ("[他]<不认为>", "认为", "belief", True, False),
        ("如果[他]<说>", "说", "speech", False, False),
        ("[他]<反问>", "问", "question", False, False),
        ("[数据]<显示>", "显示", "evidence", False, True),
        ("[他]：", None, "speech", False, True),
    ],
)
def test_chinese_cues(marked, lemma, kind, negated, asserted):
    found = annotated(marked + "{桥是安全的}。", "zh")
    assert (found.cue_lemma, found.cue_class, found.negated, found.asserted) == (lemma, kind, negated, asserted)


@pytest.mark.parametrize(("cue", "asserted"), [("claims", True), ("denies", False)])
def test_an_inner_quotation_is_asserted_only_if_its_parent_is(cue, asserted):
    text, outer = quotation_of(f"[Lee] <{cue}> {{that Cole said it works}}.")
    _, inner = quotation_of(f"Lee {cue} that [Cole] <said> {{it works}}.")
    rows = annotated_rows(text, "en", [outer, replace(inner, parent=outer)])
    assert [row["asserted"] for row in rows] == [asserted, asserted]


def test_keys_join_spellings_and_part_relatives():
    def keys(*names):
        return len({speaker_key(name, is_person=True) for name in names})

    assert keys("José Núñez", "JOSE NUNEZ", "Jose A. Nunez", "José Antonio Núñez") == 1
    assert keys("Paul Orrin", "Paul Orrin Jr.", "Paul H. W. Orrin", "Mary Orrin") == 4
    assert content_key("“We won’t go,”") == content_key("that WE  won't\ngo") != content_key("We will go")


@pytest.mark.parametrize(
    "same",
    [
        ("“That is a lie”", "That is a lie", "that 'that is a lie.'"),
        ("$1,500.25", "$ 1500.25"),
        ("down -2%", "down −2 %", "down –2％"),
        ("up .5", "up 0.5", "up 0,5"),
        ("the U.S. cover-up of COVID-19", "the US coverup of Covid 19"),
        ("10-15 people, or 5%-10%", "10–15 people or 5% – 10%"),
        ("增长３．５％", "增長3.5%"),
    ],
)
def test_a_content_key_is_the_same_in_any_house_style(same):
    assert len(set(map(content_key, same))) == 1


def test_different_amounts_have_different_content_keys():
    amounts = ["$1.5", "$15", "€15", "15", "-15", "+15", "15%", "1-5", "1/5", "1:5", ".15", "1,500", "1.500", "<15"]
    amounts += ["-$15", "-.15", "10²", "102", "1½", "11/2"]
    for template in ("{} billion", "it was {} in May", "“{}”", "增长{}亿"):
        assert len({content_key(template.format(amount)) for amount in amounts}) == len(amounts)


def test_keys_are_the_same_in_both_scripts():
    assert speaker_key("蘇若嵐", is_person=True) == speaker_key("苏若岚", is_person=True) == "苏若岚"
    assert {speaker_key(f"托马斯{dot}奥雷尔", is_person=True) for dot in "·-・"} == {"托马斯 奥雷尔"}
    assert content_key("「橋是安全的。」") == content_key("桥是安全的") != content_key("桥不是安全的")


@pytest.mark.parametrize(("name", "key"), [("王先生", None), ("张某", None), ("小陈", None), ("蘇若嵐", "苏若岚")])
def test_part_of_a_name_has_no_key_since_many_people_share_it(name, key):
    assert annotated(f"[{name}]<说>{{好}}", "zh", speaker=Speaker(name, "person")).speaker_key == key
