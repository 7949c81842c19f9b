"""The countries, states and provinces that a text names."""

import re
import tomllib
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

_CAPITAL = re.compile(r"(?<![A-Za-z])[A-Z][A-Za-z]*")
_LETTER = re.compile("[A-Za-z]")


class Place(NamedTuple):
    name: str
    """Such as "Kenya", or "Florida, United States"."""
    country: str

    @property
    def is_region(self) -> bool:
        return self.name != self.country


class Mention(NamedTuple):
    start: int
    end: int
    place: Place
    is_name: bool
    """A name or an adjective of the place itself, and not a word such as its capital."""


class _Gazetteer:
    def __init__(self) -> None:
        lists = tomllib.loads(Path(__file__).with_name("places.toml").read_text("utf-8"))
        self.meanings: dict[str, list[tuple[Place, bool]]] = defaultdict(list)
        for country, line in lists["countries"].items():
            names, _, hints = line.partition("|")
            self._add(Place(country, country), [country, *_listed(names)], is_name=True)
            self._add(Place(country, country), _listed(hints), is_name=False)
        for country, line in lists["regions"].items():
            for names in (region.split("|") for region in _listed(line)):
                self._add(Place(f"{names[0]}, {country}", country), names, is_name=True)
        self.meanings.update({name: [] for name in _listed(lists["elsewhere"])})
        longest_first = sorted(self.meanings, key=len, reverse=True)
        self.by_first_word: dict[str, list[str]] = defaultdict(list)
        for name in longest_first:
            if first := _CAPITAL.match(name):
                self.by_first_word[first[0]].append(name)
        self.chinese = re.compile("|".join(name for name in longest_first if not _CAPITAL.match(name)))

    def _add(self, place: Place, names: Iterable[str], *, is_name: bool) -> None:
        for name in names:
            for written in {name, name.upper()}:  # Datelines are in capitals.
                self.meanings[written].append((place, is_name))

    def find(self, text: str) -> Iterator[tuple[int, str]]:
        end = 0
        for word in _CAPITAL.finditer(text):
            for name in self.by_first_word.get(word[0], ()) if word.start() >= end else ():
                stop = word.start() + len(name)
                if text.startswith(name, word.start()) and not _LETTER.match(text, stop):
                    end = stop
                    yield word.start(), name
                    break
        if not text.isascii():
            yield from ((found.start(), found[0]) for found in self.chinese.finditer(text))


_gazetteer = cache(_Gazetteer)


def _listed(line: str) -> list[str]:
    return [each.strip() for each in line.split(",") if each.strip()]


class Setting:
    """Where an article takes place. Its text is in Simplified characters, and has straight apostrophes."""

    def __init__(self, text: str, people: Collection[str] = ()) -> None:
        """`people` are the words of its people's names, since Jordan and Virginia may be among them."""
        self._people, meanings = people, _gazetteer().meanings
        found = self._names_in(text)
        self._countries = Counter(meanings[name][0][0].country for _, name in found if len(meanings[name]) == 1)
        self.mentions = self._meant(found)
        self._named = Counter(each.place.country for each in self.mentions)
        self.country = _prevailing(self._named)
        self.region = _prevailing(Counter(each.place.name for each in self.mentions if each.place.is_region))

    def main_country(self, is_possible: Callable[[str], bool]) -> str | None:
        return _prevailing(self._named, is_possible)

    def mentions_in(self, words: str) -> list[Mention]:
        """In a name or a role from this article."""
        return self._meant(self._names_in(words))

    def between(self, start: int, end: int) -> list[Mention]:
        return self.mentions[bisect_left(self.mentions, (start,)) : bisect_left(self.mentions, (end,))]

    def _names_in(self, text: str) -> list[tuple[int, str]]:
        known = _gazetteer()
        return sorted(each for each in known.find(text) if known.meanings[each[1]] and each[1] not in self._people)

    def _meant(self, found: list[tuple[int, str]]) -> list[Mention]:
        """Of two places with one name, it is the one whose country the article names more."""
        return [
            Mention(at, at + len(name), *max(_gazetteer().meanings[name], key=lambda m: self._countries[m[0].country]))
            for at, name in found
        ]


def _prevailing(counts: Counter[str], is_possible: Callable[[str], bool] = bool) -> str | None:
    """The place that has a third of all mentions, and twice as many as any other that is possible."""
    ranked = [*(each for each in counts.most_common() if is_possible(each[0])), (None, 0), (None, 0)]
    (first, most), (_, next_most) = ranked[:2]
    return first if 3 * most >= counts.total() and most >= 2 * next_most else None
