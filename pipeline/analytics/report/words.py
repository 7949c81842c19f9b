"""What the page searches: each quotation's words in order, as numbers, so that no text has to be unpacked for it."""

from collections.abc import Iterator

import duckdb
import numpy as np
import pyarrow.compute as pc

from quotemill.model.text.scripts import simplified
from quotemill.pipeline.analytics.report.packing import json_section, number_section

_WORD = r"[\p{Han}，。、；：！？]|(?:[^\P{L}\p{Han}ʼ]|[\p{N}\p{M}])+"
"""An ideograph, a mark that ends a run of them, or other letters and digits. The page splits a search with it too."""
_SEARCHED = """
    WITH headlines AS (SELECT article_id, regexp_extract_all(title, $word) AS headline FROM chosen_articles)
    SELECT list_concat(regexp_extract_all(concat_ws('。', speaker, source, cue, verbatim, ''), $word), headline)
           AS words
    FROM chosen JOIN headlines USING (article_id) ORDER BY place
"""


def word_sections(connection: duckdb.DuckDBPyConnection) -> Iterator[str]:
    """The commonest words get the lowest numbers."""
    rows = connection.sql(_SEARCHED, params={"word": _WORD}).to_arrow_table()["words"].combine_chunks()
    words = rows.flatten().dictionary_encode()
    by_use = np.argsort(-np.bincount(words.indices), kind="stable")
    vocabulary = words.dictionary.take(by_use).to_pylist()
    yield number_section("words", np.argsort(by_use)[words.indices])
    yield number_section("lengths", pc.list_value_length(rows))
    yield json_section("vocabulary", vocabulary)
    yield json_section("spelling", {"word": _WORD.replace("Han", "sc=Han"), "simplified": _simplifying(vocabulary)})


def _simplifying(vocabulary: list[str]) -> dict[str, str]:
    """From each Traditional character that could match one of these words to its Simplified form."""
    characters = "".join(word for word in vocabulary if len(word) == 1)
    present = set(simplified(characters))
    candidates = characters + "".join(map(chr, range(0x3400, 0xA000)))
    pairs = zip(candidates, simplified(candidates), strict=True)
    return {traditional: simple for traditional, simple in pairs if traditional != simple and simple in present}
