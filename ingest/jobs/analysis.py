"""The job that reads an uploaded snapshot."""

from pathlib import Path
from uuid import UUID

from ingest.jobs import analysts, files, leftovers
from ingest.jobs.lease import JobFailed, Lease
from ingest.snapshots.analysis import digest_of
from ingest.snapshots.isolation.requests import Analysis
from ingest.snapshots.stored.digest import Digest
from kb import content, jobs, log, outages
from kb.commands.snapshots import record_analysis, record_failure
from kb.models import Job, SnapshotRow
from kb.queries.snapshots import Upload
from matcher.comparison.holdings import Holdings
from matcher.snapshots import Snapshot
from matcher.timeline import Timeline

DAMAGED = "The uploaded file is missing or damaged in the server's storage. Upload it again."


def run(lease: Lease) -> None:
    job = lease.job
    row = SnapshotRow.objects.get(id=job.subject)
    upload = Upload.model_validate(content.get(row.upload_ref))
    analyst, signatures, _ = analysts.for_uploads()
    # Named for the lease, so that a worker that lost the job cannot touch its successor's copy.
    kept = f"snapshots/{row.id}/kept-{job.lease}"
    with leftovers.in_doubt(row.file, kept, job=job):
        with lease.scratch() as folder:
            source, keep = files.on_disk(row.file, folder), folder / "kept"
            # What is left of a plain log would read as a whole one.
            if not source.exists() or source.stat().st_size != row.size:
                raise JobFailed(DAMAGED)
            analysis = Analysis(source=source, name=upload.name, version=upload.version, keep=keep)
            result = analyst.analyse(analysis, analysts.allowance(), lease.report)
            if result.snapshot.status == "failed":
                outages.wait_for_database()
                with log.writing():
                    jobs.fail(job, result.snapshot.error or "")
                    record_failure(row.id, result.snapshot, actor=job.actor)
                return
            holdings, timeline = _summaries(keep)
            files.store_kept(keep, kept)
        # A restart of the database during a long scan must not cost the scan.
        outages.wait_for_database()
        with log.writing():
            jobs.finish(job)
            record_analysis(
                row.id, result, signatures, kept=kept, holdings=holdings, timeline=timeline, actor=job.actor
            )


def _summaries(kept: Path) -> tuple[Holdings, Timeline]:
    with digest_of(kept).open("rb") as file:
        digest = Digest(file)
        return Holdings.of(digest.outline(with_objects=False).places), digest.timeline()


def give_up(job: Job, error: str) -> None:
    record_failure(UUID(job.subject), Snapshot(kind="unknown", status="failed", error=error), actor=job.actor)
