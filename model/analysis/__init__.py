"""The analysis columns: who is speaking, and how the words were put forward."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from model.analysis.cues import read_cue
from model.analysis.lexicon import Lexicon
from model.analysis.speakers import Speakers
from model.quotation import Analysis, Quotation
from model.text.words import Words


def analyse(words: Words, quotations: Sequence[Quotation], lexicon: Lexicon) -> list[Quotation]:
    """The quotations of one article, in their order, with their analysis filled in."""
    if not quotations:
        return []
    text = "".join(words.forms)[1:].replace("\x01", " ")  # In plain spelling, at the article's own offsets.
    speakers = Speakers(text, words, quotations, lexicon)
    analysed = []
    for quotation in quotations:
        speaker, cue = speakers.of(quotation), read_cue(text, quotation, lexicon)
        analysis = Analysis(
            speaker=speaker.name,
            speaker_key=speaker.name and speaker_key(speaker.name, is_person=speaker.kind != "organisation"),
            speaker_type=speaker.kind,
            speaker_role=speaker.role,
            cue_lemma=cue.lemma,
            cue_class=cue.kind,
            content_key=content_key(" ".join(text[start:end] for start, end in quotation.content)),
            negated=cue.negated,
            asserted=cue.asserted,
        )
        analysed.append(replace(quotation, analysis=analysis))
    return analysed


def speaker_key(name: str, *, is_person: bool) -> str:
    """No case, accents or punctuation; and for a person no middle name.

    What tells relatives apart stays: "Jr.", and a run of initials as in "H. W.".
    """
    parts = re.sub(r"[^\w ]", "", _folded(name).replace(".", " ").replace("-", " " * (not is_person))).split()
    if not is_person:
        return " ".join(parts[parts[:1] == ["the"] :])
    suffix = parts[-1:] if parts[-1:] and parts[-1] in ("jr", "sr", "ii", "iii", "iv") else []
    parts = parts[: len(parts) - len(suffix)]
    if len(parts) > 2 and sum(len(part) == 1 for part in parts) < 2:
        parts = [parts[0], parts[-1]]
    return " ".join(parts + suffix)


def content_key(content: str) -> str:
    """Equal for the same letters and digits, whatever the marks, case and spacing, and an opening "that"."""
    letters = re.sub(r"^that\b|[\W_]+", "", _folded(content))
    return hashlib.sha256(letters.encode()).hexdigest()[:16]


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    return "".join(each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))
