"""How long jobs say how far they are, without knowing who listens."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with the task's name, the amount done and the total, if known."""


def silent(task: str, done: int, total: int | None) -> None:
    """Tell nobody."""
