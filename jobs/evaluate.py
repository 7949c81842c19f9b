"""Score a checkpoint on labelled articles, or a stance model on a labelled sample."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from quotemill.jobs.common.console import ProgressDisplay, inert
from quotemill.jobs.common.options import (
    add_checkpoint_by_language,
    add_engine,
    add_sheet_encoding,
    add_stance_model,
    add_texts,
    checkpoint_for,
    engine_options,
    labelled_texts,
)
from quotemill.jobs.common.stance_labels import are_stance_labels, evaluate_stances
from quotemill.model.errors import UsageError

if TYPE_CHECKING:
    from quotemill.model.quotation import LabelledArticle, Quotation, Triplet
    from quotemill.model.tagger import Tagger


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", nargs="+", type=Path, metavar="DATA", help="brat folders, JSON Lines files, or samples from `stance`"
    )
    parser.add_argument("--speakers", action="store_true", help="DATA has labelled speakers, and those are scored")
    add_checkpoint_by_language(parser)
    parser.add_argument(
        "--split", choices=("train", "dev", "test"), default="dev", help="the part of a corpus that has such parts"
    )
    parser.add_argument("--decoder", choices=("viterbi", "greedy"), default="viterbi", help="greedy is the paper's")
    parser.add_argument("--plots", type=Path, metavar="DIR", help="draw label transitions and attention weights there")
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument("--json", action="store_true", help="print the figures as JSON")
    shown.add_argument(
        "--errors", action="store_true", help="list each quotation that is missed, added, inexact or misjudged"
    )
    add_stance_model(parser)
    add_sheet_encoding(parser)
    add_texts(parser)
    add_engine(parser)


def run(args: argparse.Namespace) -> int:
    if are_stance_labels(args.data):
        return evaluate_stances(args)
    if args.stance_model:
        raise UsageError("--stance-model is for a spreadsheet of stances, as `stance --sample` writes it")

    from quotemill.model.evaluation import report
    from quotemill.model.evaluation.metrics import score_all
    from quotemill.model.training.corpora import find_split, read_corpora

    paths = [find_split(path, args.split) or path for path in args.data]
    if args.speakers:
        return _score_speakers(paths, args)
    articles = read_corpora(paths, labelled_texts(args))
    tagger, found = _tag([article.text for article in articles], args)
    found = [[quotation for quotation in quotations if not quotation.parent] for quotations in found]
    if args.errors:
        for article, quotations in zip(articles, found, strict=True):
            _list_errors(article, quotations)
    scores = score_all(articles, found)
    print(json.dumps(report.figures(scores), indent=1) if args.json else report.table(scores))
    if args.plots:
        from quotemill.model.evaluation.plots import draw_all

        draw_all(tagger, articles, args.plots)
    return 0


def _score_speakers(paths: list[Path], args: argparse.Namespace) -> int:
    from quotemill.model.evaluation import report
    from quotemill.model.evaluation.speakers import score_speakers
    from quotemill.model.training.speakers.corpora import read_speaker_corpora

    if args.errors or args.plots:
        raise UsageError("--errors and --plots are for quotations, not for --speakers")
    articles = read_speaker_corpora(paths, labelled_texts(args))
    scores = score_speakers(articles, _tag([article.text for article in articles], args)[1])
    print(json.dumps(scores.figures, indent=1) if args.json else report.tables(None, scores))
    return 0


def _tag(texts: list[str], args: argparse.Namespace) -> tuple["Tagger", list[list["Quotation"]]]:
    from joblib import cpu_count

    from quotemill.model.tagger import Tagger

    tagger = Tagger.load(checkpoint_for(args, " ".join(texts[:20])), engine_options(args, cpu_count()), args.decoder)
    found = []
    with ProgressDisplay() as progress:
        for quotations in tagger.tag(texts):
            found.append(quotations)
            progress("Tagging articles", len(found), len(texts))
    return tagger, found


def _list_errors(article: "LabelledArticle", found: list["Quotation"]) -> None:
    from quotemill.model.evaluation.metrics import exact_form, usable_matches
    from quotemill.model.quotation import verbatim

    def show(verdict: str, **triplets: "Triplet") -> None:
        print(inert(f"{article.name}: {verdict}"))
        for side, triplet in triplets.items():
            roles = (" ".join((verbatim(article.text, spans) or "-").split()) for spans in triplet.roles)
            print(inert(f"  {side:<8} {' | '.join(roles)}"))

    matches = usable_matches(article, found)
    found_for = {wanted: found[at] for at, wanted in matches.items()}
    for number, triplet in enumerate(article.triplets):
        if number not in found_for:
            show("missed", labelled=triplet)
        elif exact_form(article.text, triplet) != exact_form(article.text, found_for[number]):
            show("inexact", labelled=triplet, found=found_for[number])
    for at, quotation in enumerate(found):
        if at not in matches:
            show(f"added, with confidence {quotation.confidence:.2f}", found=quotation)
