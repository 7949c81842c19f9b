import gzip

import pytest

from quotemill.model.errors import QuotemillError
from quotemill.pipeline.analytics.sheets import read_sheet

ROWS = [
    {"alias": "José Núñez", "name": "-Núñez, José", "home_state": "Tarn"},
    {"alias": "Bob", "name": "7", "home_state": ""},
]
CLEAN = 'alias,name,home_state\nJosé Núñez,"\'-Núñez, José",Tarn\nBob,7,\n'


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        "Names, checked\n\nAlias;NAME;Home State;\n José Núñez ;'-Núñez, José;Tarn;\n;;;\nBob;7;;\n".encode(),
        CLEAN.encode().decode("cp1252").encode(),
        "alias\tname\thome-state\nJosé Núñez\t-Núñez, José\tTarn\nBob\t7\n".encode("utf-16"),
    ],
)
def test_a_table_is_the_same_however_it_was_saved(tmp_path, data):
    (path := tmp_path / "names.txt").write_bytes(data)
    assert list(read_sheet(str(path), ["alias", "name"]).rows.values()) == ROWS


def test_a_guess_at_the_encoding_is_told_and_can_be_overruled(tmp_path, caplog):
    (path := tmp_path / "names.csv").write_bytes(CLEAN.encode("cp1252"))
    assert list(read_sheet(str(path), ["alias"], "cp1252").rows.values()) == ROWS
    assert caplog.text == ""
    assert read_sheet(str(path), ["alias"]).guessed_encoding in caplog.text


def test_a_workbook_gives_the_sheet_that_has_the_columns(tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    book.active.append(["Notes", "title"])
    book.active.append(["Ask the desk", "first"])
    sheet = book.create_sheet()
    for row in (["Names"], [], ["Alias", "Name", "Home state"], list(ROWS[0].values()), ["Bob", 7]):
        sheet.append(row)
    book.save(tmp_path / "names.xlsx")
    assert read_sheet(str(tmp_path / "names.xlsx"), ["alias", "name"]).rows == {4: ROWS[0], 5: ROWS[1]}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "has no rows below a header with alias and name"),
        (b"alias,party\nBob,Green\n", "no column name; its header has: alias, party"),
        (b"alias,name\nBob,Lee, Robert\n", "row 2 cannot be read: it has 3 cells"),
        (b"PAR1", "neither CSV nor a workbook"),
        (b"PK\x03\x04cut short", "not a zip file"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, data, cause):
    (path := tmp_path / "names.csv").write_bytes(data)
    with pytest.raises(QuotemillError, match=f"names.csv.*{cause}"):
        read_sheet(str(path), ["alias", "name"])
