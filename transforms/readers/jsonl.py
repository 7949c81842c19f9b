"""JSON Lines: one object a line."""

import io
import json
import re
from collections.abc import Iterator
from itertools import count

from transforms.article import BadRecord
from transforms.read_options import ReadOptions
from transforms.records import Record

LONGEST_LINE = 32_000_000

_UNDECODED = re.compile("[\udc80-\udcff]")


def read_jsonl(stream: io.BufferedReader, options: ReadOptions) -> Iterator[tuple[int, Record | BadRecord]]:
    encoding = options.encoding or json.detect_encoding(stream.peek(4)[:4])
    with io.TextIOWrapper(stream, encoding, "surrogateescape") as lines:
        for number in count(1):
            line = lines.readline(LONGEST_LINE)
            if not line:
                return
            if len(line) == LONGEST_LINE and not line.endswith("\n"):
                yield number, BadRecord("too_long", f"the line has over {LONGEST_LINE:,} characters")
                while line and not line.endswith("\n"):
                    line = lines.readline(LONGEST_LINE)
            elif line := line.strip().lstrip("\ufeff"):  # Files joined end to end have a mark at each joint.
                yield number, _parse(line, encoding)


def _parse(line: str, encoding: str) -> Record | BadRecord:
    if not line.isascii() and _UNDECODED.search(line):
        return BadRecord("bad_encoding", f"the line is not {encoding}; name the file's encoding with --encoding")
    try:
        record = json.loads(line, strict=False)
    except RecursionError:
        return BadRecord("invalid_json", "it is nested too deeply")
    except ValueError as error:
        return BadRecord("invalid_json", str(error).replace(": line 1 column", " at column"))
    return record if isinstance(record, dict) else BadRecord("not_an_object", f"the line holds {line[:40]}")
