"""Who is one speaker across articles. All of the news is fictional."""

import gzip
import json
import random
import re
from collections import defaultdict

import pytest

from tests.analytics.conftest import Marked


def story(name, role="", before="", source=None):
    return f"{before} [{source or name}] <said> {{the quay is shut}}. | {name} | {role}".lstrip()


def body(name, before=""):
    return story(name, "org", before)


ONE = {
    "a nickname and an initial": [
        *[story("Chuck Orrinsky", "Sen.")] * 2,
        story("Charles Orrinsky", "senator"),
        story("Charles E. Orrinsky"),
    ],
    "a nickname in one article": [story("Mike Tarnberg", before="Michael Tarnberg left."), story("Michael Tarnberg")],
    "a role's acronym": [story("Tim Quayson", "National Harbour Council aide"), story("Timothy Quayson", "NHC head")],
    "a formal junior": [story("Joe Bidwell", "Vice Admiral"), story("Joseph R. Bidwell Jr.", "Vice Admiral")],
    "a hyphen": [story("Pak Dong-su"), story("Pak Dong Su"), story("Pak Dongsu")],
    "family name first": [story("Morita Kenzo", "trade envoy"), story("Kenzo Morita", "Japan's trade envoy")],
    "the Arabic article": [story("Nabil al-Khayyat"), story("Nabil Al Khayyat"), story("Nabil Khayyat")],
    "a patronymic": [story("Faris bin Zubair", "Crown Prince"), story("Faris bin Zubair Al Marri", "crown prince")],
    "a particle": [*[story("Joost van Deurne")] * 2, story("Joost Van Deurne"), story("Van Deurne"), story("Deurne")],
    "a second surname": [
        story("Inés Barreda", "labour minister"),
        story("Ines Barreda Quiroga", "Minister of Labour"),
        story("Barreda Quiroga", "Labour Minister"),
    ],
    "transliteration": [story("Mohammed Zerouki", "governor"), story("Muhamad Zeruki", "Gov.")],
    "an initial for the given name": [story("R. Venkatappa", "collector"), story("Ravi Venkatappa", "Collector")],
    "a lone given name, by its role": [story("Somchai Wattanakul", "Premier"), story("Somchai", "premier")],
    "a known name": [story("Budi Santoso", before="Budi Santoso, known as Busan, left."), story("Busan")],
    "a name said twice": [story("Greg Walloway"), story("Greg Walloway Gregory")],
    "a person taken for a body": [*[story("Elsa van Musker")] * 2, body("Elsa van Musker")],
    "both scripts": [story("陳國華"), story("陈国华")],
    "a foreign surname in Chinese": [*[story("約翰·塔恩伯格")] * 3, story("塔恩伯格")],
    "a reordered body": [
        body("Justice Department", "In Washington,"),
        body("Department of Justice", "Americans asked the DOJ."),
        body("U.S. Department of Justice"),
        body("DOJ"),
        body("Justice Department"),
    ],
    "a country's ministry": [
        body("Kenya's Health Ministry"),
        body("Kenyan Ministry of Health"),
        body("Health Ministry", "NAIROBI -"),
    ],
    "a spelling and an acronym": [
        body("World Tide Organisation", "The World Tide Organisation (WTDO) met."),
        body("World Tide Organization"),
        body("WTDO"),
    ],
    "a name cut short, with the same acronym": [
        body("Fund for Reef Care", "In Fiji, the Fund for Reef Care (FRC) met."),
        body("Fund for Reef Care and Repair", "In Fiji, the Fund for Reef Care and Repair (FRC) met."),
        body("FRC", "In Fiji,"),
    ],
    "a company": [body("Northwick Airways Ltd"), body("Northwick Airways")],
    "a country": [body("UK"), body("Britain"), body("United Kingdom")],
    "a Chinese abbreviation": [body("中央港務委員會", "中央港務委員會開會。港委會休會。"), body("港委会")],
    "a Chinese ministry": [body("中國外交部"), body("外交部", "北京消息。")],
}

SEVERAL = {
    "a nickname alone": [story("Bob Lee"), story("Robert Lee")],
    "a nickname with other roles": [story("Bill Harrowby", "nurse"), story("William Harrowby", "banker")],
    "a nickname with a vague role": [story("Tom Aldersey", "director"), story("Thomas Aldersey", "director")],
    "a nickname of the other gender": [
        story("Alex Brindlow", "coach", source="she"),
        story("Alexander Brindlow", "coach", source="he"),
    ],
    "two middle initials": [story(name, "mayor") for name in ("Tim A. Roake", "Tim E. Roake", "Tim Roake")],
    "a run of initials": [story(name, "President") for name in ("Paul W. Bushby", "Paul H.W. Bushby")],
    "a son": [story("Dale Trumbo", "President"), story("Dale Trumbo Jr.", "President's son")],
    "middle syllables": [story(name, "minister") for name in ("Tan Kok Wah", "Tan Kim Wah", "Tan Wah")],
    "father and son by patronymic": [
        story("Hamad bin Rakan Al Dosari", "Emir"),
        story("Tamim bin Hamad bin Rakan Al Dosari", "Emir"),
    ],
    "brothers": [story("Saad bin Talal", "deputy governor"), story("Saud bin Talal", "deputy governor")],
    "two second surnames": [story(f"Luis Lacasta {each}".strip(), "President") for each in ("Pou", "Herrera", "")],
    "a vowel in a Chinese name": [story(name, "vice minister") for name in ("Liu Zhenmin", "Liu Zhanmin")],
    "two Chinese syllables": [story(name, "vice minister") for name in ("Yang Li", "Li Yang")],
    "a feminine ending": [story("Sasha Ivanchev", "skater"), story("Sasha Ivancheva", "skater")],
    "transliteration alone": [story("Sergey Dobrynin"), story("Sergei Dobrynin")],
    "name order alone": [story("Ryan Paulet"), story("Paulet Ryan")],
    "a regnal number": [story("Idris", "King"), story("Idris I", "King"), story("Idris II", "King")],
    "supreme courts": [
        body("U.S. Supreme Court"),
        body("Supreme Court", "Florida's Supreme Court sat."),
        body("Supreme Court", "In New Jersey, the state Supreme Court sat."),
        body("Supreme Court", "NEW DELHI -"),
        body("Supreme Court of Georgia", "In Tbilisi,"),
        body("Supreme Court of Georgia", "In Texas and Ohio,"),
    ],
    "police": [body("National Police", each) for each in ("In Peru,", "In Kigali,", "In Manila,", "")],
    "a ministry in another country's sentence": [
        body("Foreign Ministry", "Chile and Chile's ports. Chileans in Chile met. In Moscow,"),
        body("Chilean Foreign Ministry"),
    ],
    "an acronym in another country": [
        body("Press Tower of India", "In India, the Press Tower of India (PTI) moved."),
        body("PTI", "In Pakistan,"),
    ],
    "papers": [body(name) for name in ("New York Times", "Times", "Time", "Kuwait News Agency", "Kuwait")],
    "universities": [body("University of Washington"), body("Washington University")],
    "Chinese ministries": [body("國防部", "台北消息。"), body("国防部", "北京消息。"), body("美国国防部")],
    "Chinese banks": [body("中国人民银行", "中国人民银行约谈中国银行。"), body("中国银行")],
}


@pytest.fixture(scope="module")
def speakers_of(tmp_path_factory):
    """For each case, the id and name of each story's speaker. The cases share a dataset."""
    marked, cases = Marked(tmp_path_factory.mktemp("identity") / "dataset"), ONE | SEVERAL
    every = [(case, each) for case, stories in cases.items() for each in stories]
    marked.night(*(each for _, each in every))
    rows = marked.ask("SELECT speaker_id, speaker FROM current_quotes ORDER BY split_part(url, '/', -1)::INT")
    return {case: [row for row, (own, _) in zip(rows, every, strict=True) if own == case] for case in cases}


@pytest.mark.parametrize("case", ONE)
def test_forms_of_one_name_are_joined(speakers_of, case):
    assert len(set(speakers_of[case])) == 1


@pytest.mark.parametrize("case", SEVERAL)
def test_others_are_kept_apart_under_names_of_their_own(speakers_of, case):
    ids, names = zip(*speakers_of[case], strict=True)
    assert len(set(ids)) == len(set(names)) == len(SEVERAL[case])


def test_a_speaker_goes_by_the_commonest_whole_name_and_a_namesake_shows_its_place(speakers_of):
    assert speakers_of["a nickname and an initial"][-1] == ("chuck orrinsky", "Chuck Orrinsky")
    assert speakers_of["supreme courts"][1][1] == "Supreme Court (Florida, United States)"
    assert speakers_of["supreme courts"][3] == ("supreme court india", "Supreme Court (India)")


def test_each_mention_of_a_shared_surname_goes_by_its_own_article(marked):
    marked.night(
        *[story("Milt Romsey", source="he"), story("Romsey", source="he"), story("Ada Romsey", source="she")] * 3,
        story("Romsey"),
        *[story("Hilda Clinch", "senator", source="she"), story("Boris Clinch", "judge", source="he")] * 3,
        story("Clinch", source="she"),
        story("Clinch", "Judge"),
        story("Clinch"),
    )
    assert marked.ask("SELECT speaker, quotations, gender FROM speakers ORDER BY speaker") == [
        ("Ada Romsey", 3, "female"),
        ("Boris Clinch", 4, "male"),
        ("Clinch", 1, None),
        ("Hilda Clinch", 4, "female"),
        ("Milt Romsey", 7, "male"),
    ]


def test_stray_words_beside_a_name_neither_part_it_nor_join_it_to_another(marked):
    stray = ["Ned Crozier Marco Rubello", "Ned Crozier Tuesday", "Ned Crozier Senate"]
    names = [*["Ned Crozier"] * 3, *["Ned J. Crozier"] * 2, *["Marco Rubello"] * 3, *stray]
    marked.night(*(story(name, "Sen.") for name in names))
    counts = dict(marked.ask("SELECT speaker, quotations FROM speakers"))
    assert (counts["Ned Crozier"], counts["Marco Rubello"]) == (5, 4)


def test_the_order_of_the_articles_decides_nothing(tmp_path, speakers_of):
    stories = [each for case in (ONE | SEVERAL).values() for each in case]
    random.Random(0).shuffle(stories)
    (marked := Marked(tmp_path / "dataset")).night(*stories)
    expected = sorted(row for rows in speakers_of.values() for row in rows)
    assert sorted(marked.ask("SELECT speaker_id, speaker FROM current_quotes")) == expected


def test_no_two_members_of_congress_are_merged(marked, data):
    with gzip.open(data / "names" / "congress.jsonl.gz", "rt", encoding="utf-8") as file:
        members = [json.loads(line) for line in file]
    bearers = defaultdict(list)
    for number, member in enumerate(members):
        name, role = member["name"], member["terms"][-1]["type"]
        forms = {f"{name[given]} {name['last']}" for given in ("first", "nickname") if given in name}
        for form in forms | {name.get("official_full", min(forms))}:
            bearers[form].append((number, role))
    unique = {form: some[0] for form, some in sorted(bearers.items()) if len(some) == 1}
    marked.night(*(story(form, role) for form, (_, role) in unique.items()))
    ids = marked.ask("SELECT speaker_id FROM current_quotes ORDER BY split_part(url, '/', -1)::INT")
    pairs = {(speaker, number) for speaker, (number, _) in zip(ids, unique.values(), strict=True)}
    assert len(pairs) == len(set(ids))
    assert len(set(ids)) < 1.05 * len(members) < 0.8 * len(unique)


def test_any_name_at_all_gets_one_row_and_one_speaker(marked):
    chance = random.Random(0)
    words = re.findall(
        r"\S+", "Jr. II al- Al bin van A. Ann Anne Lee 's & % _ ( \" U.S. State Ministry of Kenya 部 中國 🌊"
    )
    names = [" ".join(chance.choices(words, k=chance.randint(1, 4))) for _ in range(400)]
    marked.night(*(story(name, chance.choice(["org", "Sen.", "", "("])) for name in names))
    sql = (
        "SELECT count(*), count(speaker_key) = count(speaker_id), count(DISTINCT speaker_id) = count(DISTINCT speaker)"
    )
    assert marked.ask(f"{sql} FROM current_quotes") == [(len(names), True, True)]
