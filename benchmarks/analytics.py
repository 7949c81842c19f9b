"""Time each view, and `report`, on a million quotations: `python -m benchmarks.analytics DIR [LARGE]`.

The dataset DIR is copied as often as that takes, into a year of nights. LARGE keeps the copy for the next time.
Each query runs first with nothing cached, as after a night, and then again.
"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.enlarge import enlarge
from benchmarks.interfaces import show
from benchmarks.measure import run_command

QUERIES = {
    "quotes": "SELECT speaker_key, count(*) AS n FROM quotes GROUP BY ALL ORDER BY n DESC LIMIT 20",
    "current_articles": "SELECT outlet, count(*) AS n FROM current_articles GROUP BY ALL ORDER BY n DESC LIMIT 20",
    "current_quotes": "SELECT speaker, verbatim, url FROM current_quotes WHERE content LIKE '% tax%' "
    "ORDER BY published_at DESC LIMIT 20",
    "speakers": "FROM speakers ORDER BY quotations DESC LIMIT 20",
    "distinct_quotes": "FROM distinct_quotes ORDER BY outlets DESC LIMIT 20",
    "coverage": "FROM coverage ORDER BY words DESC LIMIT 20",
    "speaker_stances": "FROM speaker_stances WHERE target = 'Target 0' ORDER BY score_low DESC LIMIT 20",
}


def main(dataset: str, large: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(large or Path(scratch, "large"))
        if not copy.exists():
            enlarge(Path(dataset), copy)
        for label, sql in QUERIES.items():
            os.environ["XDG_CACHE_HOME"] = str(Path(scratch, label))
            for turn in ("first", "again"):
                show(f"query, {label}, {turn}", run_command("query", copy, sql))
        show("report", run_command("report", copy, "--output", page := Path(scratch, "report.html")))
        print(f"the page has {page.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
