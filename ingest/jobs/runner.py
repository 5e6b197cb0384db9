"""Runs jobs, and sees that each reaches a final state whatever happens to its worker."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ingest.jobs import analysis, exports, rematch, sync
from ingest.jobs.lease import Interrupted, JobFailed, Lease, remove_scratch, shutting_down
from kb import jobs, log
from kb.errors import Unavailable
from kb.models import Job

logger = logging.getLogger(__name__)


class Handler(NamedTuple):
    run: Callable[[Lease], None]
    """Does the work and ends the job."""
    give_up: Callable[[Job, str], None] = lambda job, error: None
    """Called in the transaction that marks the job as failed."""


HANDLERS: dict[str, Handler] = {
    Job.Kind.ANALYSE: Handler(analysis.run, analysis.give_up),
    Job.Kind.IMPORT: Handler(exports.run, exports.give_up),
    Job.Kind.REMATCH: Handler(rematch.run),
    Job.Kind.SYNC: Handler(sync.run, sync.give_up),
}


def run_next() -> bool:
    """Run the most urgent job. False if there is none."""
    if shutting_down.is_set() or (job := jobs.claim()) is None:
        return False
    with log.caused_by(job.request_id), suppress(jobs.LeaseLost):
        try:
            with Lease(job) as lease:
                HANDLERS[job.kind].run(lease)
            logger.info("Job %s (%s) ran.", job.id, job.kind, extra={"job": job.id, "attempt": job.attempts})
        except Interrupted:
            jobs.release(job)
        except Unavailable as outage:
            jobs.postpone(job, str(outage))
        except JobFailed as failure:
            _give_up(job, str(failure))
        except jobs.LeaseLost:
            logger.info("Job %s was cancelled, or went to another worker.", job.id)
        except Exception as error:
            logger.exception("Job %s (%s) raised an error.", job.id, job.kind)
            # An exception's message may quote the customer's data; the system's own reason does not.
            reason = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
            _retry_or_give_up(job, f"The server met an error ({reason})")
    return True


def sweep() -> None:
    """Take back the jobs whose workers have gone silent."""
    for job in jobs.abandoned():
        with suppress(jobs.LeaseLost):
            _retry_or_give_up(job, "The worker stopped before it finished")
            remove_scratch(job)


def _retry_or_give_up(job: Job, cause: str) -> None:
    if job.attempts < jobs.MAX_ATTEMPTS:
        jobs.retry(job, f"{cause}.")
    else:
        _give_up(job, f"{cause}, on the last of {job.attempts} attempts.")


def _give_up(job: Job, error: str) -> None:
    with log.writing():
        jobs.fail(job, error)
        HANDLERS[job.kind].give_up(job, error)
    # The cause stays on the job, since it may name the customer's files.
    logger.info("Job %s (%s) failed.", job.id, job.kind, extra={"job": job.id, "attempt": job.attempts})
