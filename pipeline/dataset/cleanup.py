"""End a run, and clear away what nothing needs any more."""

import re
import time

from quotemill.pipeline.dataset.inventory import Inventory
from quotemill.pipeline.dataset.layers import layer_versions, stale_layers
from quotemill.pipeline.dataset.layout import INPUTS, chunk_folder
from quotemill.pipeline.dataset.pieces import OF_STANCES, PIECE, stance_piece_folder
from quotemill.pipeline.dataset.record import RunRecord
from quotemill.transforms.stores import STAGING, Entry

_OF_A_RUN = re.compile(rf"{STAGING}/(\d{{8}}T\d{{6}}-\w+)/[\w/-]+\.(chunk|attempt)")
_SCRAP = re.compile(rf"{STAGING}/[\w-]+\.(draft|tagging)")
_ABANDONED_SECONDS = 7 * 24 * 3600


def close_run(inventory: Inventory, record: RunRecord) -> None:
    _clear_staging(inventory, record.run)
    in_use = {file.name for file in inventory.log.marks}
    for name, entry in inventory.store.entries(INPUTS).items():
        if name not in in_use and _is_abandoned(entry):
            inventory.store.delete(name)
    inventory.save_cache()
    promoted = record.checkpoints if record.command == "promote" else {}
    if left := sum(part.name.startswith(record.run) or part.language in promoted for part in inventory.unfinished()):
        record.add_problems([f"{left:,} of this run's parts are unfinished; run the same command again"])
    unjudged = {target: dict(inventory.without_stance_model(target)) for target in inventory.log.targets}
    record.unjudged = {target: articles for target, articles in unjudged.items() if articles}
    record.close(inventory.store)


def _clear_staging(inventory: Inventory, run: str) -> None:
    """What another run may still want gets a week."""
    store = inventory.store
    unstored = {part.name.rpartition("-")[0] for part in inventory.parts if part.path not in inventory.stamps}
    wanted = (*inventory.to_be_judged(), *inventory.judged_by_older_code())
    being_judged = {stance_piece_folder(part, inventory.stance_stamp(part, target)) for part, target in wanted}
    for name, entry in store.entries(STAGING).items():
        if own := _OF_A_RUN.fullmatch(name):
            is_committed_chunk = own[1] in inventory.log.runs and own[2] == "chunk"
            is_spent = own[1] not in unstored and (is_committed_chunk or _is_abandoned(entry))
        elif piece := PIECE.fullmatch(name):
            is_over = (
                piece[1] not in being_judged if piece[3] == OF_STANCES else _is_joined(inventory, piece[2], piece[3])
            )
            is_spent = is_over or _is_abandoned(entry)
        else:
            is_spent = bool(_SCRAP.fullmatch(name)) and _is_abandoned(entry)
        if is_spent:
            store.delete(name)
    if run not in unstored:
        store.delete_folder(chunk_folder(run))


def _is_abandoned(entry: Entry) -> bool:
    return time.time() - entry.modified > _ABANDONED_SECONDS


def _is_joined(inventory: Inventory, part: str, checkpoint: str) -> bool:
    if part not in inventory.log.parts:
        return False
    name = inventory.newest(inventory.log.parts[part], checkpoint)
    return name is not None and not stale_layers(inventory.stamps[name], layer_versions())
