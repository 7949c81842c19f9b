"""Read input files into articles and rejects."""

import io
from collections.abc import Iterator
from contextlib import suppress

import smart_open

from transforms.article import Article, BadFile, BadRecord, Reject
from transforms.inputs import compression_of
from transforms.read_options import ReadOptions
from transforms.readers.jsonl import read_jsonl
from transforms.records import ArticleMaker, Record, storable

_TRIAL_RECORDS = 1000
_UNUSABLE = {
    "no_text_field": "; name it with --text-field",
    "invalid_json": "; the file must be JSON Lines, with one whole object on each line",
    "not_an_object": "; the file must be JSON Lines, with one whole object on each line",
    "bad_encoding": "",
}


def read_file(path: str, options: ReadOptions) -> Iterator[Article | Reject]:
    """A reject with no position means that the file failed. It is the last item, and the articles before it stand.

    A file fails when it breaks off, and when it opens with nothing but records of the wrong form.
    """
    name = storable(path)

    def reject(error: BadRecord, position: int | None) -> Reject:
        return Reject(input_file=name, position=position, reason=error.reason, detail=storable(error.detail))

    def reread() -> Iterator[Record]:
        with suppress(BadFile):
            yield from (record for _, record in _records(path, options) if not isinstance(record, BadRecord))

    make_article = ArticleMaker(name, options, reread)
    on_trial: list[Reject] | None = []
    failure = None
    try:
        for position, record in _records(path, options):
            item: Article | Reject
            try:
                item = reject(record, position) if isinstance(record, BadRecord) else make_article(record)
            except BadFile as error:
                failure = failure or BadFile(error.reason, f"line {position}: {error.detail}")
                item = reject(error, position)
            except BadRecord as error:
                item = reject(error, position)
            if on_trial is not None and isinstance(item, Reject) and item.reason in _UNUSABLE:
                on_trial.append(item)
                if len(on_trial) == _TRIAL_RECORDS:
                    break
            else:
                yield from (*(on_trial or ()), item)
                on_trial = None
    except BadFile as error:
        failure = error
    if on_trial and not failure:
        first = on_trial[0]
        failure = BadFile(first.reason, f"line {first.position}: {first.detail}{_UNUSABLE[first.reason]}")
    if failure:
        yield reject(failure, None)


def _records(path: str, options: ReadOptions) -> Iterator[tuple[int, Record | BadRecord]]:
    try:
        with smart_open.open(path, "rb", compression=compression_of(path) or "disable") as file:
            yield from read_jsonl(io.BufferedReader(file), options)  # type: ignore[type-var]
    except MemoryError:
        raise
    except Exception as error:  # Each decompressor has errors of its own.
        raise BadFile("unreadable_file", str(error)) from error
