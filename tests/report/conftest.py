"""A fictional archive whose quotations and stances are drawn at random, its report, and a browser to read it in."""

import random
import shutil
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from quotemill.model.quotation import Quotation, Speaker
from quotemill.pipeline.analytics.aliases import Change, change_aliases
from quotemill.pipeline.analytics.database import connect
from quotemill.pipeline.analytics.report.page import write_report
from quotemill.pipeline.analytics.report.selection import Selection
from quotemill.pipeline.dataset.schemas import FROM_ARTICLE, table_schemas
from quotemill.transforms.archives.article import hash_of
from quotemill.transforms.quote_rows import whole_rows
from quotemill.transforms.stores import open_store

PEOPLE = [
    "Mary Orrin",
    "Paul Vance",
    "Sara Quill",
    "Tim Roake",
    "Ada Finch",
    "Ben Sole",
    "Cy Moss",
    "Di Lark",
    "Ed Wren",
]
SPEAKERS = [
    *(Speaker(name, "person", "councillor") for name in [*PEOPLE, *PEOPLE[:3], "Flo Tern"]),
    Speaker("Gil Orr", "person", "spokeswoman"),
    *(Speaker(name, "organisation") for name in ("Port Trust", "Tarn Guild")),
    Speaker(None, "anonymous"),
    Speaker(None, "group"),
]
OUTLETS = ["Tarn Post (Web News)", "Tarn Post (Opinion)", "www.gull.example", "Bay & Sound #1", None]
CUES = ["said", "said", "said", "warned", "praised", "condemned", "denied", "thinks", "wants"]
CLAIMS = [f"the {what} is {how}" for what in ("ferry", "dam", "tax") for how in ("late", "safe", "dear")]
HOSTILE = "</script><img src=x onerror=document.title='run'>{{data}}"


def article(lines, *, day=None, language="en", **fields):
    """Each line is a speaker, a cue and the pieces of what they said."""
    text, quotations = "🌊🌊 Fictional news.\n\n", []
    for speaker, cue, pieces, confidence in lines:
        start, spans = len(text), []
        for part in (speaker.name or "officials", cue, *pieces):
            spans.append((len(text), len(text) + len(part)))
            text += part + " "
        roles = {"source": (spans[0],), "cue": (spans[1],), "content": tuple(spans[2:])}
        kind = "direct" if pieces[0].startswith("“") else "indirect"
        quotations.append(
            Quotation(**roles, context=(start, len(text)), kind=kind, confidence=confidence, speaker=speaker)
        )
        text += "\n\nRain fell on the harbour all that day, and nobody went out.\n\n"
    name = hash_of(text, str(day), str(fields))
    row = dict.fromkeys(FROM_ARTICLE) | fields | {"article_id": name, "story_id": name, "language": language}
    row |= {"text": text, "published_at": day, "input_file": "a.jsonl", "ingested_at": datetime(2026, 1, 1, tzinfo=UTC)}
    shared = {column: row[column] for column in FROM_ARTICLE}
    return row, [shared | quote for quote in whole_rows(name, text, language, quotations, "none")]


def drawn_articles(chance):
    def line():
        claim = chance.choice(CLAIMS)
        pieces = chance.choice([[claim], [claim], [f"“{claim}”"]])
        return chance.choice(SPEAKERS), chance.choice(CUES), pieces, chance.choice([0.45, 0.5, 0.7, 0.899, 0.9, 0.99])

    for number in range(150):
        day = datetime(2023, 1, 1, tzinfo=UTC) + timedelta(hours=chance.randrange(3 * 365 * 24))
        fields = {"day": day if number % 10 else None, "outlet": chance.choice(OUTLETS), "title": f"Story {number}"}
        yield article([line() for _ in range(chance.randint(1, 12))], **fields)


def odd_articles():
    def one(name, cue, *pieces, **fields):
        day = datetime(2022, 6, 1, tzinfo=UTC)
        return article([(Speaker(name, "person"), cue, pieces, 0.9)], day=day, outlet="Odd", **fields)

    yield one(
        "Zoë Brandt", "said", "“We won’t raise taxes,”", "“not by 1.5%.”", title="Budget row", url="https://a.example/1"
    )
    yield one("Uma Reed", "said", "we won't be taxed twice", title=HOSTILE, url="javascript:alert(1)")
    yield one(HOSTILE, "said", '=HYPERLINK("x"); a, b\nc', title=" @SUM(1)")
    yield one("林芷蘅", "說", "「臺灣的經濟很好」", language="zh", title="颱風來了")
    yield one("周启澜", "说", "台湾的经济不好，其中，国家很忙", language="zh")


def write_table(folder, name, rows):
    (part := folder / name / "ingested_on=2026-01-01" / "part.parquet").parent.mkdir(parents=True)
    pq.write_table(pa.Table.from_pylist(rows, table_schemas()[name]), part)


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    chance, folder = random.Random(0), tmp_path_factory.mktemp("drawn")
    articles = [*drawn_articles(chance), *odd_articles()]
    quotes = [quote for _, some in articles for quote in some]
    judged = {"confidence": 0.9, "model": "none", "verdict_key": "none"}
    stances = [
        quote | judged | {"target": target, "stance": chance.choice(["for", "for", "against", "neutral"])}
        for quote in quotes
        for target, words in {"The ferry": ["ferry"], "Delays & <costs>": ["late", "dear"]}.items()
        if any(word in quote["content"] for word in words)
    ]
    for name, rows in {"articles": [row for row, _ in articles], "quotes": quotes, "stances": stances}.items():
        write_table(folder, name, rows)
    people = [
        Change("speaker", name, facts={"party": ["Tide", "Shore"][n % 2], "gender": ["female", "male"][n // 2 % 2]})
        for n, name in enumerate(PEOPLE[:6])
    ]
    change_aliases(open_store(str(folder)), [*people, Change("outlet", "gull.example", facts={"reach": "local"})])
    return folder


@pytest.fixture(scope="session")
def views(drawn):
    """What `query` runs its SQL on."""
    with connect(open_store(str(drawn))) as connection:
        yield connection


@pytest.fixture(scope="session")
def report(views, tmp_path_factory):
    write_report(views, Selection(), file := tmp_path_factory.mktemp("report") / "report.html")
    return file


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--host-resolver-rules=MAP * ~NOTFOUND"])


class Reader:
    """A browser's page. Each step waits until the report has been drawn again."""

    def __init__(self, page):
        self.page = page

    def open(self, file, state=""):
        self.page.goto(f"{file.as_uri()}#{state}")
        return self.wait()

    def wait(self):
        self.page.wait_for_selector("body[aria-busy=false]")
        return self

    def click(self, selector):
        self.page.locator(selector).first.click()
        return self.wait()

    def search(self, words):
        self.page.fill("#search", words)
        return self.wait()

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    @property
    def total(self):
        return int(self.texts("#totals b")[0].replace(",", ""))


@pytest.fixture
def reader(browser):
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
    yield Reader(page)
    page.close()
    assert faults == []
