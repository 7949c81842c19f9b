"""A quotation, and an article with its quotations marked."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

Span = tuple[int, int]
"""Code-point offsets, end exclusive."""

SPANS_VERSION = 5
"""Goes up whenever a change to the code gives other `Quotation`s from the same checkpoint. A new default
checkpoint is such a change, since one with no resolver borrows it."""

MOST_CHARACTERS = 2_000_000
"""The longest text that the commands accept."""


@dataclass(frozen=True, slots=True)
class Triplet:
    """Who said what. A role can have several pieces, or none."""

    source: tuple[Span, ...] = ()
    cue: tuple[Span, ...] = ()
    content: tuple[Span, ...] = ()

    @property
    def roles(self) -> tuple[tuple[Span, ...], ...]:
        return self.source, self.cue, self.content

    @property
    def place(self) -> Span:
        """Its source; without one, the empty span where its content starts."""
        return self.source[0] if self.source else (self.content[0][0], self.content[0][0])


class Speaker(NamedTuple):
    """Who a source is. All None in a language that has no resolver. docs/output.md says what each means."""

    name: str | None = None
    type: str | None = None
    role: str | None = None
    confidence: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Quotation(Triplet):
    """A triplet that the model found."""

    context: Span
    kind: str
    confidence: float
    speaker: Speaker = field(default_factory=Speaker)
    parent: Triplet | None = None
    """For a quotation inside another, the spans of the one around it."""

    def columns(self, text: str) -> dict[str, Any]:
        """The columns of the `quotes` table that the checkpoint decides, apart from ids."""
        return {
            "source": pieces(text, self.source),
            "cue": pieces(text, self.cue),
            "content": pieces(text, self.content),
            "source_spans": [{"start": start, "end": end} for start, end in self.source],
            "cue_spans": [{"start": start, "end": end} for start, end in self.cue],
            "content_spans": [{"start": start, "end": end} for start, end in self.content],
            "context": text[slice(*self.context)],
            "kind": self.kind,
            "confidence": self.confidence,
            "speaker": self.speaker.name,
            "speaker_type": self.speaker.type,
            "speaker_role": self.speaker.role,
            "speaker_confidence": self.speaker.confidence,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class LabelledArticle:
    name: str
    text: str
    triplets: tuple[Triplet, ...]
    linked: bool = True
    """False where only spans were labelled, so that each stands in a triplet of its own."""
    instances: list[dict[str, Any]] = field(default_factory=list)
    """The paper's own tokens and labels, where they are known: `token_starts`, and token ranges for each role."""


def pieces(text: str, spans: tuple[Span, ...]) -> str | None:
    """The text of a role, its pieces joined by one space."""
    return " ".join(text[start:end] for start, end in spans) or None


def verbatim(text: str, spans: tuple[Span, ...]) -> str | None:
    """The text of a role as a reader is shown it, with an ellipsis wherever pieces were joined."""
    return " … ".join(text[start:end] for start, end in spans) or None
