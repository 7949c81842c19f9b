"""The page in a reader's hands."""

import csv
import shutil

from quotemill.pipeline.analytics.corrections.applying import NEEDED_COLUMNS, apply_sheet
from quotemill.pipeline.analytics.database import connect
from quotemill.pipeline.analytics.report.page import write_report
from quotemill.pipeline.analytics.report.selection import Selection
from quotemill.pipeline.analytics.sheets import read_sheet
from quotemill.pipeline.dataset import Dataset
from quotemill.transforms.stores import open_store


def test_search(reader, report):
    both, chinese = ["Uma Reed", "Zoë Brandt"], ["周启澜", "林芷蘅"]
    expected = {
        "won't": both,
        "WON’T tax": both,
        "taxes zoe": ["Zoë Brandt"],
        "budget raise": ["Zoë Brandt"],
        "1.5%": ["Zoë Brandt"],
        "“raise taxes”": ["Zoë Brandt"],
        '"taxes raise"': [],
        '"tax"': [],
        "axes": [],
        '"said budget"': [],
        "台湾 經濟": chinese,
        "臺灣的经济": chinese,
        "台风": ["林芷蘅"],
        "國家": ["周启澜"],
        "中国": [],
    }
    reader.open(report, "outlet=Odd")
    assert {words: sorted(reader.search(words).texts(".who b")) for words in expected} == expected
    assert reader.search("zoe won't budg").texts("mark.found") == ["Zoë", "won’t", "Budget"]
    assert reader.texts("blockquote") == ["“We won’t raise taxes,” … “not by 1.5%.”"]


def test_an_empty_result_names_the_filter_in_the_way(reader, report, views):
    ((wanted,),) = views.sql("SELECT count(*) FROM current_quotes WHERE cue = 'wants' AND kind = 'indirect'").fetchall()
    assert reader.open(report, "cue=intent&kind=indirect").total == 0
    assert f"Without “Said or denied: Asserted” there are {wanted}" in reader.texts("#nothing button")
    assert reader.click("#nothing button").total == wanted
    assert reader.open(report, "from=soon&view=x&by=x&open=x&rank=x&speaker=nobody&language=%00").total == 0
    assert "Speaker: nobody×" in reader.texts(".pill.on")


def test_reload_back_and_forward_keep_the_view(reader, report):
    page = reader.open(report).page

    def view():
        reader.wait()
        return reader.total, reader.texts(".pill.on"), page.input_value("#search"), page.is_visible("#article")

    seen = [view()]
    page.locator("#search").press_sequentially("dam")
    seen.append(view())
    reader.click(".pill :text-is('Outlet')").click(".choice >> nth=0").click(".choice >> nth=1").click("#picker .close")
    seen.append(view())
    reader.click(".quote").page.wait_for_selector("#article[open]")
    seen.append(view())
    assert seen[0][0] > seen[1][0] > seen[2][0] > 0
    page.reload()
    assert view() == seen[-1]
    for move, views in ((page.go_back, seen[-2::-1]), (page.go_forward, seen[1:])):
        for expected in views:
            move()
            assert view() == expected
    with page.expect_navigation():
        page.keyboard.press("Escape")
    assert view() == seen[2]


def test_text_stays_text_and_only_web_addresses_are_links(reader, report, hostile):
    page = reader.open(report, "q=twice").click(".quote").page
    page.wait_for_selector("#article[open]")
    assert reader.texts("#text mark") == ["Uma Reed", "said", "we won't be taxed twice"]
    assert (page.text_content("#title"), page.locator("a").count()) == (hostile, 0)
    assert "javascript:alert(1)" in page.text_content("#origin")
    assert reader.open(report, "q=hyperlink").texts(".who b") == [hostile]
    assert (page.title(), page.locator("img").count()) == ("Who said what", 0)
    reader.open(report, "q=budget").click(".quote")
    assert page.get_attribute("#origin a", "href") == "https://a.example/1"


def test_the_download_is_the_selection_and_holds_no_formula(reader, report, views):
    def download(state):
        with reader.open(report, state).page.expect_download() as saved:
            reader.click("#download")
        assert saved.value.path().read_bytes().startswith("\ufeffquote_id,speaker,".encode())
        with saved.value.path().open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    expected = views.sql(
        """SELECT quote_id, coalesce(speaker, ''), verbatim, coalesce(facts['party'], ''), coalesce(stance, '')
        FROM current_quotes LEFT JOIN speaker_facts USING (speaker_id)
        LEFT JOIN (SELECT quote_id, stance FROM stances WHERE target = 'The ferry') USING (quote_id)
        WHERE year(published_at) >= 2023 AND asserted"""
    ).fetchall()
    columns = ("quote_id", "speaker", "verbatim", "speaker.party", "stance.The ferry")
    assert sorted(tuple(map(row.get, columns)) for row in download("from=2023-01-01")) == sorted(expected)
    (row,) = download("q=hyperlink")
    assert (row["verbatim"], row["title"]) == ('\'=HYPERLINK("x"); a, b\nc', "' @SUM(1)")


def test_the_download_comes_back_as_corrections(reader, report, drawn, tmp_path):
    with reader.open(report, "outlet=Odd").page.expect_download() as saved:
        reader.click("#download")
    (edited := tmp_path / "edited.csv").write_bytes(saved.value.path().read_bytes().replace(b"Uma Reed", b"Di Lark", 1))
    dataset = Dataset.open(shutil.copytree(drawn, tmp_path / "copy"))
    outcome = apply_sheet(dataset, read_sheet(str(edited), NEEDED_COLUMNS))
    assert (len(outcome.changes), outcome.refused, outcome.doubtful) == (1, {}, [])
    with connect(dataset.store) as connection:
        write_report(connection, Selection(speakers=("Di Lark",), outlets=("Odd",)), tmp_path / "report.html")
    assert reader.open(tmp_path / "report.html").texts(".who") == ["Di Lark (speaker corrected) said "]


def test_oldest_first_and_more(reader, report):
    reader.open(report, "order=oldest&status=any")
    assert all("1 Jun 2022" in text for text in reader.texts(".quote .origin")[:5])
    reader.click("#more").page.wait_for_selector(".quote >> nth=49")
    assert reader.texts("#timeline .years span") == ["2022", "2023", "2024", "2025"]


def test_the_keyboard_reaches_everything(reader, report):
    page = reader.open(report).page

    def focused_after(*keys):
        for key in keys:
            page.keyboard.press(key)
            reader.wait()
        return page.evaluate("document.activeElement.dataset.key ?? document.activeElement.id")

    assert focused_after("Tab") == "search"
    assert focused_after("Tab", "Enter") == "results"
    assert focused_after("/", "Tab", "Tab", "Tab", "Tab", "Enter", "ArrowDown", "Space", "Escape") == "filter outlet"
    assert "outlet=" in page.url
    second = page.locator(".bar").nth(1).get_attribute("data-key")
    page.locator(".bar").first.focus()
    assert focused_after("ArrowDown", "Enter") == second
    assert page.locator("#charts .bar[tabindex='0']").count() == page.locator(".chart").count()


def test_on_a_phone_a_tap_shows_its_results_and_an_article_holds_the_page_still(reader, report):
    page = reader.page
    page.set_viewport_size({"width": 360, "height": 740})
    for state in ("view=stances", "q=hyperlink", "view=charts"):
        assert reader.open(report, state).page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    reader.click(".chart[data-name=kind] .bar")
    assert 0 < page.locator(".quote").first.bounding_box()["y"] < 600
    reader.click(".quote >> nth=8").page.wait_for_selector("#article[open]")
    assert (scrolled := page.evaluate("scrollY")) > 0
    page.mouse.move(100, 20)
    page.mouse.wheel(0, 500)
    with page.expect_navigation():
        page.click("#article .close")
    assert reader.wait().page.evaluate("scrollY") == scrolled


def test_with_too_much_text_the_passages_around_quotations_are_kept(reader, views, tmp_path, monkeypatch):
    monkeypatch.setattr("quotemill.pipeline.analytics.report.articles.MOST_TEXT_BYTES", 40_000)
    write_report(views, Selection(), tmp_path / "report.html")
    ((name, *roles),) = views.sql(
        "SELECT quote_id, source, cue, content FROM quotes ORDER BY cue_spans[1].start DESC LIMIT 1"
    ).fetchall()
    reader.open(tmp_path / "report.html", f"open={name}")
    assert reader.texts("#text mark") == roles
    assert len(reader.texts(".gap")) > 2


def test_the_report_of_an_empty_dataset_opens(reader, tmp_path):
    with connect(open_store(str(tmp_path))) as connection:
        write_report(connection, Selection(), tmp_path / "report.html")
    assert reader.open(tmp_path / "report.html", "q=a").total == 0
    assert reader.page.is_visible("#nothing")
