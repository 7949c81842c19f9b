"""Time `extract` beside the paper's encoder, and say where the time goes.

python -m benchmarks.speed ARCHIVE [CHECKPOINT]
"""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from joblib import cpu_count

from benchmarks.measure import Cost, count_words, last_record, papers_rate, read_texts, run_command
from quotemill.model.engines.openvino_engine import OpenVinoEngine
from quotemill.model.tagger import Tagger

_PRODUCT = re.compile("FullyConnected|Convolution|MatMul|Subgraph node_(transpose|matmul)", re.IGNORECASE)
"""OpenVINO fuses attention's two products and the softmax between them into a `Subgraph`, named for its last step."""


def network_shares(texts: list[str], checkpoint: str) -> dict[str, float]:
    """How the network's time divides, by the engine's own clock for each operation."""
    tagger = Tagger.load(checkpoint)
    tagger.engine = engine = OpenVinoEngine(tagger.checkpoint, 1, profile=True)
    list(tagger.tag(texts))
    seconds: Counter[str] = Counter()
    operations = engine.operations()
    norms = [at for at, operation in enumerate(operations) if operation.node_type == "MVN"]
    shape = tagger.checkpoint.encoder.get("deberta", tagger.checkpoint.encoder)
    last_norm = norms[2 * shape["num_hidden_layers"]]  # The encoder has two a layer, after one.
    for at, operation in enumerate(operations):
        kind = "matrix products" if _PRODUCT.match(f"{operation.node_type} {operation.node_name}") else "other"
        seconds["cell and name head" if at > last_norm else f"encoder, {kind}"] += operation.real_time.microseconds
    return {name: share / seconds.total() for name, share in seconds.items()}


def extract(archive: str, checkpoint: str, cores: int) -> tuple[Cost, dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        options = "--output", scratch, "--checkpoint", checkpoint, "--device", "cpu", "--workers", str(cores)
        return run_command("extract", archive, *options, cores=cores), last_record(Path(scratch))


def main(archive: str, checkpoint: str = "en") -> None:
    texts, cores = read_texts(archive), cpu_count()
    run_command("tag", "Warm the disk cache, she said.", "--checkpoint", checkpoint)
    runs = {count: extract(archive, checkpoint, count) for count in sorted({1, min(2, cores), cores})}
    cost, record = runs[cores]
    stages = record["seconds"]
    network = stages.pop("network")
    stages |= {name: network * share for name, share in network_shares(texts[:20], checkpoint).items()}
    stages["start-up and waiting"] = cost.seconds * cores - sum(stages.values()) + stages.pop("loading")
    rate, baseline = count_words(texts) / cost.seconds, papers_rate(texts)

    print(f"{len(texts):,} articles, {count_words(texts):,} words, {cores} cores, {', '.join(record['engines'])}")
    print(f"extract: {cost.seconds:.1f} s, {rate:,.0f} words/s, {cost.megabytes:,.0f} MB in the largest process")
    if cores > 1:
        one, two = runs[1][0].seconds, runs[2][0].seconds
        print(f"two cores against one: {one / two:.2f} ({two:.1f} s and {one:.1f} s)")
    print(f"the paper's encoder: {baseline:,.0f} words/s\nratio: {rate / baseline:.1f}")
    print(f"core-hours for a million such articles: {cost.seconds * cores / len(texts) * 1e6 / 3600:.1f}\n")
    for name, seconds in sorted(stages.items(), key=lambda item: -item[1]):
        print(f"{name:<26}{100 * seconds / (cost.seconds * cores):5.1f}%")


if __name__ == "__main__":
    main(*sys.argv[1:])
