"""Deleted rows linger in a database's files. SQLite's are ours to clear, and PostgreSQL's are its operator's."""

from django.db import connection

from kb import sqlite

PATIENCE_MS = 2000


def wipe_free_space() -> bool:
    """False while a reader holds on to the old pages.

    `secure_delete` is not enough: it misses the copies that rows leave when they move between pages.
    """
    if connection.vendor != "sqlite":
        return True
    # The first finds out cheaply whether the second can succeed.
    if not _empty_write_ahead_log():
        return False
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
    return _empty_write_ahead_log()


def _empty_write_ahead_log() -> bool:
    """Writers wait for as long as this waits for readers."""
    with sqlite.waiting_at_most(PATIENCE_MS), connection.cursor() as cursor:
        is_busy, _, _ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_busy
