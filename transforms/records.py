"""Turn one record of an archive, whatever its fields are called, into an article."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

from model.quotation import MOST_CHARACTERS
from transforms.article import Article, BadFile, BadRecord
from transforms.dates import AmbiguousDateError, order_shown_by, parse_date
from transforms.languages import detect_language, language_code
from transforms.read_options import FIELD_NAMES, ReadOptions

Record = Mapping[str, Any]

UNREAD_DATE = "unread_date"
"""The key in `extra` that keeps a date which could not be read."""

_NOTHING = {"", "none", "null", "nan", "nat", "n/a", "na"}
_SURROGATE = re.compile("[\ud800-\udfff]")


class ArticleMaker:
    """Serves one file. `reread` gives all the file's records, in case they must settle the order of day and month."""

    def __init__(self, input_file: str, options: ReadOptions, reread: Callable[[], Iterator[Record]]) -> None:
        self.input_file, self.options, self._reread = input_file, options, reread

    def __call__(self, record: Record) -> Article:
        text = self._text(record)
        extra = {name: kept for name in self.options.keep if (kept := _as_text(_follow(record, name))) is not None}
        written = self._field(record, "date")
        published_at = self._date(written) if written else None
        if written and not published_at:
            extra[UNREAD_DATE] = written
        language = language_code(self._field(record, "language") or "") or self.options.language
        return Article(
            text=text,
            language=language or detect_language(text),
            input_file=self.input_file,
            external_id=self._field(record, "id"),
            url=self._field(record, "url"),
            outlet=self._field(record, "outlet"),
            title=self._field(record, "title"),
            published_at=published_at,
            extra=extra,
        )

    def _values(self, record: Record, field: str) -> list[Any]:
        if name := self.options.fields.get(field):
            return [value for value in [_follow(record, name)] if value is not None]
        return [record[key] for key in _keys_by_field(tuple(record))[field]]

    def _text(self, record: Record) -> str:
        values = self._values(record, "text")
        if not values:
            wanted = self.options.fields.get("text", "text")
            raise BadRecord("no_text_field", f"no {wanted} field among: {', '.join(map(str, record))[:300]}")
        for value in values:
            if isinstance(value, list) and all(isinstance(paragraph, str) for paragraph in value):
                value = "\n\n".join(value)
            if isinstance(value, str) and len(value) > MOST_CHARACTERS:
                raise BadRecord("too_long", f"the text has over {MOST_CHARACTERS:,} characters")
            if isinstance(value, str) and value.strip():
                return storable(value)
        if wrong := [value for value in values if not isinstance(value, str | None)]:
            raise BadRecord("not_text", f"the text field holds {json.dumps(wrong[0], default=str)[:80]}")
        raise BadRecord("empty_text", "the text is empty")

    def _field(self, record: Record, field: str) -> str | None:
        for value in self._values(record, field):
            if isinstance(value, Mapping):  # As in {"source": {"name": "Daily Post"}} and {"date": {"$date": ...}}.
                value = value.get("name", value.get("$date", value.get("$oid")))
            written = "" if isinstance(value, list | Mapping) else (_as_text(value) or "").strip()
            if written.lower() not in _NOTHING:
                return written
        return None

    def _date(self, written: str) -> datetime | None:
        try:
            return parse_date(written, self.options.date_order)
        except AmbiguousDateError:
            if len(self._orders_in_file) == 1:
                return parse_date(written, *self._orders_in_file)
            problem = f"the date {written} can be read two ways, and the file's other dates do not settle it"
            raise BadFile("ambiguous_date", f"{problem}; give --date-order dmy or --date-order mdy") from None

    @cached_property
    def _orders_in_file(self) -> set[str]:
        return {order for record in self._reread() if (order := order_shown_by(self._field(record, "date") or ""))}


def storable(text: str) -> str:
    """Half a surrogate pair, as JSON escapes and file names can hold, has no UTF-8. One U+FFFD keeps the offsets."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _as_text(value: Any) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None or isinstance(value, str):
        return value and storable(value)
    return storable(json.dumps(value, ensure_ascii=False, default=str))


def _simple(key: str) -> str:
    return re.sub(r"[\W_]", "", str(key)).lower()


@lru_cache(256)
def _keys_by_field(keys: tuple[str, ...]) -> dict[str, list[str]]:
    simple = [(_simple(key), key) for key in keys]
    return {
        field: [key for name in names for spelled, key in simple if spelled == name]
        for field, names in FIELD_NAMES.items()
    }


def _follow(record: Any, name: str) -> Any:
    """The value under a name, in any letter case. Dots lead into nested objects, unless a key has them itself."""
    if not isinstance(record, Mapping):
        return None
    if name in record:
        return record[name]
    keys = {str(key).strip().lower(): key for key in record}
    if name.lower() in keys:
        return record[keys[name.lower()]]
    first, dot, rest = name.partition(".")
    return _follow(_follow(record, first), rest) if dot else None
