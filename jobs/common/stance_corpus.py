"""What `train --stances` does: make a stance adapter from whole articles with labelled quotations."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from quotemill.jobs.common.console import ProgressDisplay, inert, show_fields
from quotemill.jobs.common.options import labelled_articles
from quotemill.model.errors import UsageError

if TYPE_CHECKING:
    from quotemill.model.stance.labels import Example


def train_on_articles(args: argparse.Namespace) -> int:
    if args.data or args.speakers or not args.start_from:
        raise UsageError("--stances goes with no other labels, and with --start-from: an adapter, or a base model")

    from quotemill.model.engines import EngineOptions
    from quotemill.model.stance.models import find_adapter
    from quotemill.model.tagger import Tagger
    from quotemill.model.training.corpora import find_split
    from quotemill.model.training.recipe import read_recipe
    from quotemill.model.training.stance.corpora import examples_of, read_stance_corpus
    from quotemill.model.training.stance.train import train_stance

    config, adapter = read_recipe(args.recipe or "tune", args.set).stance, find_adapter(args.start_from)
    tagger = Tagger.load(adapter.language if adapter else config.language, EngineOptions(device=args.device))
    given = labelled_articles(args)
    texts = {name: each.text for name, each in given.items()}
    titles = {name: each.title for name, each in given.items()}

    with ProgressDisplay() as progress:

        def examples(paths: list[Path]) -> list["Example"]:
            articles = [article for path in paths for article in read_stance_corpus(path, texts, titles)]
            found: list[Example] = []
            for done, pair in enumerate(zip(articles, tagger.tag(each.text for each in articles), strict=True), 1):
                found += examples_of(*pair)
                progress("Tagging articles", done, len(articles))
            return found

        train = examples([find_split(path, "train") or path for path in args.stances])
        dev = examples(args.dev or [part for path in args.stances if (part := find_split(path, "dev"))])
        scores = train_stance(
            train, args.output, start=args.start_from, dev=dev, config=config, device=args.device, progress=progress
        )
    print(inert(f"Wrote {args.output}, from {len(train):,} labels."))
    if scores:
        show_fields({f"{name} on dev": str(value) for name, value in scores.items()})
    return 0
