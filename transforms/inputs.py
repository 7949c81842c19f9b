"""Find the files that the command line means."""

import glob
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from model.errors import QuotemillError

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
SUFFIXES = (".jsonl", ".ndjson", ".json", ".jl")


@dataclass(frozen=True, slots=True)
class InputFile:
    path: str
    size: int
    modified: int
    """In nanoseconds."""


@dataclass(frozen=True)
class Inputs:
    files: list[InputFile]
    passed_over: list[str]
    """Files in the folders that are of no known kind."""


def compression_of(path: str) -> str | None:
    return next((suffix for suffix in COMPRESSIONS if path.lower().endswith(suffix)), None)


def find_inputs(patterns: Sequence[str], dataset: Path | None = None) -> Inputs:
    """A file that is named or matched is read whatever it is called. Folders give their archives, at any depth."""
    files: dict[Path, None] = {}
    passed_over: list[str] = []
    own = dataset.resolve() if dataset else None
    for pattern in patterns:
        if "://" in pattern:
            raise QuotemillError(f"{pattern.partition('://')[0]}:// inputs cannot be read: give local files")
        matches = [pattern] if os.path.lexists(pattern) else sorted(glob.glob(pattern, recursive=True))
        if not matches:
            raise QuotemillError(f"{pattern} matches nothing; {_what_is_near(Path(pattern))}")
        found, others = [], []
        for match in map(Path, matches):
            for path in _walk(match, own) if match.is_dir() else [match]:
                if path == match or path.name.lower().removesuffix(compression_of(path.name) or "").endswith(SUFFIXES):
                    found.append(path)
                else:
                    others.append(str(path))
        found = [path for path in found if own is None or own not in path.resolve().parents]
        if not found:
            held = f"only {_some([Path(other).name for other in others])}" if others else "no files"
            raise QuotemillError(f"{pattern} holds no JSON Lines file ({', '.join(SUFFIXES)}); found {held}")
        files |= dict.fromkeys(Path(os.path.abspath(path)) for path in found)
        passed_over += others
    return Inputs([_describe(path) for path in files], passed_over)


def _describe(path: Path) -> InputFile:
    try:
        status = path.stat()
    except OSError:  # Reading it will fail too, and name the cause, at no cost to the other files.
        return InputFile(str(path), 0, 0)
    if not path.is_file():
        raise QuotemillError(f"{path} is not a regular file")
    return InputFile(str(path), status.st_size, status.st_mtime_ns)


def _walk(folder: Path, dataset: Path | None) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    seen = {dataset} - {folder.resolve()}
    for root, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        if Path(root).resolve() in seen:
            folders.clear()
            continue
        seen.add(Path(root).resolve())
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (Path(root, name) for name in sorted(names) if not name.startswith("."))


def _what_is_near(path: Path) -> str:
    folder = next(parent for parent in (*path.parents, Path()) if parent.is_dir())
    names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    return f"{folder.resolve()} holds {_some(names) or 'nothing'}"


def _some(names: list[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if len(names) > 8 else "")
