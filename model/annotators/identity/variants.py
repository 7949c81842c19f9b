"""Another name that an article gives to a speaker: a nickname, an acronym or a Chinese abbreviation."""

import re
from collections.abc import Collection, Iterator

from quotemill.model.annotators.identity.nicknames import nickname_pairs
from quotemill.model.text.scripts import IDEOGRAPHS

_NAME = r"[A-ZÀ-Þ][\w'-]+"
_NICKNAME_INSIDE = re.compile(rf" [\"“'‘(]({_NAME})[\"”'’)](?= )")
_KNOWN_AS = re.compile(rf",? (?:\(|who is )?(?:\w+ )?known (?:as|by the nickname) [\"“]?({_NAME}(?: {_NAME})?)")
_WORD_BEFORE = re.compile(rf"\b({_NAME})(?: [A-Z]\.)? $")
_IN_BRACKETS = re.compile(r"(?:'s?)? \(([A-Z][A-Za-z.]{1,11})\)")
_CAPITALS = re.compile(r"\b[A-Z]{2,7}\b")
_CHINESE = re.compile(f"[{IDEOGRAPHS}]{{5,}}")


def person_variant(name: str, text: str, speakers: Collection[str]) -> str | None:
    """A name under which someone else is quoted in the article is not this person's."""
    return next((each for each in _person_variants(name, text) if each not in speakers), None)


def _person_variants(name: str, text: str) -> Iterator[str]:
    words = re.sub(r",? (?:[JS]n?r|I+)\b\.?$", "", name).split()
    if len(words) < 2:
        return
    given, family = words[0], words[-1]
    if inside := _NICKNAME_INSIDE.search(name):
        yield f"{inside[1]} {family}"
    for found in re.finditer(re.escape(family) + r"\b", text):
        if text.endswith(name, 0, found.end()) and (known_as := _KNOWN_AS.match(text, found.end())):
            yield known_as[1]
        before = _WORD_BEFORE.search(text, max(0, found.start() - 24), found.start())
        if before and (given.lower(), before[1].lower()) in nickname_pairs():
            yield f"{before[1]} {family}"


def body_variant(name: str, text: str) -> str | None:
    return next(_chinese_abbreviations(name, text) if _CHINESE.fullmatch(name) else _acronyms(name, text), None)


def initials_of(name: str) -> list[str]:
    """DJ and DOJ, for the U.S. Department of Justice."""
    words = re.findall(r"[^\W\d]+", re.sub(r"^(?:[Tt]he |U\.?[SK]\.? )|['’]s\b| \(.*", "", name))
    letters = "".join(word[0] for word in words)
    return list(filter(_CAPITALS.fullmatch, dict.fromkeys(["".join(filter(str.isupper, letters)), letters.upper()])))


def _acronyms(name: str, text: str) -> Iterator[str]:
    """Its letters, in brackets after it; or its initials anywhere, though two only as in "(AP)" or "the AP"."""
    for found in re.finditer(re.escape(name), text) if " " in name else ():
        if short := _IN_BRACKETS.match(text, found.end()):
            letters = short[1].replace(".", "")
            if letters.isupper() and is_drawn_from(letters, name.upper()):
                yield letters
    for letters in initials_of(name):
        before = "(?<![A-Za-z]..)" if len(letters) > 2 else r"(?:(?<=\(..)|(?<=he ..))"
        if re.search(rf"{letters[:2]}{before}{letters[2:]}\b", text):
            yield letters


def _chinese_abbreviations(name: str, text: str) -> Iterator[str]:
    """中选会 for 中央选举委员会: some of its characters, with the last. Not 中国银行 for 中国人民银行."""
    for short in re.findall(f"[{name}]{{2,}}{name[-1]}", text.partition(name)[2]):
        is_short = len(short) == 3 or (len(short) == 4 and short[:2] not in name)
        if is_short and short not in name and is_drawn_from(short, name):
            yield short


def is_drawn_from(letters: str, name: str) -> bool:
    rest = iter(name)
    return all(letter in rest for letter in letters)
