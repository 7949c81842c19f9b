"""A language's word lists, from `<language>.toml` beside this file."""

import tomllib
from functools import lru_cache
from pathlib import Path

CUE_CLASSES = ("speech", "support", "oppose", "question", "belief", "feeling", "intent", "evidence")

_ENDINGS = (("ies", "y"), ("ied", "y"), ("s", ""), ("es", ""), ("d", ""), ("ed", ""), ("ing", "e"), ("ing", ""))


class WordLists:
    def __init__(self, table: dict[str, str]) -> None:
        self.__dict__.update({name: frozenset(words.split()) for name, words in table.items()})

    def __getattr__(self, name: str) -> frozenset[str]:
        raise AttributeError(name)


class Lexicon:
    """`common` holds the words that the checkpoint's training text had in lower case."""

    def __init__(self, path: Path, common: frozenset[str]) -> None:
        tables = tomllib.loads(path.read_text("utf-8"))
        self.names, self.sources, self.cues = (WordLists(tables[name]) for name in ("names", "sources", "cues"))
        self.common = common
        self.titles = self.names.titles | self.names.male_titles | self.names.female_titles | self.names.honorifics
        self.given = self.names.male | self.names.female
        self.before_surnames = self.given | self.names.honorifics
        self.people = self.sources.unnamed | self.titles
        self.nouns = self.people | self.sources.documents | self.sources.bodies
        self.not_names = self.common - self.given - self.names.organisations
        self.spelled_out = dict(pair.split(":") for pair in self.names.spelled_out)
        self.cue_class = {word: name for name in reversed(CUE_CLASSES) for word in getattr(self.cues, name)}
        self._irregular = dict(pair.split(":") for pair in self.cues.irregular)
        self.lemma = lru_cache(20_000)(self._lemma)

    @classmethod
    def of(cls, language: str, common: frozenset[str]) -> "Lexicon | None":
        paths = {path.stem: path for path in Path(__file__).parent.glob("*.toml")}
        return cls(paths[language], common) if language in paths else None

    def singular(self, noun: str) -> str:
        """Of a noun that the lists know. Any other stays as it is."""
        forms = (noun, noun[:-1], f"{noun[:-3]}y") if noun.endswith("s") else ()
        return next((form for form in forms if form in self.nouns), noun)

    def _lemma(self, word: str) -> str:
        if word in self._irregular or word in self.cue_class:
            return self._irregular.get(word, word)
        stems = [
            word.removesuffix(end) + new for end, new in _ENDINGS if word.endswith(end) and len(word) > len(end) + 1
        ]
        stems += [stem[:-1] for stem in stems if stem[-1] == stem[-2]]
        known = [stem for stem in stems if stem in self.cue_class] or [s for s in stems if s in self.common]
        return known[0] if known and not word.endswith("ss") else word
