"""What the process that runs the stages offers them. The local runner fills it in; elsewhere the defaults hold."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Host:
    threads: int = 1
    """Cores that this process may keep busy."""
    advance: Callable[[int], None] = lambda amount: None
    """Report that much more work done."""


HOST = Host()
