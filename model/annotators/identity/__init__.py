"""What one article shows of who its speakers are, for the views that tell speakers apart across articles."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from quotemill.model.annotators.annotator import Annotator
from quotemill.model.annotators.identity.bodies import Body
from quotemill.model.annotators.identity.places import Setting
from quotemill.model.annotators.identity.variants import body_variant, person_variant
from quotemill.model.quotation import Quotation
from quotemill.model.text.scripts import simplified

_Values = tuple[str | None, str | None, str | None]


def _plain(text: str) -> str:
    """No offset moves."""
    return simplified(text).replace("’", "'").replace("\xa0", " ")


def _annotate(text: str, language: str, quotations: Sequence[Quotation]) -> Iterator[_Values]:
    speakers = {each.speaker.name: each.speaker for each in quotations if each.speaker.name}
    people = {_plain(name) for name, speaker in speakers.items() if speaker.type != "organisation"}
    text = _plain(text) if speakers else ""
    setting = Setting(text, {word for name in people for word in name.split()})
    bodies: dict[str, Body] = {}
    variants: dict[str, str | None] = {}
    for quotation in quotations:
        name = _plain(quotation.speaker.name or "")
        if not name:
            yield None, None, None
        elif quotation.speaker.type == "organisation":
            if name not in bodies:
                bodies[name], variants[name] = Body(name, text, setting), body_variant(name, text)
            yield bodies[name].place(quotation.place[1]), variants[name], bodies[name].key or None
        else:
            if name not in variants:
                variants[name] = person_variant(name, text, people)
            in_role = setting.mentions_in(_plain(quotation.speaker.role or ""))
            yield in_role[0].place.country if in_role else setting.country, variants[name], None


IDENTITY = Annotator(
    name="identity",
    version=1,
    columns=dict.fromkeys(("speaker_place", "speaker_variant", "body_key"), pa.string()),
    annotate=_annotate,
)
