"""Make a checkpoint: its spans, its speakers, or both."""

import shutil
from pathlib import Path
from typing import NamedTuple

from quotemill.model.checkpoint import Checkpoint
from quotemill.model.errors import QuotemillError
from quotemill.model.evaluation.metrics import Scores
from quotemill.model.evaluation.speakers import SpeakerScores
from quotemill.model.progress import Progress, silent
from quotemill.model.training.card import write_card
from quotemill.model.training.plan import TrainingPlan
from quotemill.model.training.spans import train_spans
from quotemill.model.training.speakers.train import train_speakers
from quotemill.model.training.work import claim_work_folder

_LEAST_SOURCES_ANEW = 5_000


class Results(NamedTuple):
    """The scores on dev of what was trained."""

    spans: Scores | None
    speakers: SpeakerScores | None


def train(plan: TrainingPlan, output: Path, device: str = "auto", progress: Progress = silent) -> Results:
    """Write the checkpoint folder `output`. With speaker labels alone, it keeps the spans of `plan.start`.

    Work in progress lives beside it in `<output>.work`, from which the same call goes on after an interruption.
    """
    trains_spans = bool(plan.train) or not (plan.start and plan.speakers_train)
    for name, articles in (("training", plan.train), ("dev", plan.dev)) if trains_spans else ():
        if not any(triplet.content for article in articles for triplet in article.triplets):
            raise QuotemillError(f"the {name} articles hold no quotation")
    for name, labelled in (("training", plan.speakers_train), ("dev", plan.speakers_dev)):
        if plan.speakers_train and not any(article.is_linked for article in labelled):
            raise QuotemillError(f"the {name} articles for speakers hold no labelled source")
    sources = sum(len(party.sources) for article in plan.speakers_train for party in article.parties)
    if trains_spans and plan.start and plan.start.names and 0 < sources < _LEAST_SOURCES_ANEW:
        raise QuotemillError(
            f"training the spans too makes the speakers start anew, and {sources:,} labelled sources are too few to "
            f"replace those of {plan.start.folder}: train one of the two, or give {_LEAST_SOURCES_ANEW:,} or more"
        )
    work, spans, speakers = claim_work_folder(output, plan.fingerprint), None, None
    if plan.start and not trains_spans:
        folder = plan.start.folder
    else:
        folder, spans = train_spans(plan, work, device, progress)
    if plan.speakers_train:
        folder, speakers = train_speakers(
            Checkpoint(folder), plan.speakers_train, plan.speakers_dev, plan.recipe.speakers, work, device, progress
        )
    write_card(folder, plan.recipe, (len(plan.train), len(plan.unlabelled), len(plan.speakers_train)), spans, speakers)
    folder.replace(output)
    shutil.rmtree(work)
    return Results(spans, speakers)
