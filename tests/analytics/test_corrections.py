"""The news is fictional."""

import csv
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pyarrow as pa
import pytest

from quotemill.jobs.cli import main
from quotemill.pipeline.analytics.corrections.applying import NEEDED_COLUMNS, apply_sheet
from quotemill.pipeline.analytics.sheets import read_sheet
from quotemill.pipeline.dataset.files import read_stamped, write_stamped

PORT = "[Ann Lee] <said> {the port would be open by the end of May}."
STORY = f"{PORT}\n[He] <said> {{the dam is old}}. | Bo Lind\n[The sign] <read> {{keep off the pier}}. | "
SPEAKERS = "SELECT speaker FROM current_quotes ORDER BY url, content_spans[1].start"


@pytest.fixture
def desk(marked, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("quotemill.jobs.cli.start_logging", lambda: None)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")

    def export(columns="quote_id, speaker, content"):
        return marked.dataset.query(f"SELECT {columns} FROM current_quotes ORDER BY url, content_spans").to_pylist()

    def save(rows, edits, name="sheet.csv", encoding="utf-8", **dialect):
        with (tmp_path / name).open("w", newline="", encoding=encoding, errors="replace") as file:
            writer = csv.DictWriter(file, list(rows[0]), **dialect)
            writer.writeheader()
            writer.writerows(row | {"speaker": edits.get(n, row["speaker"])} for n, row in enumerate(rows))
        return tmp_path / name

    def run(*arguments, status=0):
        assert main(["correct", str(marked.path), *map(str, arguments)]) == status
        return capsys.readouterr().out

    return SimpleNamespace(export=export, save=save, run=run)


def test_each_kind_of_correction_shows_in_the_views_once_and_can_be_undone(marked, desk):
    marked.night(STORY, "[Cy Moss] <said> {fares will rise}.")
    sheet = desk.save(desk.export(), {0: "Cy Moss", 1: "", 2: "Not a quote"}, delimiter=";")
    assert "3 to correct, 1 unchanged" in desk.run(sheet, "--dry-run")
    assert not (marked.path / "corrections").exists()
    assert "row 2: Ann Lee -> Cy Moss" in desk.run(sheet)
    assert marked.ask(SPEAKERS.replace("speaker", "speaker, speaker_type, speaker_role, corrected")) == [
        ("Cy Moss", "person", None, True),
        (None, "unknown", None, True),
        ("Cy Moss", "person", "mayor", False),
    ]
    assert marked.ask("SELECT speaker, quotations FROM speakers") == [("Cy Moss", 2)]
    assert marked.ask("SELECT speaker FROM distinct_quotes") == ["Cy Moss"] * 2
    assert marked.ask("SELECT speaker FROM quotes") == ["Ann Lee", "Bo Lind", None, "Cy Moss"]
    assert "0 corrected, 4 unchanged" in desk.run(sheet)
    assert "3 undone" in desk.run(sheet, "--undo")
    assert marked.ask(SPEAKERS) == ["Ann Lee", "Bo Lind", None, "Cy Moss"]


@pytest.mark.parametrize("columns", ["quote_id, speaker", "quote_id, speaker, speaker AS speaker_was"])
def test_an_old_sheet_corrects_only_what_was_edited_in_it(marked, desk, columns):
    def alias(*arguments):
        assert main(["alias", str(marked.path), "speaker", *arguments]) == 0

    marked.night(STORY, "[Cy Moss] <said> {fares will rise}.", "[Di Orr] <said> {fares will fall}.")
    alias("Ann Lee", "Annie Leigh")
    rows = desk.export(columns)
    alias("Ann Lee", "--remove")
    alias("Cy Moss", "Cyril Mossop")
    desk.run(desk.save(rows, {1: "Ed Pike", 2: "not a quotation"}))
    desk.run(desk.save(rows, {4: "Flo Quill"}))
    assert marked.ask(SPEAKERS) == ["Ann Lee", "Ed Pike", "Cyril Mossop", "Flo Quill"]
    assert marked.ask("SELECT count(*) FROM corrections") == [3]


def test_a_name_that_a_row_had_before_needs_fresh_and_an_overruled_edit_stays_overruled(marked, desk, caplog):
    marked.night(PORT)
    rows = desk.export("quote_id, speaker, speaker AS speaker_was")
    first = desk.save(rows, {0: "Bo Lind"}, "first.csv")
    desk.run(first)
    assert "Bo Lind -> Cy Moss (replaces an earlier correction)" in desk.run(desk.save(rows, {0: "Cy Moss"}))
    assert "1 in doubt" in desk.run(first)
    assert "rows 2. If you typed" in caplog.text
    assert marked.ask(SPEAKERS) == ["Cy Moss"]
    desk.run(first, "--fresh")
    assert marked.ask("SELECT speaker FROM corrections") == marked.ask(SPEAKERS) == ["Bo Lind"]


def test_a_surname_that_later_nights_part_from_its_full_name_is_no_edit(marked, desk):
    marked.night(*[PORT] * 3, "[Lee] <said> {fares will rise}.")
    rows = desk.export()
    marked.night(*[PORT.replace("Ann", "Tom")] * 3)
    assert (rows[3]["speaker"], marked.ask(SPEAKERS)[3]) == ("Ann Lee", "Lee")
    assert "0 corrected" in desk.run(desk.save(rows, {}))


def test_people_who_correct_at_once_lose_nothing(marked, desk):
    marked.night(STORY)
    rows, names = desk.export(), ["Cy Moss", "Di Orr", "Ed Pike"]
    sheets = [read_sheet(str(desk.save(rows, {n: name}, f"{n}.csv")), NEEDED_COLUMNS) for n, name in enumerate(names)]
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda sheet: apply_sheet(marked.dataset, sheet), sheets))
    assert marked.ask(SPEAKERS) == names


def test_a_correction_follows_its_quotation_into_a_new_version_or_is_listed(marked, desk):
    marked.night(STORY, story_id="s")
    desk.run(desk.save(desk.export(), {0: "Cy Moss", 1: "Di Orr", 2: "not a quotation"}))
    marked.night(f"[Ed Pike] <said> {{it is late}}.\n{STORY.replace('Bo Lind', 'Flo Quill')}", story_id="s")
    assert marked.ask(SPEAKERS) == ["Ed Pike", "Cy Moss", "Flo Quill"]
    listed = desk.run("--list")
    assert "2 apply, 1 have lost their quotation" in listed
    assert "Di Orr | the dam is old | https://news.example/1/0" in listed
    desk.run(desk.save(desk.export(), {1: "Gus Rowe"}))
    assert set(marked.ask("SELECT speaker FROM corrections")) == {"Gus Rowe", "Di Orr", "not a quotation"}
    desk.run(desk.save(marked.dataset.query("FROM corrections").to_pylist(), {}), "--undo")
    assert (marked.ask("FROM corrections"), len(marked.ask(SPEAKERS))) == ([], 4)


def test_a_correction_follows_moved_spans_only_where_there_is_no_doubt(marked, desk):
    near, other_source, shorter = ((0, 7), (17, 53)), ((53, 54), (13, 53)), ((0, 7), (13, 30))
    cases = [[near], [((4, 7), (13, 53))], [shorter], [other_source], [near, ((0, 7), (13, 50))]]
    marked.night(*[PORT] * len(cases))
    desk.run(desk.save(desk.export(), dict.fromkeys(range(len(cases)), "Cy Moss")))
    (name,) = marked.dataset.store.entries("quotes")
    table, stamp = read_stamped(marked.dataset.store, name)
    moved = [
        row
        | {"quote_id": f"{row['url']} {spans}", "cue_spans": []}
        | {f"{role}_spans": [span] for role, span in zip(("source", "content"), spans, strict=True)}
        for row, case in zip(table.to_pylist(), cases, strict=True)
        for spans in case
    ]
    write_stamped(marked.dataset.store, name, pa.Table.from_pylist(moved, table.schema), stamp)
    assert marked.ask(SPEAKERS) == ["Cy Moss"] * 2 + ["Ann Lee"] * 4
    assert marked.ask("SELECT status FROM corrections ORDER BY url") == ["applied"] * 2 + ["gone"] * 3


def test_bad_rows_are_named_and_the_others_apply(marked, desk, caplog):
    marked.night(STORY)
    rows = desk.export()
    rows += [rows[0] | {"quote_id": each} for each in ("4,09064E+31", "f" * 32, "", rows[0]["quote_id"])]
    assert "1 corrected, 6 refused" in desk.run(desk.save(rows, {0: "Cy", 1: "Jos?", 2: "12", 6: "Di"}), status=1)
    causes = ["3: the name 'Jos?' may be garbled", "4: '12' is no name", "5: a spreadsheet has made the number"]
    causes += ["6: the dataset has no quotation fff", "7: it has no quote_id", "8: row 2 gives the same quotation"]
    assert [cause for cause in causes if f"sheet.csv, row {cause}" not in caplog.text] == []
    assert marked.ask(SPEAKERS) == ["Cy", "Bo Lind", None]


def test_names_that_a_legacy_encoding_spoils_are_no_edits(marked, desk):
    marked.night(
        "\n".join(f"[{name}] <said> {{fares will rise}}." for name in ("José Núñez", "苏若岚", "Łuk Wyż", "Al"))
    )
    assert "1 corrected, 3 unchanged" in desk.run(desk.save(desk.export(), {3: "Cy Moss"}, encoding="cp1252"))
