"""Snapshots' files, between the storage and the local disk that an analyst reads and writes."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from django.core.files.storage import default_storage

from ingest.snapshots.analysis import digest_of
from kb.storage import Movable, local_path


def store_kept(kept: Path, name: str) -> None:
    """Store a kept copy with its digest, under a name that is not yet taken."""
    for path, target in zip((kept, digest_of(kept)), _with_digest(name), strict=True):
        with path.open("rb") as file:
            default_storage.save(target, Movable(file))


def delete(name: str) -> None:
    """An upload, or a kept copy with its digest."""
    for stored in _with_digest(name):
        default_storage.delete(stored)


def on_disk(name: str, scratch: Path) -> Path:
    """A stored file's own path or, where the storage is remote, that of a copy."""
    copies = Copies(scratch)
    copies.fetch(path := copies.path(name))
    return path


class Copies:
    """Where an analyst finds stored files. Those of a remote storage are copied only when it asks for them."""

    def __init__(self, scratch: Path, between_pieces: Callable[[], object] = lambda: None) -> None:
        self._scratch, self._between_pieces = scratch, between_pieces
        self._remote: dict[Path, str] = {}

    def path(self, name: str) -> Path:
        """Its digest, if any, is beside it."""
        if path := local_path(name):
            return path
        self._remote |= {self._scratch / stored: stored for stored in _with_digest(name)}
        return self._scratch / name

    def fetch(self, path: Path) -> None:
        if path not in self._remote:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        # Whoever reads a missing file reports it.
        with suppress(FileNotFoundError), default_storage.open(self._remote[path]) as file, path.open("wb") as copy:
            for piece in file.chunks(1 << 20):
                copy.write(piece)
                self._between_pieces()

    def discard(self, name: str) -> None:
        for stored in _with_digest(name):
            if self._remote.pop(self._scratch / stored, None):
                (self._scratch / stored).unlink(missing_ok=True)


def _with_digest(name: str) -> tuple[str, str]:
    return name, digest_of(Path(name)).as_posix()
