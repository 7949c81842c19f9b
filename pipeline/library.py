"""`quotemill.tag`: texts to a table of quotations, in the caller's own process."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from typing import Any

import pyarrow as pa
from joblib import cpu_count

from quotemill.model.engines import EngineOptions
from quotemill.model.tagger import Tagger
from quotemill.pipeline.dataset.schemas import FROM_ARTICLE, table_schemas
from quotemill.transforms.quote_rows import whole_rows
from quotemill.transforms.texts import checked_text, checkpoint_for, id_of, language_of, last_change
from quotemill.transforms.verdicts import judge_for, stance_columns, target_of, verdicts_on


def tag(
    texts: str | Iterable[Any] | None,
    checkpoint: str | os.PathLike[str] | None = None,
    *,
    engine: EngineOptions | None = None,
    target: str | None = None,
    also: str | Iterable[str] = (),
    stance_model: str | os.PathLike[str] | None = None,
) -> pa.Table:
    """One row a quotation, with the columns of `quotes` and the `position` of its text, counted from 0.

    `texts` is one string, or any iterable or column of them. A missing value has no rows. `checkpoint` is a bundled
    name, a folder, an s3:// or gs:// URL or a Hugging Face id; without one, each text goes to its language's.

    With a `target`, whose other names are in `also`, each row has a `stance` and a `stance_confidence`: null where it
    is not about the target. `stance_model` takes the place of its language's bundled one.
    """
    if target is None and (also or stance_model):
        raise ValueError("also and stance_model need a target")
    about = None if target is None else target_of(target, also)
    engine = engine or EngineOptions(threads=cpu_count())
    named = None if checkpoint is None else os.fspath(checkpoint)
    by_language: dict[str, dict[int, str]] = defaultdict(dict)
    for position, value in enumerate(_values(texts)):
        if (text := checked_text(value, f"text {position}")).strip():
            by_language["" if named else language_of(text)][position] = text
    rows = []
    for language, some in by_language.items():
        if not (reference := checkpoint_for(language, named)):
            problem = f"{len(some)} of the texts seem to be in {language!r}, the first at position {min(some)}"
            warnings.warn(f"{problem}. No checkpoint is bundled for it, so they have no rows.", stacklevel=2)
            continue
        tagger = _tagger(reference, last_change(reference), engine)
        made = {"language": tagger.checkpoint.config.language}
        tagged = list(zip(some.values(), tagger.tag(some.values()), strict=True))
        own = [
            row | made | {"position": position}
            for position, (text, quotations) in zip(some, tagged, strict=True)
            for row in whole_rows(id_of(text), text, made["language"], quotations, tagger.checkpoint.id)
        ]
        if about:
            verdicts = verdicts_on(about, tagged, partial(judge_for, made["language"], stance_model, engine))
            if verdicts is None:
                warnings.warn(
                    f"There is no stance model for {made['language']!r}, so its stances are null.", stacklevel=2
                )
            else:
                own = [row | stance_columns(each) for row, each in zip(own, verdicts, strict=True)]
        rows += own
    columns = [each for each in table_schemas()["quotes"] if each.name == "language" or each.name not in FROM_ARTICLE]
    columns += [("stance", pa.string()), ("stance_confidence", pa.float64())] if about else []
    return pa.Table.from_pylist(rows, pa.schema([("position", pa.int64()), *columns])).sort_by("position")


def _values(texts: Any) -> Iterable[Any]:
    if isinstance(texts, pa.Array | pa.ChunkedArray):
        return list(texts.to_pylist())
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise TypeError(f"texts must be one column, such as table['text'], and not a whole {type(texts).__name__}")
    return texts if isinstance(texts, Iterable) and not isinstance(texts, str | bytes) else [texts]


@lru_cache(4)
def _tagger(reference: str, changed_at: float, engine: EngineOptions) -> Tagger:
    return Tagger.load(reference, engine)
