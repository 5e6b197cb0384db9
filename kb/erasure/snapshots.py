"""Erasing a snapshot. Whatever another table keeps about one, besides its id, is deleted here."""

from uuid import UUID

from kb import content, events, idempotency, log, rematches, visibility
from kb.models import ErasureRow, Job


def erase_snapshot(snapshot: UUID, *, actor: str, by_age: bool = False) -> ErasureRow:
    """Erasing it again changes nothing. Raises NotFound."""
    with log.writing():
        if earlier := visibility.erasures().filter(snapshot=snapshot).first():
            return earlier
        visibility.snapshot(snapshot)
        content.erase_all_of(events.snapshot_stream(snapshot))
        # A running analysis loses its lease with its job, and so records nothing.
        Job.objects.filter(subject=str(snapshot)).delete()
        rematches.forget_cause(snapshot)
        idempotency.forget_answers()
        event = log.append(events.SnapshotErased(snapshot=snapshot, by_age=by_age), actor=actor)
        return ErasureRow.objects.get(position=event.position)
