"""Stored files on a local disk."""

import os
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class Storage(FileSystemStorage):
    """A file is on the disk before the transaction that names it commits, so a power cut cannot leave it empty."""

    def _save(self, name: str, content: "File[Any]") -> str:
        saved = str(super()._save(name, content))  # type: ignore[misc]
        for part in (saved, *Path(saved).parents):
            descriptor = os.open(self.path(str(part)), os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return saved
