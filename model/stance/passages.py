"""Pick an article's quotations that may be about a target, and cut out what the model sees of each."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from quotemill.model.quotation import Quotation, Span, pieces, verbatim
from quotemill.model.stance.target import Target, words_of

SPEAKER = "the speaker"
"""What stands in for the speaker's name."""

_HINTS_OF_A_SUBJECT = 4
"""An article with this many mentions is about the target throughout, as is one with a mention in its title."""
_REACH_BACK, _REACH_ON = 1000, 300
_BEFORE = 300
_LONGEST = 2000
_TITLE = r"(?:[Tt]he |(?:Mrs?|Ms|Dr|Sen|Rep|Gov)\.? )?"
_PARTY = r"(?:,? \(?[DIR][-–][A-Z][\w.]*\)?)?"


@dataclass(frozen=True, kw_only=True)
class Passage:
    """All that the model sees of a quotation. The speaker is not in it."""

    title: str
    before: str
    cue: str
    content: str


Voice = tuple[Passage, ...]
"""One speaker's passages in one article. They are judged together."""


def passages(target: Target, title: str | None, text: str, quotations: Sequence[Quotation]) -> dict[int, Passage]:
    """By index among `quotations`, which are all of the article's. Nobody takes a stance on themselves."""
    if not target.may_be_in(title, text):
        return {}
    hints = target.hints_in(text)
    is_subject = len(hints) >= _HINTS_OF_A_SUBJECT or bool(target.hints_in(title or ""))

    def is_near(quotation: Quotation) -> bool:
        at = bisect_left(hints, quotation.content[0][0] - _REACH_BACK)
        return at < len(hints) and hints[at] <= quotation.content[-1][1] + _REACH_ON

    sources: dict[str | Span, set[Span]] = {}
    for quotation in quotations:
        sources.setdefault(_party(quotation), set()).update(quotation.source)
    ordered = {party: sorted(spans) for party, spans in sources.items()}
    return {
        at: _passage(target, title or "", text, quotation, ordered[_party(quotation)])
        for at, quotation in enumerate(quotations)
        if (is_subject or is_near(quotation)) and not _is_the_target(quotation.speaker.name, target)
    }


def voices(target: Target, title: str | None, text: str, quotations: Sequence[Quotation]) -> list[dict[int, Passage]]:
    """The same passages, with each speaker's together."""
    by_party: dict[str | Span, dict[int, Passage]] = {}
    for at, passage in passages(target, title, text, quotations).items():
        by_party.setdefault(_party(quotations[at]), {})[at] = passage
    return list(by_party.values())


def _party(quotation: Quotation) -> str | Span:
    return quotation.speaker.name or quotation.place


def _is_the_target(speaker: str | None, target: Target) -> bool:
    """With or without an article, initials and a given name, or with another form of that: Mike for Michael."""
    if not speaker:
        return False
    said, meant = ([w for w in words_of(name) if len(w) > 1 and w != "the"] for name in (speaker, target.name))
    if len(meant) == 2 and said[-1:] == meant[1:]:
        return len(said) == 1 or said[0][:2] == meant[0][:2]
    return said == meant


def _passage(target: Target, title: str, text: str, quotation: Quotation, sources: list[Span]) -> Passage:
    """`sources` are the places, in order, where the same party is a source."""
    end = quotation.content[0][0]
    for start, stop in sorted(quotation.source + quotation.cue, reverse=True):
        if 0 <= end - stop <= 3:
            end = start
    before, at = [], max(0, end - _BEFORE)
    for start, stop in sources[max(0, bisect_left(sources, (at, 0)) - 1) : bisect_left(sources, (end, 0))]:
        if stop > at:
            before += [text[at:start], SPEAKER]
            at = stop
    before.append(text[at:end])

    speaker = quotation.speaker
    whole = [speaker.name] if speaker.name else []
    parts = speaker.name.split() if speaker.name and speaker.type == "person" else []
    # A speaker may share a surname with the target, which has to stay.
    around = [*whole, *(name for name in (*parts, speaker.role) if name and not target.hints_in(name))]
    return Passage(
        title=_hidden(title[:_LONGEST], around),
        before=_hidden("".join(before), around),
        cue=_hidden(pieces(text, quotation.cue) or "", around),
        content=_hidden((verbatim(text, quotation.content) or "")[:_LONGEST], whole),
    )


def _hidden(text: str, names: list[str]) -> str:
    text = " ".join(text.split())
    if present := [re.escape(name) for name in names if len(name) > 1 and name in text]:
        name = f"(?:{'|'.join(present)})"
        text = re.sub(f"(?<![A-Za-z]){_TITLE}{name}(?: {name})*(?![A-Za-z]){_PARTY}", SPEAKER, text)
    return text
