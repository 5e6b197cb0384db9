"""Opens a snapshot's kept copy, wherever the storage has it."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.core.files.storage import default_storage

from ingest.snapshots.stored.kept import KeptCopy
from ingest.unpacking.errors import Unreadable, refusal
from kb import visibility
from kb.errors import Conflict, Unfinished
from kb.rematches import ANALYSED


def kept_name(snapshot: UUID) -> str:
    """What is stored under the name never changes."""
    row = visibility.snapshot(snapshot)
    if row.status == "failed":
        raise Conflict("The snapshot could not be read, so none of its files were kept.")
    if row.status not in ANALYSED:
        raise Unfinished("The snapshot has not been read yet. Its files can be opened once it has.")
    return row.file


@contextmanager
def opened(name: str) -> Iterator[KeptCopy]:
    try:
        with default_storage.open(name) as file:
            yield KeptCopy(file)
    except (OSError, Unreadable) as error:
        cause = refusal(error) if isinstance(error, OSError) else error
        raise Conflict(f"The snapshot's stored files cannot be read: {cause}.") from error
