"""Keys that are equal across articles for the same speaker, and for the same wording."""

import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence

import pyarrow as pa

from quotemill.model.annotators.annotator import Annotator
from quotemill.model.quotation import Quotation, Speaker, verbatim
from quotemill.model.text.scripts import IDEOGRAPHS
from quotemill.model.text.wording import clauses, plain_letters

_BETWEEN_NAMES = re.compile(rf"(?<=[{IDEOGRAPHS}])[·•・‧-](?=\w)")
_PART_OF_A_NAME = re.compile(rf"[{IDEOGRAPHS}]{{1,2}}(?:先生|女士|小姐|太太|某某?|姓.*|[男女])|[小老阿]?[{IDEOGRAPHS}]")
"""王先生, 张某 and 小陈 tell people apart within one article only."""
_SPACE = re.compile(r"(?<!\d) | (?!\d)")
_PHRASE_WORDS = 4


def speaker_key(name: str, *, is_person: bool) -> str:
    """No case, accents, punctuation or Traditional characters; and for a person no middle name.

    What tells relatives apart stays: "Jr.", and a run of initials as in "H. W.".
    """
    spaced = _BETWEEN_NAMES.sub(" ", plain_letters(name)).replace(".", " ").replace("-", " " * (not is_person))
    parts = re.sub(r"[^\w ]", "", spaced).split()
    if not is_person:
        return " ".join(parts[parts[:1] == ["the"] :])
    suffix = parts[-1:] if parts[-1:] and parts[-1] in ("jr", "sr", "ii", "iii", "iv") else []
    parts = parts[: len(parts) - len(suffix)]
    if len(parts) > 2 and sum(len(part) == 1 for part in parts) < 2:
        parts = [parts[0], parts[-1]]
    return " ".join(parts + suffix)


def key_of_speaker(speaker: Speaker) -> str | None:
    name, is_person = speaker.name or "", speaker.type != "organisation"
    return None if is_person and _PART_OF_A_NAME.fullmatch(name) else speaker_key(name, is_person=is_person) or None


def content_key(content: str) -> str:
    """Equal for the same words and numbers, whatever the marks, case, script and spacing, and an opening "that"."""
    return _content_columns(content)[0]


def _content_columns(content: str) -> tuple[str, str, list[int]]:
    """A cut version of a statement nearly always starts or ends where one of its clauses does.

    So a phrase is hashed at each clause's start, and then one at each clause's end, whose hash is negative.
    """
    words: list[str] = []
    edges = [0]
    for clause in clauses(content):
        words += clause
        edges.append(len(words))

    def hashed(start: int) -> int:
        return zlib.crc32(" ".join(words[start : start + _PHRASE_WORDS]).encode()) >> 1

    starts = [hashed(edge) for edge in edges if edge + _PHRASE_WORDS <= len(words)]
    ends = [~hashed(edge - _PHRASE_WORDS) for edge in edges if edge >= _PHRASE_WORDS]
    wording = " ".join(words)
    return hashlib.sha256(_SPACE.sub("", wording).encode()).hexdigest()[:16], wording, starts + ends


def _annotate(
    text: str, language: str, quotations: Sequence[Quotation]
) -> Iterator[tuple[str | None, str, str, list[int]]]:
    for quotation in quotations:
        yield key_of_speaker(quotation.speaker), *_content_columns(verbatim(text, quotation.content) or "")


KEYS = Annotator(
    name="keys",
    version=2,
    columns={
        "speaker_key": pa.string(),
        "content_key": pa.string(),
        "wording": pa.string(),
        "phrase_keys": pa.list_(pa.field("element", pa.int32())),
    },
    annotate=_annotate,
)
