"""Corrections through the jobs that change a dataset. The news is fictional."""

import json

from quotemill.model.training.corpora import read_corpora
from quotemill.model.training.speakers.corpora import read_speaker_corpora
from quotemill.pipeline.analytics.corrections.applying import apply_sheet
from quotemill.pipeline.analytics.corrections.labels import labelled_articles
from quotemill.pipeline.analytics.sheets import Sheet

NEWS = [
    {"id": "a", "text": "Ann Reed said the port is open.\n\nCy Moss said the school is safe.\n\nDina Orrin was there."},
    {"id": "b", "text": "Bo Lind said the road is shut."},
]


def sheet(mill, **edits):
    rows = mill.ask("SELECT quote_id, speaker, source FROM current_quotes")
    cells = [{"quote_id": id_, "speaker": edits.get(source.split()[0], name or "")} for id_, name, source in rows]
    return Sheet(dict(enumerate(cells, 2)), None)


def test_corrections_outlive_the_jobs_and_go_with_a_removed_article(mill, toys):
    def corrected():
        return sorted(mill.ask("SELECT speaker FROM current_quotes WHERE corrected"))

    mill.night(NEWS)
    apply_sheet(mill.dataset, sheet(mill, Ann="Dina Orrin"))
    old_sheet = sheet(mill, Bo="Zed Quillfeather")
    mill.night([{"text": "Cy Moss said the road is open."}])
    mill.backfill(toys.second)
    mill.promote(toys.second)
    assert len(apply_sheet(mill.dataset, old_sheet).changes) == 1
    assert (corrected(), mill.faults()) == (["Dina Orrin", "Zed Quillfeather"], {})
    assert mill.holders("Quillfeather") == ["corrections/00000002.parquet"]
    mill.remove("external_id = 'b'")
    assert (mill.holders("Quillfeather"), corrected(), mill.faults()) == ([], ["Dina Orrin"], {})
    (mill.path / "corrections/00000002.parquet").write_bytes(b"PAR1")
    assert mill.faults() == {"corrections/00000002.parquet": "cannot be read"}
    mill.repair()
    assert (corrected(), mill.faults()) == (["Dina Orrin"], {})


def test_a_takedown_that_overtakes_a_correction_leaves_nothing_of_it(mill):
    mill.night(NEWS)
    mill.before("corrections/", lambda: mill.remove("external_id = 'b'"))
    apply_sheet(mill.dataset, sheet(mill, Bo="Zed Quillfeather"))
    assert mill.holders("Quillfeather") == []


def test_corrected_articles_are_labels_of_both_kinds(mill, tmp_path):
    mill.night(NEWS)
    apply_sheet(mill.dataset, sheet(mill, Ann="Dina Orrin", Cy="not a quotation"))
    (path := tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, labelled_articles(mill.dataset, None))))
    ((quotations,), (speakers,)), text = (read_corpora([path]), read_speaker_corpora([path])), NEWS[0]["text"]
    assert [text[slice(*each.content[0])] for each in quotations.triplets] == ["the port is open"]
    found = [(p.type, [text[a:b] for a, b in p.sources], [text[a:b] for a, b in p.mentions]) for p in speakers.parties]
    assert found[:2] == [("person", ["Ann Reed"], ["Dina Orrin"]), ("none", ["Cy Moss"], [])]
    assert ("person", [], ["Ann Reed"]) in found
