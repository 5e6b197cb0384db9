"""Knowing a full disk, beforehand or by its errors."""

import errno
import os
import shutil
import sqlite3

from django.conf import settings

from kb.storage import local_path

FULL = "The server's disk is full, so this was not stored. Try again once it has room."
POSTGRES_DISK_FULL = "53100"


def is_full(error: BaseException | None) -> bool:
    """Whether a write was refused for want of room, in a file or in either database."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    cause = error and error.__cause__
    return (
        getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(cause, "sqlstate", None) == POSTGRES_DISK_FULL
    )


def require_room(size: int) -> None:
    """Raise now what storing this many bytes would raise in the end. Remote storage does not tell its room."""
    root = local_path("")
    if root and shutil.disk_usage(root if root.exists() else settings.DATA).free < size:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
