"""A whole web page: its main text, with the menus left behind."""

import codecs
import logging
import re

from quotemill.transforms.archives.article import BadRecord, Skip
from quotemill.transforms.archives.readers import GUESSED_ENCODING, Parsed
from quotemill.transforms.archives.readers.markup import fragment_text, is_markup, mark_quotations, parse_html
from quotemill.transforms.archives.readers.text import detect_encoding, is_a_guess

_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)
_DECLARATION = re.compile(r"""(?:charset|<\?xml[^>]*encoding)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_AS_BROWSERS_READ = {
    **{"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949"},
    "utf-16": "utf-8",  # Or its declaration could not have been read as ASCII.
}
_HEAD = 4096
_CELL_EDGE = re.compile(r"\|(?: ?-{3,})?")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_AT_DEPTH_LIMIT = "/*" * 250
"""trafilatura's parser stops, without a word, at an element that is 256 deep."""
_LEAST_CHARACTERS = 60

logging.getLogger("trafilatura").setLevel(logging.CRITICAL)
logging.getLogger("htmldate").setLevel(logging.CRITICAL)


def plain(text: str) -> str:
    """The text of a field: unchanged, unless it is markup."""
    if not is_markup(text):
        return text
    page = page_record(text) if _PAGE.match(text) else None
    return str(page["text"]) if isinstance(page, dict) else fragment_text(text)


def decode_page(page: bytes, given: str | None, content_type: str = "") -> tuple[str, str | None]:
    """Its text, and its encoding if that had to be guessed. The server's word comes first, then the user's."""
    encoding = _declared(content_type, page) or given or _declared(page[:_HEAD].decode("latin-1"), page)
    if encoding:
        return page.decode(encoding, "replace").removeprefix("\ufeff"), None
    encoding = detect_encoding(page, len(page) + 1)
    return page.decode(encoding, "replace"), encoding if is_a_guess(encoding) and not page.isascii() else None


def _declared(declarations: str, page: bytes) -> str | None:
    """The encoding that is named there, unless there is no such thing or the page is plainly in another."""
    if not (named := _DECLARATION.search(declarations)) or page.startswith((b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf")):
        return None
    try:
        name = codecs.lookup(named[1]).name
        name = _AS_BROWSERS_READ.get(name, name)
        text = page.decode(name, "replace")
    except (LookupError, ValueError):
        return None
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return name if text.count("\ufffd") <= (beyond_ascii / 2 if name == "utf-8" else 0) else None


def is_binary(text: str) -> bool:
    opening = text[:2000]
    return len(_CONTROL.findall(opening)) > len(opening) / 50


def page_record(page: str, url: str | None = None, guessed_encoding: str | None = None) -> Parsed:
    """The date comes only from what the page marks as one: a search of its text would be a guess."""
    import trafilatura

    if is_binary(page):
        return BadRecord("not_text", "the page is binary")
    tree = trafilatura.load_html(page)
    if tree is not None and tree.xpath(_AT_DEPTH_LIMIT):
        tree = parse_html(page)
    if tree is None:
        return Skip("no_article")
    mark_quotations(tree)
    # Asked for both at once, trafilatura also detects the language, which takes a quarter of its time.
    found = trafilatura.bare_extraction(tree, url=url, fast=True, include_comments=False)
    if found is None or isinstance(found, dict) or len(found.text or "") < _LEAST_CHARACTERS:
        return Skip("no_article")
    dates = {"original_date": True, "extensive_search": False, "outputformat": "%Y-%m-%d"}
    about = trafilatura.extract_metadata(tree, url, dates)
    lines = (_CELL_EDGE.sub(" ", line) if line.startswith("|") else line for line in (found.text or "").split("\n"))
    return {
        "text": "\n\n".join(filter(None, (" ".join(line.split()) for line in lines))),
        "url": url or about.url,
        "title": about.title,
        "date": about.date,
        "outlet": about.hostname or about.sitename,
        "author": about.author,
        GUESSED_ENCODING: guessed_encoding,
    }
