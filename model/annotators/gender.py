"""The gender that an article's own pronouns and titles give each person who is quoted. A name is never looked up."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import pyarrow as pa

from quotemill.model.annotators.annotator import Annotator
from quotemill.model.quotation import Quotation, pieces
from quotemill.model.text.scripts import simplified

_MAIN_PHRASE = re.compile(r"[^,，(（]*?(?= (?:of|for|at|to|in|from|with|on|who|and)\b|[,，(（]|$)")
_WORD_BEFORE = re.compile(r"\b(Mr\.? (?:and|&) )?([A-Za-z]+\.?),? $")
_OWN_MIND = re.compile(
    r"(?:that )?(he|she)(?:['’]d| (?:(?:was|is|ha[ds]|did|does|not|also|still|never|now|\w+n['’]t) )*"
    r"(?:would|will|hope|believ|think|thought|plan|want|expect|intend|agree|support|kn[eo]w|fe[ae]|felt|underst|doubt"
    r"|confident|concern|worr|disappoint|pleas|surpris|aware|sure|happy|proud|optimis))"
    r"|([他她])[也不很]?(?:自己|个人|本人|认为|相信|希望|觉得)"
)
_IN_THEIR = re.compile(r",? (?:in|during|on|at) (his|her) ")
_LEAST_SHARE = 0.75


@cache
def _genders(kind: str) -> dict[str, str]:
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {word: gender for gender, kinds in lists.items() for word in kinds[kind].split()}


def _of_description(words: str) -> str | None:
    """By its main word: "a spokeswoman for the king" is a woman, and "her father's lawyer" is not known."""
    phrase = found[0].lower() if (found := _MAIN_PHRASE.match(words)) else ""
    last = phrase.rpartition(" ")[2]
    endings = [last] if last.isascii() else [last[-size:] for size in (3, 2)]
    return next(filter(None, map(_genders("nouns").get, endings)), None)


def _of_source(source: str, name: str) -> str | None:
    """A pronoun; or a title with a part of the name, as in "Mrs Lee" and 李女士."""
    if gender := _genders("pronouns").get(source.lower()):
        return gender
    title, _, rest = source.partition(" ")
    if rest and set(rest.split()) <= set(name.split()) and title != name.split()[0]:
        return _genders("titles").get(title)
    return _genders("titles").get(source[-2:]) if source.startswith(name[:1]) and len(source) <= 5 else None


def _words_beside(name: str, text: str) -> Iterator[str]:
    """Where the name stands whole, since one word of it may be a relative's too."""
    for found in re.finditer(re.escape(name), text) if " " in name or not name.isascii() else ():
        before = _WORD_BEFORE.search(text, max(0, found.start() - 30), found.start())
        if before and not before[1]:  # "Mr and Mrs Paul Vance" is no woman.
            yield before[0].rstrip()
        if (after := text[found.end() : found.end() + 2]) in _genders("titles") and not after.isascii():
            yield after


def _of_pronoun_near(quotation: Quotation, text: str) -> str | None:
    """As in "Lee said in her speech" and "Lee said she hoped". In "Lee said she was hurt", it may be anyone's."""
    found = _IN_THEIR.match(text, quotation.cue[-1][1]) if quotation.cue else None
    if not found and quotation.kind != "direct":
        found = _OWN_MIND.match(text, quotation.content[0][0])
    return _genders("pronouns")[found[1] or found[2]] if found else None


def _gender(quotations: list[Quotation], text: str) -> str | None:
    """The surest kind of sign that there is decides, if it agrees with itself and with the words beside the name.

    Those show when "he" was taken for "his wife, Ann Lee" because the article never names him in full.
    """
    speaker = quotations[0].speaker
    name = simplified(speaker.name or "")
    sources = [pieces(text, each.source) or "" for each in quotations]
    descriptions = [simplified(speaker.role or ""), *([] if name else sources)]
    beside = list(_words_beside(name, text))
    nouns = {_genders("nouns").get(word.lower().rstrip(",")) for word in beside} - {None}
    for signs in (
        [*(_of_source(source, name) for source in sources), *map(_genders("titles").get, beside)],
        [_of_description(each) for each in descriptions],
        [_of_pronoun_near(each, text) for each in quotations],
    ):
        if counts := Counter(filter(None, signs)):
            ((gender, count),) = counts.most_common(1)
            return gender if count >= _LEAST_SHARE * counts.total() and (not nouns or gender in nouns) else None
    return None


def _annotate(text: str, language: str, quotations: Sequence[Quotation]) -> Iterator[tuple[str | None]]:
    text = simplified(text)
    by_person: dict[str | int, list[Quotation]] = defaultdict(list)
    for number, quotation in enumerate(quotations):
        if quotation.speaker.type in ("person", "anonymous"):
            by_person[quotation.speaker.name or number].append(quotation)
    genders = {person: _gender(own, text) for person, own in by_person.items()}
    for number, quotation in enumerate(quotations):
        is_person = quotation.speaker.type in ("person", "anonymous")
        yield (genders[quotation.speaker.name or number] if is_person else None,)


GENDER = Annotator(name="gender", version=2, columns={"speaker_gender": pa.string()}, annotate=_annotate)
