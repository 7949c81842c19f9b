"""What `verify` finds, what `status` notices, and what `--repair` gives back."""

import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from quotemill.pipeline.analytics.aliases import SUMMARY, Change, change_aliases, read_aliases

NIGHTS = [
    [{"text": f"{name} said the {place} is open."} for place in ("port", "road")] for name in ("Ann Reed", "Bo Lind")
]


def cut(path):
    path.write_bytes(path.read_bytes()[:-100])


def flip(path):
    data = bytearray(path.read_bytes())
    data[60] ^= 1
    path.write_bytes(data)


def edit(path):
    table = pq.ParquetFile(path).read()
    number = table.column_names.index("outlet")
    pq.write_table(table.set_column(number, table.field(number), pa.array(["Edited"] * len(table))), path)


HARMS = {
    "emptied": lambda path: path.write_bytes(b""),
    "deleted": lambda path: path.unlink(),
    "cut": cut,
    "flipped": flip,
    "edited": edit,
    "copied": lambda path: shutil.copy(path, path.with_name("copy.parquet")),
    "swapped": lambda path: shutil.copy(max(path.parent.iterdir()), path),
}


def contents(mill):
    return [(row["quote_id"], row["outlet"]) for row in mill.glob()], sorted(r["text"] for r in mill.glob("articles"))


@pytest.fixture
def whole(mill):
    for records in NIGHTS:
        mill.night(records)
    return contents(mill)


@pytest.mark.parametrize("table", ["articles", "quotes"])
@pytest.mark.parametrize("harm", HARMS)
def test_damage_is_found_and_mended(mill, whole, table, harm):
    HARMS[harm](min(mill.path.glob(f"{table}/*/*")))
    assert [name.split("/")[0] for name in mill.faults()] == [table]
    assert bool(mill.status()["alarms"]) or harm in ("flipped", "edited")
    assert mill.repair() == (2 if table == "articles" and harm != "copied" else 0)
    assert mill.faults() == {}
    assert mill.night().status == "done"
    assert (contents(mill), mill.status()["alarms"]) == (whole, [])


@pytest.mark.parametrize("table", ["articles", "quotes"])
@pytest.mark.parametrize("harm", ["deleted", "cut"])
def test_damage_stops_no_night_and_doubles_nothing(mill, whole, table, harm):
    HARMS[harm](min(mill.path.glob(f"{table}/*/*")))
    shutil.rmtree(mill.path / "cache")
    record = mill.night([*NIGHTS[0], {"text": "Cy Moss said the road is safe."}])
    assert (record.status, record.articles, len(mill.glob())) == ("done", 1, 5)


@pytest.mark.parametrize("also", [None, "articles", "quotes"])
def test_a_copy_without_its_last_commit_stores_nothing_twice(mill, whole, also):
    max(mill.path.glob("commits/*")).unlink()
    if also:
        max(mill.path.glob(f"{also}/*/*")).unlink()
    assert all("lost a commit" in fault for fault in mill.faults().values())
    assert mill.faults() and mill.status()["alarms"]
    mill.night()
    assert (contents(mill), mill.faults(), len(mill.current())) == (whole, {}, 4)


@pytest.mark.parametrize(("number", "harm"), [(1, "cut"), (2, "deleted"), (3, "deleted")])
def test_the_log_is_rebuilt_from_the_files(mill, whole, number, harm):
    mill.remove("text = 'Ann Reed said the road is open.'")
    before = contents(mill)
    HARMS[harm](mill.path / f"commits/{number:08d}.json")
    assert list(mill.faults()) == [f"commits/{number:08d}.json"]
    assert mill.repair() == 0
    mill.night()
    assert (contents(mill), mill.faults()) == (before, {})


def test_a_lost_version_that_is_read_again_does_not_become_the_current_one(mill):
    for word in ("open", "shut"):
        mill.night([{"url": "https://post.example/port", "text": f"Ann Reed said the port is {word}."}])
    min(mill.path.glob("articles/*/*")).unlink()
    mill.repair()
    assert (mill.night().articles, mill.current()) == (1, ["Ann Reed said the port is shut."])


def test_a_damaged_checkpoint_is_found(mill, whole):
    flip(next(mill.path.glob("checkpoints/*/weights.safetensors")))
    assert [name.split("/")[0] for name in mill.faults()] == ["checkpoints"]


def test_the_command_exits_with_1_until_it_is_repaired(mill, whole, quotemill):
    cut(path := min(mill.path.glob("quotes/*/*")))
    assert f"{path.name} is cut short" in quotemill("verify", mill.path, status=1).stdout
    assert "All 4 files are sound" in quotemill("verify", mill.path, "--repair").stdout
    assert contents(mill) == whole


@pytest.mark.parametrize("name", ["aliases/00000001.parquet", SUMMARY])
def test_aliases_outlive_the_loss_of_one_of_their_files_and_a_takedown(mill, whole, name):
    store = mill.dataset.store
    change_aliases(store, [Change("speaker", "Bo Lind", "Ann Reed")])
    cut(mill.path / name)
    assert list(mill.faults()) == [name]
    mill.repair()
    mill.remove("text LIKE '%road%'")
    assert (mill.faults(), read_aliases(store)["name"].to_pylist()) == ({}, ["Ann Reed"] * 2)
