"""Show the quotations in one text, and their stance on a target, in colour or as JSON."""

import argparse
import json
import os
import sys
from functools import partial
from itertools import pairwise

from quotemill.jobs.common.console import inert
from quotemill.jobs.common.options import (
    add_checkpoint_by_language,
    add_engine,
    add_stance_model,
    add_target,
    checkpoint_for,
    engine_options,
)
from quotemill.model.errors import QuotemillError, UsageError
from quotemill.model.quotation import MOST_CHARACTERS, Quotation, verbatim

_COLOURS = {"source": "1;33", "cue": "1;32", "content": "36"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", metavar="TEXT", help="the text itself (default: standard input)")
    parser.add_argument("--json", action="store_true", help="print a JSON array with the columns of `quotes`")
    add_checkpoint_by_language(parser)
    add_target(parser)
    add_stance_model(parser)
    add_engine(parser)


def run(args: argparse.Namespace) -> int:
    from quotemill.model.annotators import annotated_rows
    from quotemill.model.tagger import Tagger
    from quotemill.transforms.verdicts import judge_for, stance_columns, target_of, verdicts_on

    if (args.also or args.stance_model) and args.target is None:
        raise UsageError("--also and --stance-model need --target")
    target = None if args.target is None else target_of(args.target, args.also)
    text = _read(args.text)
    tagger = Tagger.load(checkpoint_for(args, text), engine_options(args))
    (quotations,) = tagger.tag([text])
    language = tagger.checkpoint.config.language
    find_judge = partial(judge_for, language, args.stance_model, engine_options(args))
    verdicts = verdicts_on(target, [(text, quotations)], find_judge) if target else []
    if verdicts is None:
        raise QuotemillError(f"there is no stance model for {language!r}: name one with --stance-model")
    if args.json:
        rows = annotated_rows(text, language, quotations)
        if target:
            rows = [row | stance_columns(verdict) for row, verdict in zip(rows, verdicts, strict=True)]
        print(json.dumps(rows, indent=1))
        return 0
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    if coloured and quotations:
        print(_highlight(text, [each for each in quotations if not each.parent]).strip(), end="\n\n")
    numbers = {quotation.roles: number for number, quotation in enumerate(quotations, 1)}
    for number, quotation in enumerate(quotations, 1):
        speaker = f"{inert(quotation.speaker.name)}: " if quotation.speaker.name else ""
        inside = f", inside {numbers[quotation.parent.roles]}" if quotation.parent else ""
        print(f"{number}. {speaker}{quotation.kind}{inside}, confidence {quotation.confidence:.2f}")
        for role in _COLOURS:
            words = inert(" ".join((verbatim(text, getattr(quotation, role)) or "(none)").split()))
            print(f"   {role:<8} {_paint(words, role) if coloured else words}")
        if target:
            verdict = verdicts[number - 1]
            stance = f"{verdict.stance}, confidence {verdict.confidence:.2f}" if verdict else "(not about the target)"
            print(f"   {'stance':<8} {stance}")
    if not quotations:
        print("No quotations.")
    return 0


def _read(text: str | None) -> str:
    if text is None and sys.stdin.isatty():
        raise UsageError("give a text, or pipe one in")
    if text in (None, "-"):
        try:
            with open(sys.stdin.fileno(), encoding="utf-8-sig", newline="", closefd=False) as stdin:
                text = stdin.read(MOST_CHARACTERS + 1)
        except UnicodeError as error:
            raise QuotemillError(f"standard input is not UTF-8: {error}") from error
    assert text is not None
    if len(text) > MOST_CHARACTERS:
        raise QuotemillError(f"the text is over the limit of {MOST_CHARACTERS:,} characters")
    return text


def _highlight(text: str, quotations: list[Quotation]) -> str:
    roles = {span: role for quotation in quotations for role in _COLOURS for span in getattr(quotation, role)}
    edges = sorted({0, len(text), *(edge for span in roles for edge in span)})
    return "".join(_paint(inert(text[start:end]), roles.get((start, end))) for start, end in pairwise(edges))


def _paint(text: str, role: str | None) -> str:
    return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if role else text
