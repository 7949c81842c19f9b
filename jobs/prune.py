"""Delete a checkpoint that is not live, with the quotations that it made; or a stance model that is not."""

import argparse

from quotemill.jobs.common.dataset import add_dataset, open_dataset
from quotemill.jobs.common.options import CHECKPOINT_HELP


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset(parser)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--checkpoint", metavar="REF", help=f"an id in DIR, {CHECKPOINT_HELP}")
    what.add_argument("--stance-model", metavar="ID", help="as `status` shows it")


def run(args: argparse.Namespace) -> int:
    from quotemill.pipeline.dataset.checkpoints import choose, prune
    from quotemill.pipeline.dataset.stance_models import prune_stance_model

    dataset = open_dataset(args)
    if args.checkpoint is None:
        model, freed = args.stance_model, prune_stance_model(dataset, args.stance_model)
    else:
        is_begun = dataset.log.pruning.get(args.checkpoint)  # Its files may be gone already.
        model = args.checkpoint if is_begun else choose(dataset, args.checkpoint).id
        freed = prune(dataset, model)
    print(f"Pruned {model}, which freed {freed / 1e6:,.1f} MB.")
    return 0
