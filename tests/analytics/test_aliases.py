"""Aliases, facts and suggestions. All of the news is fictional."""

import csv
import random
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from quotemill.jobs.cli import main
from quotemill.model.errors import QuotemillError, UsageError
from quotemill.pipeline.analytics.alias_sheet import read_changes
from quotemill.pipeline.analytics.aliases import EDITS, SUMMARY, Change, change_aliases, read_aliases
from quotemill.transforms.stores import open_store


def said(name, role=""):
    return f"[{name}] <said> {{the quay is shut}}. | {name} | {role}"


def counted_as(store):
    return {row["alias"]: row["name"] for row in read_aliases(store).to_pylist() if row["name"]}


def sheet(folder, text):
    (folder / "a.csv").write_text(text, "utf-8")
    return str(folder / "a.csv")


@pytest.fixture
def store(tmp_path):
    return open_store(str(tmp_path / "store"))


def test_suggestions_go_to_a_spreadsheet_and_come_back(marked, tmp_path, capsys):
    marked.night(said("Bob Lee", "=cook"), said("Robert Lee"), said("Robert Lee"), outlet="The Tarn Post")
    marked.night(said("Ann Moss"), said("Anne Moss"), said("NWR", "org"), said("North West Rail", "org"))
    marked.night(said("Cy Pell"), outlet="tarnpost.com")
    path = tmp_path / "pairs.csv"
    assert main(["alias", str(marked.path), "--suggest", "--output", str(path)]) == 0
    rows = {row["alias"]: row for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())}
    bob = [rows["Bob Lee"][column] for column in ("name", "evidence", "evidence_name_stories", "evidence_alias")]
    assert bob == ["Robert Lee", "nickname", "2", "'=cook; 2026-03 to 2026-03; mostly in The Tarn Post"]
    answers = {"Bob Lee": "Yes", "Ann Moss": "no", "tarnpost.com": "x"}
    with path.open("w", newline="") as file:
        (writer := csv.DictWriter(file, rows["NWR"], delimiter=";")).writeheader()
        writer.writerows(row | {"same": answers.get(alias, "")} for alias, row in rows.items())
    assert main(["alias", str(marked.path), "--from", str(path)]) == 0
    asked = (
        "SELECT speaker, quotations, facts FROM speakers WHERE speaker LIKE '%Lee' OR speaker LIKE '%Moss' ORDER BY 1"
    )
    assert marked.ask(asked) == [("Ann Moss", 1, None), ("Anne Moss", 1, None), ("Robert Lee", 3, None)]
    capsys.readouterr()
    main(["alias", str(marked.path), "--suggest"])
    left = {row["alias"] for row in csv.DictReader(capsys.readouterr().out.splitlines())}
    assert left == rows.keys() - answers.keys() and "NWR" in left
    assert main(["alias", str(marked.path), "--suggest", "--output", str(path)]) != 0


def test_aliases_and_facts_reach_the_speaker_that_is_meant(marked, tmp_path, capsys):
    roles = {"Chuck Orrinsky": "Sen.", "Charles Orrinsky": "Sen.", "Tim A. Roake": "", "Tim B. Roake": ""}
    roles |= {"Bill Quayson": "judge", "William Quayson": "judge", "Ohio High Court": "org", "Ohio Tax Court": "org"}
    marked.night(said("Chuck Orrinsky", "Sen."), said("William Quayson", "judge"), *map(said, roles, roles.values()))
    marked.night(said("Sara Quill"), said("Vera Holt"), outlet="www.Post.example")
    book = openpyxl.Workbook()
    for row in (
        ["Our roster"],
        ["Kind", "Alias", "Name", "Same", "Party ", "Wikidata ID"],
        [None, "Sara Quill", "Charles Orrinsky", "yes", "Green", 12],
        [None, "Tim A. Roake", "Tim Alan Roake", "yes", "Blue"],
        [None, "Bill Quayson", "William Quayson", "no"],
        [None, "Ohio High Court", "Ohio Top Court", "yes"],
        [None, "Ohio Tax Court", "Ohio Toll Court", "yes"],
        [None, None, "Vera M. Holt", None, "Red"],
        [None, None, "Nobody Here", None, "Red"],
        ["Outlet", None, "post.example", None, "None"],
    ):
        book.active.append(row)
    book.save(tmp_path / "roster.xlsx")
    assert main(["alias", str(marked.path), "--from", str(tmp_path / "roster.xlsx")]) == 0
    assert "Not found   1, kept for later: Nobody Here" in capsys.readouterr().out
    assert marked.ask("SELECT speaker, quotations, facts FROM speakers ORDER BY speaker") == [
        ("Bill Quayson", 1, None),
        ("Charles Orrinsky", 4, [("party", "Green"), ("wikidata_id", "12")]),
        ("Ohio Toll Court", 1, None),
        ("Ohio Top Court", 1, None),
        ("Tim Alan Roake", 1, [("party", "Blue")]),
        ("Tim B. Roake", 1, None),
        ("Vera Holt", 1, [("party", "Red")]),
        ("William Quayson", 2, None),
    ]
    assert marked.ask("FROM outlet_facts") == [("Post.example", [("party", "None")])]


def test_an_export_of_speakers_gives_only_the_columns_that_were_added(tmp_path):
    path = sheet(tmp_path, "speaker_id,speaker,quotations,gender,Sector\nann lee,Ann Lee,3,,ports\n")
    assert read_changes(path, None, None) == ([Change("speaker", "Ann Lee", facts={"sector": "ports"})], 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alias,name\nA B,C D\na b,E F\n", "row 3: a b has another name in row 2"),
        ("name,party\nA B,Red\nA B,Blue\n", "row 3: A B has another party in row 2"),
        ("alias,name,same\nA B,C D,maybe\n", "row 2: `same` is 'maybe'"),
        ("kind,alias,name\nplace,A B,C D\n", "row 2: its kind is 'place'"),
        ("alias,name\n?,C D\n", "row 2: a name needs a letter"),
        ("alias,name,same\nA B,a b,no\n", "row 2: A B and a b are the same name"),
        ("name,party\n,Red\n", "row 2: a name needs a letter"),
        ("who,party\nA B,Red\n", "it has no column name"),
        ("kind,alias,target\nspeaker,A B,C D\nspeaker,E F,G H\n", "it has no column name"),
        ("speaker,party\nA B,Red,Blue\n", "row 2 cannot be read"),
        ("name\nA B\n", "gives no alias and no fact"),
    ],
)
def test_a_doubtful_sheet_is_refused_with_its_row(tmp_path, text, message):
    with pytest.raises(QuotemillError, match=rf"a\.csv.*{message}"):
        read_changes(sheet(tmp_path, text), None, None)


def test_changes_made_at_once_are_all_kept(store):
    changes = [Change("speaker", f"Ann {n}", f"Anne {n % 3}", facts={f"fact{n}": "x"}) for n in range(12)]
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda change: change_aliases(store, [change]), changes))
    assert counted_as(store).items() >= {change.alias: change.name for change in changes}.items()
    summary = pq.read_table(store.url(SUMMARY)).to_pylist()
    assert (len(summary), sum(len(row["facts"] or ()) for row in summary)) == (15, 12)


def test_an_older_file_is_built_on_and_still_joins_to_speaker_key(store):
    rows = [
        ("Bob A. Lee", "bob lee"),
        ("Bob A. Lee", "bob a lee"),
        ("Robert Lee", "robert lee"),
        ("Rob Lee", "rob lee"),
    ]
    old = [
        {"kind": "speaker", "alias": a, "alias_key": k, "name": "Robert Lee", "name_key": "robert lee"} for a, k in rows
    ]
    store.write(SUMMARY, b"")
    pq.write_table(pa.Table.from_pylist(old), store.url(SUMMARY))
    stale = store.read(SUMMARY)
    change_aliases(store, [Change("speaker", "Rob Lee", remove=True), Change("speaker", "Robert Lee", "R. E. Lee")])
    names = {row["alias_key"]: row["name"] for row in pq.read_table(store.url(SUMMARY)).to_pylist()}
    assert names == dict.fromkeys(["bob lee", "bob a lee", "robert lee", "r e lee"], "R. E. Lee")
    store.write(SUMMARY, stale)
    assert counted_as(store) == dict.fromkeys(["Bob A. Lee", "Robert Lee", "R. E. Lee"], "R. E. Lee")


def test_no_order_of_changes_makes_a_chain(store):
    chance, names = random.Random(1), [f"Ann {letter * 2}" for letter in "abcde"]
    for _ in range(60):
        alias, name = chance.sample(names, 2)
        change = chance.choice([Change("speaker", alias, name)] * 3 + [Change("speaker", alias, name, apart=True)])
        is_removal = alias in counted_as(store) and chance.random() < 0.2
        change_aliases(store, [Change("speaker", alias, remove=True) if is_removal else change])
        now = counted_as(store)
        assert all(now[each] == each for each in now.values())
        if not is_removal:
            assert (now.get(alias, alias) == now.get(name, name)) != change.apart


def test_a_refused_change_writes_nothing(store):
    with pytest.raises(UsageError, match="Cy Pell is no alias"):
        change_aliases(store, [Change("speaker", "Bob Lee", "Robert Lee"), Change("speaker", "Cy Pell", remove=True)])
    assert EDITS.files(store) == []
