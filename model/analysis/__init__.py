"""The analysis columns: who is speaking, and how the words were put forward.

All that is known of a language is in the sub-package named for it, which is found by that name: its word lists, and an
`Analyst` that reads them. A language without one is still tagged, and its analysis columns are null.
"""

import importlib
import pkgutil
from collections.abc import Sequence
from dataclasses import replace

from model.analysis.keys import content_key, speaker_key
from model.analysis.terms import Analyst
from model.quotation import Analysis, Quotation
from model.text.words import Words


def analyst_for(language: str, common_words: frozenset[str]) -> Analyst | None:
    """`common_words` are those that the checkpoint's training text had in lower case."""
    if language not in {module.name for module in pkgutil.iter_modules(__path__) if module.ispkg}:
        return None
    return importlib.import_module(f"{__name__}.{language}").Analyst(common_words)


def analyse(words: Words, quotations: Sequence[Quotation], analyst: Analyst) -> list[Quotation]:
    """The quotations of one article, in their order, with their analysis filled in."""
    if not quotations:
        return []
    text = "".join(words.forms)[1:].replace("\x01", " ")  # In plain spelling, at the article's own offsets.
    analysed = []
    for quotation, (who, cue) in zip(quotations, analyst.read(text, words, quotations), strict=True):
        key = who.name and not who.is_partial and speaker_key(who.name, is_person=who.kind != "organisation")
        analysis = Analysis(
            speaker=who.name,
            speaker_key=key or None,
            speaker_type=who.kind,
            speaker_role=who.role,
            cue_lemma=cue.lemma,
            cue_class=cue.kind,
            content_key=content_key(" ".join(text[start:end] for start, end in quotation.content)),
            negated=cue.negated,
            asserted=cue.asserted,
        )
        analysed.append(replace(quotation, analysis=analysis))
    return analysed
