"""Time a report of 200,000 quotations in Chromium: `python -m benchmarks.report LARGE`.

LARGE is the dataset that `benchmarks.analytics` keeps. Its newest days go on the page.
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.interfaces import show
from benchmarks.measure import run_command
from quotemill.pipeline.analytics.database import connect
from quotemill.transforms.stores import open_store

QUOTATIONS, ROUNDS = 200_000, 5

_NEWEST = f"""
    SELECT min(published_at)::DATE::VARCHAR, mode(speaker_id), mode(outlet), median(published_at)::DATE::VARCHAR
    FROM (SELECT published_at, speaker_id, outlet FROM current_quotes ORDER BY published_at DESC LIMIT {QUOTATIONS})
"""
_UNTIL_PAINTED = """async (action) => {
    const started = performance.now();
    await (typeof action === "string" ? openPicker(action) : go(action));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - started;
}"""


def main(large: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "report.html")
        with connect(open_store(large)) as connection:
            ((since, speaker, outlet, middle),) = connection.sql(_NEWEST).fetchall()
        show("report", run_command("report", large, "--since", since, "--output", file))
        actions = {
            "a speaker": {"speaker": speaker},
            "an outlet": {"outlet": outlet},
            "dates": {"from": middle},
            "every quotation": {"status": "any"},
            "oldest first": {"order": "oldest"},
            "a stance": {"target": "Target 0", "stance": "for"},
            "search, one letter": {"q": "t"},
            "search, three words": {"q": "the new law"},
            "search, a phrase": {"q": '"a lot of the"'},
            "search, Chinese": {"q": "表示"},
            "nothing found": {"q": "the tax", "outlet": outlet, "kind": "direct", "stance": "none"},
            "who stands where": {"view": "stances"},
            "the list of speakers": "speaker",
        }
        _time_page(file, actions)


def _time_page(file: Path, actions: dict[str, Any]) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        started = time.perf_counter()
        page.goto(file.as_uri())
        page.wait_for_selector(".quote")
        print(f"{'opening':<36}{time.perf_counter() - started:8.2f} s")
        page.evaluate("loadWords()")
        print(f"{'ready to search':<36}{time.perf_counter() - started:8.2f} s")
        print(f"{page.evaluate('data.about.quotations'):,} quotations, {file.stat().st_size / 1e6:.1f} MB")
        for label, action in actions.items():
            times = [_milliseconds(page, action) for _ in range(ROUNDS)]
            print(f"{label:<36}{statistics.median(times):8.0f} ms, at worst {max(times):.0f}")
        started = time.perf_counter()
        with page.expect_download(timeout=120_000):
            page.click("#download")
        print(f"{'CSV':<36}{time.perf_counter() - started:8.2f} s")


def _milliseconds(page: Page, action: str | dict[str, str]) -> float:
    """From the opening view, with no text or search remembered, until the result is painted.

    An action is changes to the address, or the name of a filter to open.
    """
    page.evaluate("unpackedBlocks.clear(), lastSearch = {query: ''}")
    milliseconds = float(page.evaluate(_UNTIL_PAINTED, action))
    if isinstance(action, str):
        page.keyboard.press("Escape")
    else:
        page.evaluate(_UNTIL_PAINTED, dict.fromkeys(action))
    return milliseconds


if __name__ == "__main__":
    main(*sys.argv[1:])
