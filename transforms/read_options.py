"""What a user can say about their archives."""

from dataclasses import dataclass, field

FIELD_NAMES = {
    "text": ("text", "maintext", "content", "article", "body", "articletext", "articlebody", "fulltext", "storytext"),
    "id": ("id", "articleid", "storiesid", "storyid", "docid", "guid", "uuid"),
    "url": ("url", "link", "articleurl", "canonicalurl", "weburl"),
    "outlet": ("outlet", "publication", "medianame", "sourcedomain", "domain", "publisher", "source", "site"),
    "title": ("title", "headline"),
    "date": ("publishedat", "datepublish", "publishdate", "datepublished", "publicationdate", "published", "pubdate",
             "date"),
    "language": ("language", "lang"),
}  # fmt: skip
"""The usual names of each field, best first, in lower case and without separators."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    fields: dict[str, str] = field(default_factory=dict)
    """A key of `FIELD_NAMES` to the input's own name for it. Dots lead into nested objects."""
    keep: tuple[str, ...] = ()
    date_order: str | None = None
    """`dmy` or `mdy`, for dates such as 03/04/2024."""
    encoding: str | None = None
    language: str | None = None
    """For articles that do not state theirs."""
