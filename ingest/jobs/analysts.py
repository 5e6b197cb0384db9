"""This worker process's analysts: one with every signature, for uploads, and one with none, for rematches.

They are two so that a rematch need not wait while the whole library is compiled again.
"""

import logging
import threading
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.db import connection

from ingest.jobs.lease import shutting_down
from ingest.snapshots.isolation import Analyst
from ingest.snapshots.isolation.requests import Allowance
from kb.issues import library

SETTLING_SECONDS = 2

logger = logging.getLogger(__name__)


class Loaded(NamedTuple):
    analyst: Analyst
    signatures: library.Signatures
    """Without the issues themselves, which only the analyst needs."""
    edition: tuple[int, datetime] | None


_loaded: Loaded | None = None
_loading = threading.Lock()
_bare: Analyst | None = None
_starting = threading.Lock()


def for_uploads() -> Loaded:
    """One that is replaced lasts as long as a job still uses it."""
    global _loaded
    with _loading:
        edition = library.edition()
        if not (_loaded and _loaded.edition == edition and _loaded.analyst.is_alive):
            signatures = library.changed_since(0)
            _loaded = Loaded(Analyst(signatures.issues), replace(signatures, issues=[]), edition)
        return _loaded


def for_rematches() -> Analyst:
    global _bare
    with _starting:
        if not (_bare and _bare.is_alive):
            _bare = Analyst()
        return _bare


def allowance() -> Allowance:
    return Allowance(memory_bytes=settings.ANALYSIS_MEMORY_BYTES, seconds=settings.ANALYSIS_SECONDS)


def keep_warm() -> None:
    """From now on, have the analysts ready before a job asks for them."""
    threading.Thread(target=_warm, daemon=True).start()


def _warm() -> None:
    seen = None
    while not shutting_down.is_set():
        try:
            for_rematches()
            # Not in the middle of an import, which would have it compiled over and over.
            before, seen = seen, library.last_change()
            if before in (None, seen):
                for_uploads()
        except Exception as error:
            logger.warning("Could not load the signatures ahead of the next upload: %s", error)
            connection.close()
        shutting_down.wait(SETTLING_SECONDS)
