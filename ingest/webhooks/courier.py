"""Threads beside each worker. Sending is no job, so slow receivers and long analyses do not wait for each other."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from django.db import Error as DatabaseError
from django.db import connection

from ingest.jobs.lease import shutting_down
from ingest.webhooks.sending import send
from kb import outages
from kb.webhooks import follower, queue

POLL_SECONDS = 1
PRUNE_SECONDS = 3600

logger = logging.getLogger(__name__)


def start() -> None:
    threading.Thread(target=_run, daemon=True).start()


def dispatch() -> list[threading.Thread]:
    """Follow the log, and start a sender for each webhook that needs one. Any number of processes may."""
    follower.follow()
    senders = [threading.Thread(target=_serve, args=[webhook], daemon=True) for webhook in queue.unserved()]
    for sender in senders:
        sender.start()
    return senders


def _run() -> None:
    pruning_due = time.monotonic()
    while not shutting_down.wait(POLL_SECONDS):
        with _surviving():
            dispatch()
            if time.monotonic() >= pruning_due:
                queue.prune()
                pruning_due = time.monotonic() + PRUNE_SECONDS


def _serve(webhook: UUID) -> None:
    with _surviving():
        while not shutting_down.is_set() and (delivery := queue.claim(webhook)):
            send(delivery)
    connection.close()


@contextmanager
def _surviving() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        connection.close()
        if cause := outages.cause_of(error):
            logger.warning("Webhooks are waiting. %s", cause)
            with suppress(DatabaseError):
                outages.wait_for_database()
        else:
            logger.exception("Sending webhooks failed, and will be tried again.")
