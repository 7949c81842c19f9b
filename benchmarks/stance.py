"""Score the stance model on a public set, and time it: `python -m benchmarks.stance FILE [MODEL [ROWS]]`.

A line of FILE is `{"text", "target", "stance"}`, and is left out if it has `"zero_shot": false`. Each text is judged as
a quotation with no title or context. ROWS takes a seeded sample of that size.
"""

import json
import random
import sys
import time

import smart_open
from joblib import cpu_count

from quotemill.model.engines import EngineOptions
from quotemill.model.evaluation.stances import score_stances
from quotemill.model.stance.judge import Judge, verdict_of
from quotemill.model.stance.labels import UNRELATED
from quotemill.model.stance.models import find_stance_model
from quotemill.model.stance.passages import Passage
from quotemill.model.stance.target import Target


def main(file: str, model: str = "en", most: str | None = None) -> None:
    with smart_open.open(file, encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if row.get("zero_shot", True)]
    if most:
        rows = random.Random(0).sample(rows, min(int(most), len(rows)))
    pairs = [(Target(row["target"]), Passage(title="", before="", cue="", content=row["text"])) for row in rows]
    distinct = list(dict.fromkeys(pairs))
    judge = Judge(find_stance_model(model), EngineOptions(threads=cpu_count()))
    started = time.perf_counter()
    chances = dict(zip(distinct, judge.chances(distinct), strict=True))
    rate = len(distinct) / (time.perf_counter() - started)
    verdicts = [verdict_of(chances[pair], judge.model.least) for pair in pairs]
    scores = score_stances([row["stance"] for row in rows], [each.stance if each else UNRELATED for each in verdicts])
    print(json.dumps({"rows": len(rows), **scores, "texts_a_second": round(rate, 1), "engine": judge.engine_name}))


if __name__ == "__main__":
    main(*sys.argv[1:])
