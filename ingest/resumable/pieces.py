"""An upload's files in the storage: its pieces, and what the user said about it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import IO
from uuid import UUID

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from kb.models import Piece, Transfer
from kb.storage import disk

BLOCK_BYTES = 1 << 20


def describe(upload: UUID, metadata: dict[str, str]) -> None:
    disk.store(_name(upload, "metadata"), ContentFile(json.dumps(metadata).encode()))


def metadata_of(upload: UUID) -> dict[str, str] | None:
    """It goes with the pieces, once the snapshot has taken what it needs."""
    with suppress(FileNotFoundError), default_storage.open(_name(upload, "metadata")) as file:
        return dict(json.load(file))
    return None


def store(piece: Piece, data: IO[bytes]) -> None:
    data.seek(0)
    disk.store(_name(piece.transfer_id, piece.id), File(data))


def discard(piece: Piece) -> None:
    default_storage.delete(_name(piece.transfer_id, piece.id))


def blocks_of(transfer: Transfer) -> Iterator[bytes]:
    for piece in transfer.pieces.order_by("offset"):
        with default_storage.open(_name(transfer.id, piece.id)) as file:
            yield from file.chunks(BLOCK_BYTES)


def remove(upload: UUID) -> None:
    """By listing the folder, since a crash can leave a piece that has no row."""
    folder = _name(upload, "").rstrip("/")
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
    # A writer that is still at work keeps the folder from being empty. Expiry comes back for it.
    with suppress(OSError):
        default_storage.delete(folder)
    Piece.objects.filter(transfer=upload).delete()


def _name(upload: UUID, part: UUID | str) -> str:
    return f"{Transfer.FOLDER}/{upload}/{part}"
