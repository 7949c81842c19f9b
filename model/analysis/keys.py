"""Keys that are equal across articles for the same speaker, and for the same wording."""

import hashlib
import re
import unicodedata

from model.text.scripts import IDEOGRAPHS, simplified

_BETWEEN_NAMES = re.compile(rf"(?<=[{IDEOGRAPHS}])[·•・‧-](?=\w)")


def speaker_key(name: str, *, is_person: bool) -> str:
    """No case, accents, punctuation or Traditional characters; and for a person no middle name.

    What tells relatives apart stays: "Jr.", and a run of initials as in "H. W.".
    """
    spaced = _BETWEEN_NAMES.sub(" ", _folded(name)).replace(".", " ").replace("-", " " * (not is_person))
    parts = re.sub(r"[^\w ]", "", spaced).split()
    if not is_person:
        return " ".join(parts[parts[:1] == ["the"] :])
    suffix = parts[-1:] if parts[-1:] and parts[-1] in ("jr", "sr", "ii", "iii", "iv") else []
    parts = parts[: len(parts) - len(suffix)]
    if len(parts) > 2 and sum(len(part) == 1 for part in parts) < 2:
        parts = [parts[0], parts[-1]]
    return " ".join(parts + suffix)


def content_key(content: str) -> str:
    """Equal for the same letters and digits, whatever the marks, case, script and spacing, and an opening "that"."""
    letters = re.sub(r"^that\b|[\W_]+", "", _folded(content))
    return hashlib.sha256(letters.encode()).hexdigest()[:16]


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    parted = unicodedata.normalize("NFKD", text.casefold())
    return simplified("".join(each for each in parted if not unicodedata.combining(each)))
