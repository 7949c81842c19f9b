"""What the user sees: summaries, messages, and progress as a bar on a terminal and plain lines elsewhere."""

import logging
import re
import sys
import time
from types import TracebackType
from typing import Any

log = logging.getLogger(__name__)

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SECONDS_BETWEEN_LINES = 15.0


def inert(text: str) -> str:
    """Text from a user's files, with nothing left in it that a terminal would obey."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def counts(by_name: dict[str, int]) -> str:
    """A total, with its parts."""
    listed = ", ".join(f"{count:,} {name}" for name, count in sorted(by_name.items()))
    return f"{sum(by_name.values()):,}" + (f" ({listed})" if listed else "")


def articles_in(languages: dict[str, int]) -> str:
    return " and ".join(f"{count:,} articles in {language!r}" for language, count in sorted(languages.items()))


def by_language(checkpoints: dict[str, str]) -> str:
    return ", ".join(f"{checkpoint} ({language})" for language, checkpoint in sorted(checkpoints.items()))


def show_fields(fields: dict[str, object]) -> None:
    """Print a summary on standard output, leaving out the fields that have nothing to say."""
    print(inert("\n".join(f"{name:<11} {value}" for name, value in fields.items() if value)), flush=True)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        level = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        start = "\r\x1b[K" if sys.stderr.isatty() else self.formatTime(record, "%Y-%m-%d %H:%M:%S ")
        return start + level + inert(super().format(record))


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    # Beam's own import warns about connectors that we do not use.
    handler.addFilter(lambda record: record.name != "root" or record.levelno >= logging.ERROR)
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("quotemill").setLevel(logging.INFO)


class ProgressDisplay:
    """A `model.progress.Progress` to use in a `with` block."""

    def __init__(self) -> None:
        self._task = ""
        self._bar: Any = None
        self._last_line = 0.0

    def __call__(self, task: str, done: int, total: int | None) -> None:
        is_new, self._task = task != self._task, task
        if sys.stderr.isatty():
            if is_new:
                self._open_bar(task, done, total)
            self._bar.update(done - self._bar.n)
        elif is_new or time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            log.info("%s: %s%s", task, f"{done:,}", f" of {total:,}" if total else "")

    def _open_bar(self, task: str, done: int, total: int | None) -> None:
        from tqdm import tqdm

        tqdm.monitor_interval = 0  # No thread: worker processes are forked while a bar is up.
        self._close_bar()
        self._bar = tqdm(desc=task, initial=done, total=total, unit="", unit_scale=(total or 0) > 9999, leave=False)

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def __enter__(self) -> "ProgressDisplay":
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._close_bar()
