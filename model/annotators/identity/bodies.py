"""A key that is equal for the ways of writing one body's name, and differs for two places' bodies of one name."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from quotemill.model.annotators.identity.places import Mention, Setting
from quotemill.model.annotators.keys import speaker_key
from quotemill.model.text.scripts import IDEOGRAPHS

_REACH = 40
"""In characters: how far from a name the place that it belongs to may start."""
_SENTENCE_END = re.compile(r"\n|[。！？]|(?<![A-Z])[.!?][\"”]?\s")
_PLACE_THEN_NAME = re.compile(r"(?:'s?)? (?:[Ss]tate |federal |national )?|[省市州]?的?")
_NAME_THEN_PLACE = re.compile(r" of (?:the )?")
_OF_THE_REGION = re.compile(r"(?:\b(?:[Ss]tate|provincial|province)(?:'s)? |[省州])$")
_PLURAL = re.compile(r"(?<=\w{3})(?:ies|(?<!s)s)\b")
_NEWS = re.compile(r"^([A-Z]{3,5}) News$|^(.+) News Agency$")
_OF_A_COUNTRY = re.compile(r"(?:U\.?[SK]\.?|.*'s?) ")


class _Words:
    def __init__(self) -> None:
        lists = tomllib.loads(Path(__file__).with_name("bodies.toml").read_text("utf-8"))
        self.kinds, self.always_common, self.common, self.regional, self.fillers, self.endings = (
            set(lists[name].split()) for name in ("kinds", "always_common", "common", "regional", "fillers", "endings")
        )
        self.same, self.only_in, self.never_in = lists["same"], lists["only_in"], lists["never_in"]
        chinese = sorted((w for w in self.kinds | self.common | self.endings if not w.isascii()), key=len)
        self.word = re.compile("|".join([*reversed(chinese), f"[{IDEOGRAPHS}]", rf"[^\s{IDEOGRAPHS}]+"]))
        self.variant = re.compile(rf"\b(?:{'|'.join(self.same)})\b")


_words = cache(_Words)


@dataclass(frozen=True)
class Body:
    """A body's name in one article."""

    name: str
    text: str
    setting: Setting

    @cached_property
    def key(self) -> str:
        """For a common name: its words, sorted, a slash, and its place if the name itself gives one."""
        if self._is_common:
            words = self._bare_words[1:] if self._is_regional else self._bare_words
            place = self._named_place.place.name if self._named_place else ""
            return f"{_joined(sorted(words) if words[0].isascii() else words)}/{place}"
        if self._named_place and not self._bare_words:
            return _joined(_split(self._named_place.place.name))
        return _joined(self._own_words)

    def place(self, at: int) -> str | None:
        """For a common name, whose body it is at that offset. For another, the country."""
        if not self._is_common:
            return self._named_place.place.country if self._named_place else self.setting.country
        if self._named_place:
            return self._named_place.place.name
        stated = self._stated_places
        before = [place for start, place in stated if start <= at]
        return before[-1] if before else stated[0][1] if stated else self._likely_country

    @cached_property
    def _named_place(self) -> Mention | None:
        """The one place that opens or ends the name."""
        found = [each for each in self.setting.mentions_in(self.name) if each.is_name]
        return found[0] if len(found) == 1 and (found[0].start == 0 or found[0].end == len(self.name)) else None

    @cached_property
    def _bare_name(self) -> str:
        """Without that place."""
        if not (named := self._named_place):
            return self.name
        return self.name[: named.start] if named.start else re.sub(r"^'?s?\b ?|^ ", "", self.name[named.end :])

    @cached_property
    def _bare_words(self) -> list[str]:
        return _split(self._bare_name)

    @cached_property
    def _own_words(self) -> list[str]:
        """An agency is the same one with "U.S." or "Kenya's" before it; a newspaper or an airline is not."""
        if self._named_place:
            is_agency = not _words().kinds.isdisjoint(self._bare_words)
            opening = self.name.removesuffix(self._bare_name)
            return self._bare_words if is_agency and _OF_A_COUNTRY.fullmatch(opening) else _split(self.name)
        words = _split(_NEWS.sub(r"\1\2", self.name))
        while len(words) > 1 and words[-1] in _words().endings:
            words = words[:-1]
        return words

    @cached_property
    def _is_common(self) -> bool:
        lists, words = _words(), set(self._bare_words)
        if not self._named_place and self.setting.mentions_in(self.name):
            return False
        has_kind = not lists.kinds.isdisjoint(words) or words in ({"central", "bank"}, {"reserve", "bank"})
        is_headed = bool(words) and self._bare_words[0] in lists.always_common
        return has_kind and (is_headed or words <= lists.kinds | lists.common)

    @cached_property
    def _starts(self) -> list[int]:
        return [found.start() for found in re.finditer(re.escape(self.name), self.text, re.IGNORECASE)]

    @cached_property
    def _stated_places(self) -> list[tuple[int, str]]:
        """Each mention that says whose it is: "Florida's Supreme Court", "the state Supreme Court"."""
        stated: list[tuple[int, str]] = []
        for start in self._starts:
            end = start + len(self.name)
            for near in self.setting.between(start - _REACH, end + _REACH):
                is_before = near.end <= start and _PLACE_THEN_NAME.fullmatch(self.text, near.end, start)
                if near.is_name and (is_before or _NAME_THEN_PLACE.fullmatch(self.text, end, near.start)):
                    stated.append((start, near.place.name))
                    break
            else:
                if self._is_regional or _OF_THE_REGION.search(self.text, max(0, start - _REACH), start):
                    stated.append((start, self.setting.region or f"a region, {self.setting.country or 'somewhere'}"))
        return stated

    @cached_property
    def _is_regional(self) -> bool:
        """The "state Senate" and the "State Supreme Court" are a state's, but not the "State Department"."""
        words = self._bare_words
        return words[0] in _words().regional and len(words) > (2 if self._bare_name[0].isupper() else 1)

    def _may_be_in(self, country: str) -> bool:
        lists = _words()
        return all(
            country not in lists.never_in.get(word, ()) and country in lists.only_in.get(word, [country])
            for word in self._bare_words
        )

    @cached_property
    def _likely_country(self) -> str | None:
        """The article's, unless the sentence that brings the name in is of another country."""
        country = self.setting.main_country(self._may_be_in)
        start = self._starts[0] if self._starts else 0
        ends = [found.end() for found in _SENTENCE_END.finditer(self.text, max(0, start - 400), start)]
        near = {each.place.country for each in self.setting.between(ends[-1] if ends else start - 400, start)}
        return country if country in near or not any(map(self._may_be_in, near)) else None


def _split(name: str) -> list[str]:
    """In the singular, in one spelling, and without fillers. One word stays as it is: the Times is not Time."""
    lists = _words()
    words = lists.word.findall(speaker_key(name.replace(".", "").replace("/", " "), is_person=False))
    singular = _PLURAL.sub(lambda ending: "y" if ending[0] == "ies" else "", " ".join(words))
    same = lists.variant.sub(lambda found: lists.same[found[0]], singular).split() if len(words) > 1 else words
    return [word for word in same if word not in lists.fillers] or same


def _joined(words: list[str]) -> str:
    return re.sub(rf"(?<=[{IDEOGRAPHS}]) | (?=[{IDEOGRAPHS}])", "", " ".join(words))
