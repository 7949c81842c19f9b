"""Join the markup, the styles, the scripts and the data into one file."""

import base64
import hashlib
import os
import tempfile
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from quotemill.pipeline.analytics.report.articles import article_sections
from quotemill.pipeline.analytics.report.columns import column_sections
from quotemill.pipeline.analytics.report.packing import json_section
from quotemill.pipeline.analytics.report.selection import Scope, Selection, choose
from quotemill.pipeline.analytics.report.words import word_sections

_HERE = Path(__file__).parent


def write_report(connection: duckdb.DuckDBPyConnection, selection: Selection, to: Path) -> Scope:
    """The file appears whole. Its policy lets only its own script run, and lets nothing be fetched."""
    scope = choose(connection, selection)
    rejects = connection.sql(
        "SELECT reason, count(*) AS n FROM rejects GROUP BY ALL ORDER BY n DESC, reason"
    ).fetchall()
    about = asdict(scope) | {"rejects": rejects, "written": datetime.now(UTC).date().isoformat()}
    before, after = _frame()
    with tempfile.TemporaryDirectory(dir=to.parent, prefix=".quotemill-") as folder:
        with (draft := Path(folder, "page")).open("w", encoding="utf-8", newline="\n") as file:
            file.write(before + json_section("about", about))
            file.writelines(column_sections(connection))
            file.writelines(word_sections(connection))
            file.writelines(article_sections(connection, scope.quotations))
            file.write(after)
        os.replace(draft, to)
    return scope


def _frame() -> list[str]:
    """What comes before and after the data. The scripts share one scope, and nothing in them runs until `start`."""
    script = f'"use strict";\n{_joined("script/*.js")}start();\n'
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = (_HERE / "page.html").read_text("utf-8")
    for name, value in {"digest": digest, "style": _joined("style/*.css"), "script": script}.items():
        page = page.replace(f"{{{{{name}}}}}", value)
    return page.split("{{data}}")


def _joined(pattern: str) -> str:
    return "".join(path.read_text("utf-8") for path in sorted(_HERE.glob(pattern)))
