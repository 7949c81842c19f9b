"""A target, and where a text mentions it. This needs no model, so that most articles cost next to nothing."""

import re
from dataclasses import dataclass
from functools import cached_property

from quotemill.model.errors import QuotemillError
from quotemill.model.text.scripts import IDEOGRAPHS, simplified, without_case_or_accents

MOST_CHARACTERS = 200
MOST_NAMES = 100
_TOGETHER = 200
"""Characters within which the words of a longer name count as a mention of it."""

_WORD = re.compile(f"[{IDEOGRAPHS}]+|[^\\W_{IDEOGRAPHS}]+")
_IDEOGRAPH = re.compile(f"[{IDEOGRAPHS}]")
_ENDING = re.compile("(?<=...)(?:ies|es|s|ing|ed|e|y)$")
_ENDINGS = "(?:ies|ied|es|s|.?ing|.?ed|e|y)?"
_EDGE = f"[^\\W_{IDEOGRAPHS}]"
_SAYS_NOTHING = """
    a an the of to in on at by for from with as and or but not no s its it their his her our this that these those is
    are was were be been being has have had do does did will would should must can could may more most less than too
    very into about over against good bad serious real big major important necessary
    应该 应当 必须 可以 需要 不应 不是
"""
_COMMON = frozenset(_SAYS_NOTHING.split())


@dataclass(frozen=True)
class Target:
    """A policy, a person, a body or a claim. `also` has other words by which the news refers to it."""

    name: str
    also: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.also) > MOST_NAMES:
            raise QuotemillError(f"a target can have {MOST_NAMES} other names, and this one has {len(self.also)}")
        for name in self.names:
            if len(name) > MOST_CHARACTERS:
                raise QuotemillError(f"the name {name[:40]!r}… is longer than {MOST_CHARACTERS} characters")
            if not _WORD.search(name):
                raise QuotemillError(f"{name!r} cannot name a target: it has no letter or digit")

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.also

    def may_be_in(self, title: str | None, text: str) -> bool:
        return self.is_named_in(f"{title or ''}\n{text}")

    def is_named_in(self, text: str) -> bool:
        """Whether the text has one of the names, or has most of the target's own key words close together."""
        folded = _fold(text)
        if any(name.first_in(folded) for name in self._names):
            return True
        needed = max(2, (len(self._keywords) + 1) // 2)
        if sum(word.needle in folded for word in self._keywords) < needed:
            return False
        found = sorted((start, at) for at, word in enumerate(self._keywords) for start in word.starts_in(folded))
        latest: dict[int, int] = {}
        for start, keyword in found:
            latest[keyword] = start
            if sum(start - other <= _TOGETHER for other in latest.values()) >= needed:
                return True
        return False

    def hints_in(self, text: str) -> list[int]:
        """Where a name or a single key word starts, in order: "Reyes", in an article that names Ana Reyes."""
        folded = _fold(text)
        return sorted({start for phrase in (*self._names, *self._keywords) for start in phrase.starts_in(folded)})

    def name_in(self, text: str) -> str | None:
        """The first of the names that the text has."""
        folded = _fold(text)
        return next((name for name, each in zip(self.names, self._names, strict=True) if each.first_in(folded)), None)

    @cached_property
    def _names(self) -> list["_Phrase"]:
        return [_Phrase(_without_article(words_of(name))) for name in self.names]

    @cached_property
    def _keywords(self) -> list["_Phrase"]:
        """Nothing marks where a Chinese word ends, so each pair of ideographs stands for one."""
        words = [
            piece
            for word in words_of(self.name)
            for piece in ([word[at : at + 2] for at in range(len(word) - 1)] if _IDEOGRAPH.match(word) else [word])
        ]
        return [_Phrase([word]) for word in dict.fromkeys(words) if len(word) > 1 and word not in _COMMON]


def words_of(name: str) -> list[str]:
    return _WORD.findall(_fold(name))


def _without_article(words: list[str]) -> list[str]:
    """One word keeps its article: "the wall" says more than "wall"."""
    return words[1:] if len(words) > 2 and words[0] in ("a", "an", "the") else words


class _Phrase:
    """Folded words in a row, whatever their endings and whatever stands between them."""

    def __init__(self, words: list[str]) -> None:
        stems = [_ENDING.sub("", word) for word in words]
        self.needle = max(stems, key=len)
        """What any text that has the phrase contains. Looking for it is many times faster than the pattern."""
        spelled = [stem + _ENDINGS * (len(stem) > 2 and not _IDEOGRAPH.match(stem)) for stem in stems]
        opening = "" if _IDEOGRAPH.match(stems[0]) else f"(?<!{_EDGE})"
        closing = "" if _IDEOGRAPH.match(stems[-1]) else f"(?!{_EDGE})"
        self._pattern = re.compile(opening + r"[\W_]*".join(spelled) + closing)

    def first_in(self, folded: str) -> re.Match[str] | None:
        return self._pattern.search(folded) if self.needle in folded else None

    def starts_in(self, folded: str) -> list[int]:
        return [found.start() for found in self._pattern.finditer(folded)] if self.needle in folded else []


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = simplified(without_case_or_accents(chr(code))[:1] or chr(code))
        return self[code]


_FOLDING = _Folding()
_UNUSUAL = re.compile("[^\x00-\x7f\u2010-\u2027]+")


def _fold(text: str) -> str:
    """Without case, accents or Traditional characters, and with every offset where it was."""
    return _UNUSUAL.sub(lambda run: run[0].translate(_FOLDING), text).lower()
