"""The command line. Exit status: 0 done, 1 failed or partly failed, 2 wrong usage."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence

from jobs import distill, evaluate, extract, tag, train
from jobs.console import start_logging
from model.errors import QuotemillError, UsageError

log = logging.getLogger(__name__)

COMMANDS = {"extract": extract, "tag": tag, "train": train, "distill": distill, "evaluate": evaluate}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="quotemill", description="News archives in; who said what out, as Parquet.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        module.add_arguments(
            commands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        )
    args, others = parser.parse_known_args(argv)
    if others and "beam_options" not in args:
        commands.choices[args.command].error(f"unrecognized arguments: {' '.join(others)}")
    args.beam_options = others

    # NumPy only multiplies small matrices here, and its idle threads would spin on the cores that the encoder needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    start_logging()
    try:
        return int(COMMANDS[args.command].run(args))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (QuotemillError, OSError) as error:
        log.error("%s", error)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        log.error("interrupted; finished work is kept, and the same command goes on from it")
        return 1
