"""The stages on either side of the judge: from an assignment to its passages, and from verdicts to files."""

import time
from dataclasses import astuple, dataclass, field, replace

import apache_beam as beam
import pyarrow as pa

from quotemill.model.stance.judge import Verdict
from quotemill.model.stance.target import Target
from quotemill.pipeline.assignments import StanceAssignment
from quotemill.pipeline.dataset import Dataset, pieces
from quotemill.pipeline.dataset.layout import stance_model_folder
from quotemill.pipeline.dataset.passages import PASSAGE_COLUMNS, naming, stored_voices
from quotemill.pipeline.dataset.schemas import STANCES
from quotemill.pipeline.dataset.stances import STANCES_LAYER, read_stances, save_stances
from quotemill.transforms.archives.article import hash_of
from quotemill.transforms.judging import PassageBatch


@dataclass(frozen=True)
class _Ticket:
    assignment: StanceAssignment
    rows: list[dict[str, str]] = field(default_factory=list)
    """The `quote_id`, `article_id` and `verdict_key` of each quotation that may be about the target."""
    known: dict[str, Verdict] = field(default_factory=dict)
    """By key, the verdicts that the part has already."""
    keys: list[str] = field(default_factory=list)
    """Those of the batch's passages."""
    unjudged: int = 0


@dataclass(frozen=True, kw_only=True)
class StanceReceipt:
    task: str
    file: str
    judged: int
    reused: int
    engine: str | None
    seconds: dict[str, float]


def read_passages(assignment: StanceAssignment, dataset: Dataset) -> PassageBatch:
    """A voice that has its verdicts already, or comes twice, is not in the batch again."""
    started, part, stamp = time.perf_counter(), assignment.part, assignment.stamp
    target = Target(stamp.target[0], tuple(stamp.target[1:]))
    articles = naming(target, dataset.read_range(part, assignment.rows, PASSAGE_COLUMNS))
    batch = PassageBatch(target=target, articles=assignment.size)
    if not (articles and stamp.stance_model):
        return replace(batch, ticket=_Ticket(assignment, unjudged=len(articles)))
    judge = hash_of(stamp.stance_model, str(stamp.layers[STANCES_LAYER]), *stamp.target)
    known, rows, wanted = _known_verdicts(dataset, assignment), [], {}
    for stored in stored_voices(dataset, part, target, articles):
        voice = tuple(each.passage for each in stored)
        whole = hash_of(judge, *(text for passage in voice for text in astuple(passage)))
        keys = tuple(hash_of(whole, str(at)) for at in range(len(voice)))
        rows += [
            {"quote_id": each.quote_id, "article_id": each.article_id, "verdict_key": key}
            for each, key in zip(stored, keys, strict=True)
        ]
        if not all(key in known for key in keys):
            wanted[keys] = voice
    return replace(
        batch,
        voices=list(wanted.values()),
        model=dataset.store.url(stance_model_folder(stamp.stance_model)),
        model_id=stamp.stance_model,
        ticket=_Ticket(assignment, rows, known, [key for keys in wanted for key in keys]),
        seconds={"passages": time.perf_counter() - started},
    )


def _known_verdicts(dataset: Dataset, assignment: StanceAssignment) -> dict[str, Verdict]:
    found = read_stances(dataset, assignment.part, assignment.stamp.target[0])
    rows = found[0].select(["verdict_key", "stance", "confidence"]).to_pylist() if found else []
    return {row["verdict_key"]: Verdict(row["stance"], row["confidence"]) for row in rows}


def write_verdicts(batch: PassageBatch, dataset: Dataset) -> StanceReceipt:
    """A part's file of stances exists even with no rows: it is what shows that the part is done."""
    ticket: _Ticket = batch.ticket
    assignment, part = ticket.assignment, ticket.assignment.part
    verdicts = ticket.known | dict(zip(ticket.keys, batch.verdicts, strict=True))
    same = {"target": batch.target.name, "model": batch.model_id}
    rows = [row | same | verdict._asdict() for row in ticket.rows if (verdict := verdicts[row["verdict_key"]])]
    own = pa.Table.from_pylist(rows, STANCES), replace(assignment.stamp, unjudged=ticket.unjudged)
    if whole := pieces.assemble(dataset, part, assignment.folder, assignment.rows, own):
        save_stances(dataset, part, *whole)
        dataset.store.delete_folder(assignment.folder)
    return StanceReceipt(
        task=assignment.name,
        file=part.stances_path(batch.target.name),
        judged=len(ticket.keys),
        reused=len(ticket.rows) - len(ticket.keys),
        engine=batch.engine,
        seconds=batch.seconds,
    )


class ReadPassages(beam.PTransform):
    """Assignments to batches of passages."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__()
        self.dataset = dataset

    def expand(self, assignments: beam.PCollection) -> beam.PCollection:
        return assignments | beam.Map(read_passages, self.dataset)


class WriteStances(beam.PTransform):
    """Batches with their verdicts to receipts."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__()
        self.dataset = dataset

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return batches | beam.Map(write_verdicts, self.dataset)
