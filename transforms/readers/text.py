"""Bytes as text, and plain text files: one article each."""

import io
import re
from collections.abc import Iterator

import chardet

from transforms.article import BadRecord
from transforms.read_options import ReadOptions
from transforms.readers import LARGEST_RECORD, Entries, too_long

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030", "big5hkscs")
_UNDECODED = re.compile("[\udc80-\udcff]")


def encoding_of(stream: io.BufferedReader, options: ReadOptions) -> str:
    if options.encoding:
        return options.encoding
    found = chardet.detect(stream.peek(), include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False)
    return found["encoding"] or "utf-8"


def as_text(stream: io.BufferedReader, options: ReadOptions) -> io.TextIOWrapper:
    """Line ends are kept. Bytes that do not decode come through as surrogates, for `undecoded` to find."""
    return io.TextIOWrapper(stream, encoding_of(stream, options), "surrogateescape", newline="")


def undecoded(text: str, file: io.TextIOWrapper) -> BadRecord | None:
    if text.isascii() or not _UNDECODED.search(text):
        return None
    return BadRecord("bad_encoding", f"it is not {file.encoding}; name the file's encoding with --encoding")


def lines_of(file: io.TextIOWrapper) -> Iterator[str | None]:
    """None stands for a line that is over the limit. Files joined end to end have a byte order mark at each joint."""
    while line := file.readline(LARGEST_RECORD):
        is_cut = len(line) == LARGEST_RECORD and not line.endswith(("\n", "\r"))
        yield None if is_cut else line.removeprefix("\ufeff")
        while is_cut and line and not line.endswith(("\n", "\r")):
            line = file.readline(LARGEST_RECORD)


def read_text(stream: io.BufferedReader, options: ReadOptions) -> Entries:
    file = as_text(stream, options)
    text = file.read(LARGEST_RECORD + 1)
    if len(text) > LARGEST_RECORD:
        yield 1, too_long()
    elif "\x00" in text:
        yield 1, BadRecord("not_text", "the file is binary")
    else:
        yield 1, undecoded(text, file) or {"text": text}
