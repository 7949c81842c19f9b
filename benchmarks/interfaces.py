"""Time each interface on small and large inputs: `python -m benchmarks.interfaces ARCHIVE`."""

import json
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from benchmarks.measure import Cost, read_texts, run_command


def main(archive: str) -> None:
    texts = read_texts(archive)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)

        def extract(label: str, some: Iterable[str]) -> Cost:
            lines = (json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(some))
            with (scratch / "input.jsonl").open("w") as file:
                file.writelines(lines)
            return show(f"extract, {label}", run_command("extract", file.name, "--output", scratch / label))

        for label, *arguments in (("--help", "--help"), ("tag, one sentence", "tag", '"It works," she said.')):
            show(label, min((run_command(*arguments) for _ in range(3)), key=lambda cost: cost.seconds))
        extract("10 articles", texts[:10])
        extract("10,000 one-line items", [line[:200] for text in texts for line in text.splitlines() if line][:10_000])
        extract("one 100,000-word article", [" ".join("\n\n".join(texts).split(" ")[:100_000])])
        once, tenfold = extract("the archive", texts), extract("ten times the archive", texts * 10)
        print(
            f"ten times: time x{tenfold.seconds / once.seconds:.1f}, memory x{tenfold.megabytes / once.megabytes:.2f}"
        )
        again = run_command("extract", scratch / "input.jsonl", "--output", scratch / "ten times the archive")
        show("extract, nothing new", again)


def show(label: str, cost: Cost) -> Cost:
    print(f"{label:<36}{cost.seconds:8.2f} s{cost.megabytes:8,.0f} MB", flush=True)
    return cost


if __name__ == "__main__":
    main(*sys.argv[1:])
