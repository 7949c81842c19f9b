"""The speakers who are most surely for and against a target."""

from typing import Any

import pyarrow as pa

from quotemill.pipeline.analytics.database import connect
from quotemill.transforms.stores import Store

_COUNTS = "SELECT stance, count(*) FROM current_stances WHERE target = $target GROUP BY ALL"

# The interval's nearer end ranks them, so that one statement does not outrank twenty of twenty-one. The quotation is
# the surest of those that can stand alone: no denial, and neither a scrap nor a speech.
_LEADERS = """
WITH leaders AS (
    SELECT * EXCLUDE (facts), if(score > 0, 'for', 'against') AS stance FROM speaker_stances
    WHERE target = $target AND score <> 0
    QUALIFY row_number() OVER (PARTITION BY stance ORDER BY greatest(score_low, -score_high) DESC, speaker) <= $most
)
SELECT l.*, s.cue, s.verbatim, s.outlet, s.published_at::DATE AS day
FROM leaders l JOIN counted_stances s USING (target, speaker_id, stance)
QUALIFY 1 = row_number() OVER (PARTITION BY l.speaker_id ORDER BY
    s.negated, strlen(s.verbatim) NOT BETWEEN 40 AND 300, s.stance_confidence DESC, s.published_at, s.quote_id)
ORDER BY greatest(score_low, -score_high) DESC, l.speaker
"""


def counts_and_leaders(store: Store, target: str, most: int) -> tuple[dict[str, int], list[dict[str, Any]]]:
    """The current quotations of each stance; and at most so many rows of `speaker_stances` for each side.

    Each of those also has its `stance`, and the `cue`, `verbatim`, `outlet` and `day` of one quotation.
    """
    with connect(store, _COUNTS + _LEADERS) as connection:
        counts = dict(connection.execute(_COUNTS, {"target": target}).fetchall())
        return counts, pa.table(connection.sql(_LEADERS, params={"target": target, "most": most})).to_pylist()
