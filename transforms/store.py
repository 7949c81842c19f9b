"""The dataset's folder, through the few operations that its guarantees rest on."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

STAGING = "staging"


@dataclass(frozen=True)
class Store:
    """Names are relative, with forward slashes. A file appears whole or not at all, and then survives a power cut."""

    root: Path

    def read(self, name: str) -> bytes:
        return (self.root / name).read_bytes()

    def exists(self, name: str) -> bool:
        return (self.root / name).exists()

    def names(self, folder: str) -> list[str]:
        """Every file under the folder, at any depth, sorted."""
        walk = os.walk(self.root / folder)
        return sorted(Path(at, name).relative_to(self.root).as_posix() for at, _, names in walk for name in names)

    def modified(self, name: str) -> float:
        return (self.root / name).stat().st_mtime

    def write(self, name: str, data: bytes) -> None:
        with self._draft(name, data) as draft:
            os.replace(draft, self.root / name)

    def create(self, name: str, data: bytes) -> bool:
        """Write the file only if it is absent. Of several writers, exactly one gets True."""
        with self._draft(name, data) as draft:
            try:
                os.link(draft, self.root / name)
            except FileExistsError:
                return False
        return True

    def delete(self, name: str) -> None:
        """Remove a file or a folder, if it is there."""
        if (self.root / name).is_dir():
            shutil.rmtree(self.root / name, ignore_errors=True)
        else:
            (self.root / name).unlink(missing_ok=True)

    @contextmanager
    def _draft(self, name: str, data: bytes) -> Iterator[Path]:
        """Drafts lie in `staging/`, where no glob over a table can meet them."""
        draft, folder = self.root / STAGING / f"{uuid.uuid4().hex}.draft", (self.root / name).parent
        for needed in (draft.parent, folder):
            needed.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            yield draft
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.root / name)) from error
        finally:
            draft.unlink(missing_ok=True)
