"""What to do about a disk that is full."""

import errno
import os
import shutil
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

FULL = "The server's disk is full, so nothing was stored."


def is_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def require_room(size: int) -> None:
    if shutil.disk_usage(settings.FILE_UPLOAD_TEMP_DIR).free < size:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def store(name: str, file: "File[Any]") -> str:
    """The whole file, or none of it."""
    try:
        return default_storage.save(name, file)
    except OSError:
        with suppress(OSError):
            default_storage.delete(name)
        raise
