"""The run record, `runs/<run>.json`. It is written as a run starts, commits and ends."""

import json
import secrets
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

from quotemill.pipeline.dataset.layout import FORMAT, RUNS
from quotemill.transforms.stores import Store


@dataclass(kw_only=True)
class RunRecord:
    run: str
    command: str
    started_at: str
    format: int = FORMAT
    status: str = "running"
    """`running`, `done` or `failed`. A run that was killed stays `running`."""
    finished_at: str | None = None
    problems: list[str] = field(default_factory=list)
    files_read: int = 0
    files_unchanged: int = 0
    files_passed_over: list[str] = field(default_factory=list)
    files_without_articles: list[str] = field(default_factory=list)
    articles: int = 0
    """New in the dataset."""
    corrected: int = 0
    """Stored already, and now read differently."""
    repeats: int = 0
    taken_down: int = 0
    """Left out, because `remove` has deleted them."""
    rejects: dict[str, int] = field(default_factory=dict)
    skipped: dict[str, int] = field(default_factory=dict)
    """Records that are no articles."""
    unread_dates: int = 0
    cut_short: int = 0
    """Articles of which the input has only the start."""
    guessed_encodings: dict[str, int] = field(default_factory=dict)
    """Articles by the encoding that was guessed for them."""
    untagged: dict[str, int] = field(default_factory=dict)
    """Articles in languages that have no checkpoint. For `extract`, the new ones."""
    articles_tagged: int = 0
    words_tagged: int = 0
    articles_annotated: int = 0
    """Those that kept their spans, and got an annotator's columns anew."""
    quotations: int = 0
    parts_published: int = 0
    quotations_judged: int = 0
    """Each counts once for each target that it may be about."""
    verdicts_reused: int = 0
    unjudged: dict[str, dict[str, int]] = field(default_factory=dict)
    """By target, the dataset's articles that name it, in languages that have no stance model."""
    set_aside: dict[str, str] = field(default_factory=dict)
    """Articles on which the model failed, with the cause."""
    annotator_failures: int = 0
    """Each is an article to which an annotator gave nulls."""
    checkpoints: dict[str, str] = field(default_factory=dict)
    engines: list[str] = field(default_factory=list)
    stance_engines: list[str] = field(default_factory=list)
    model_loads: int = 0
    seconds: dict[str, float] = field(default_factory=dict)
    """By stage, summed over the workers."""
    steps: dict[str, dict[str, float]] = field(default_factory=dict)
    """What each step has added to the counts and the seconds."""

    @classmethod
    def begin(cls, store: Store, command: str, **known: Any) -> "RunRecord":
        now = datetime.now(UTC)
        run = f"{now:%Y%m%dT%H%M%S}-{now.microsecond:05x}{secrets.token_hex(2)}"  # They sort by time.
        record = cls(run=run, command=command, started_at=now.isoformat(), **known)
        record.save(store)
        return record

    @classmethod
    def load(cls, store: Store, run: str) -> "RunRecord":
        return cls(**json.loads(store.read(f"{RUNS}/{run}.json")))

    def count_step(self, step: str, counts: dict[str, int], seconds: dict[str, float]) -> None:
        """A step that is run again replaces its earlier figures, so nothing is counted twice."""
        self.steps[step] = counts | {f"seconds {stage}": round(each, 3) for stage, each in seconds.items()}
        totals: dict[str, float] = defaultdict(int)
        for figures in self.steps.values():
            for name, figure in figures.items():
                totals[name] += figure
        for name, total in totals.items():
            if name.startswith("seconds "):
                self.seconds[name.removeprefix("seconds ")] = round(total, 3)
            else:
                setattr(self, name, total)

    def add_problems(self, problems: list[str]) -> None:
        self.problems = list(dict.fromkeys([*self.problems, *problems]))

    def save(self, store: Store) -> None:
        store.write(f"{RUNS}/{self.run}.json", json.dumps(asdict(self), indent=1).encode())

    def close(self, store: Store) -> None:
        self.status = "failed" if self.problems else "done"
        self.finished_at = datetime.now(UTC).isoformat()
        self.save(store)
