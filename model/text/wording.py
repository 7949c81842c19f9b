"""A quotation's words and numbers, without what differs between two printings of them."""

import re

from quotemill.model.text.scripts import IDEOGRAPHS, simplified, without_case_or_accents

_LETTER = rf"[^\W\d_{IDEOGRAPHS}]"
_CURRENCIES = "$¢£¤¥\u20a0-\u20c0"
_AT_A_START = rf"(?:(?<![\w%.)\-–—])|(?<=[{IDEOGRAPHS}]))"
_TOKEN = re.compile(
    rf"""(?P<word>{_LETTER}+|[{IDEOGRAPHS}{_CURRENCIES}%‰°+±<>=≤≥]|\d+(?:[.,:/]\d+)*)
       | (?P<minus>{_AT_A_START}[-–‐](?=[{_CURRENCIES}]?\.?\d)|−)
       | (?P<fraction>{_AT_A_START}\.\d+|(?<=[-–])\.\d+)
       | (?P<stop>[.,;:!?"“”()\[\]—–…。、「」『』]|--)""",
    re.VERBOSE,
)
_WITHIN_WORDS = re.compile(r"['’‘`´ʼ\xad]|\.(?<=\b[A-Za-z]\.)(?=[A-Za-z]\b)")
"""Apostrophes, soft hyphens, and the stop inside "U.S."."""
_RAISED_OR_FRACTION = re.compile("(?=[¹²³¼-¾⁰⁴-⁹⅐-⅞])")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")


def plain_letters(text: str) -> str:
    """No case, accents or Traditional characters."""
    return text.lower() if text.isascii() else simplified(without_case_or_accents(text))


def clauses(content: str) -> list[list[str]]:
    """The words between one punctuation mark and the next, without an opening "that".

    A number keeps its sign, its decimal point and its unit's symbol, and loses the commas between its thousands.
    """
    plain = plain_letters(_RAISED_OR_FRACTION.sub(" ", _WITHIN_WORDS.sub("", content))).replace("\u2044", "/")
    found: list[list[str]] = [[]]
    for word, minus, fraction, stop in _TOKEN.findall(plain):
        if stop:
            found += [[]] if found[-1] else []
        elif "," in word:
            found[-1].append(word.replace(",", "" if _THOUSANDS.fullmatch(word) else "."))
        elif word != "that" or found[0]:
            found[-1].append("-" if minus else word or f"0{fraction}")
    return [clause for clause in found if clause]
