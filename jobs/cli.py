"""The command line. Exit status: 0 done, 1 failed or partly failed, 2 wrong usage."""

import argparse
import atexit
import gc
import logging
import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from quotemill import __version__
from quotemill.jobs import (
    alias,
    backfill,
    compare,
    correct,
    distill,
    evaluate,
    extract,
    preview,
    promote,
    prune,
    query,
    remove,
    report,
    stance,
    status,
    tag,
    train,
    verify,
)
from quotemill.jobs.common.console import start_logging
from quotemill.model.errors import QuotemillError, UsageError

log = logging.getLogger(__name__)

COMMANDS = {
    module.__name__.rpartition(".")[2]: module
    for module in (
        preview,
        extract,
        stance,
        backfill,
        compare,
        promote,
        prune,
        remove,
        verify,
        status,
        query,
        report,
        alias,
        correct,
        tag,
        train,
        distill,
        evaluate,
    )
}

_CREDENTIALS = re.compile(r"\b(?:s3\w?|gs|https?)://[^/@\s]*:[^@\s]*@")
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="quotemill", description="News archives in; who said what out, as Parquet.")
    parser.add_argument("--version", action="version", version=f"quotemill {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        module.add_arguments(
            commands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        )
    args, others = parser.parse_known_args(_arguments(parser, sys.argv[1:] if argv is None else argv))
    if others and "beam_options" not in args:
        commands.choices[args.command].error(f"unrecognized arguments: {' '.join(others)}")
    args.beam_options = others

    # NumPy only multiplies small matrices here, and its idle threads would spin on the cores that the encoder needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Imports leave a great many objects that live to the end. Walking them for cycles is a tenth of a small job.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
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


def _arguments(parser: argparse.ArgumentParser, given: Sequence[str]) -> list[str]:
    """Put each @FILE's words in its place. The text to `tag` is left alone, whatever it holds."""
    if given[:1] == ["tag"]:
        return list(given)
    arguments: list[str] = []
    for argument in given:
        try:
            is_handle = given[0] in ("alias", "report") or arguments[-1:] in (["--target"], ["--also"], ["--drop"])
            is_file = argument.startswith("@") and not is_handle
            arguments += shlex.split(Path(argument[1:]).read_text("utf-8-sig"), True) if is_file else [argument]
        except (OSError, ValueError) as error:
            parser.error(f"cannot read the settings file {argument[1:]}: {error}")
    if any(map(_CREDENTIALS.search, arguments)):
        parser.error("a URL holds credentials, which would end up in logs; set them in the environment instead")
    return arguments
