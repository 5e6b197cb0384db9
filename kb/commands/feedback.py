"""Commands that record what an engineer made of a match."""

from uuid import UUID

from kb import content, events, log, visibility
from kb.errors import Conflict
from kb.issues.examples import Reproduction
from kb.queries.feedback import get_feedback_row
from kb.queries.issues import get_row
from matcher.results import Decision

EVENTS = {kind.DECISION: kind for kind in (events.MatchConfirmed, events.MatchRejected)}


def record_feedback(
    snapshot: UUID,
    key: str,
    decision: Decision,
    *,
    reason: str,
    reproduction: Reproduction,
    revision: int,
    revision_of: str,
    actor: str,
) -> None:
    """Saying the same again adds nothing."""
    owner = events.snapshot_stream(snapshot)
    with log.writing():
        visibility.snapshot(snapshot)
        if get_row(key).key != key:
            raise Conflict(f"{key} has just been merged into another issue. Look at the match again.")
        said = {
            "snapshot": snapshot,
            "issue": key,
            "revision": revision,
            "revision_of": revision_of,
            "example_ref": content.put(owner, reproduction),
        }
        earlier = visibility.feedback().filter(**said, decision=decision, actor=actor).first()
        if not earlier or content.get(earlier.reason_ref) != reason:
            said["reason_ref"] = content.put_guessable(owner, reason)
            log.append(EVENTS[decision].model_validate(said), actor=actor)


def withdraw_feedback(snapshot: UUID, key: str, *, actor: str) -> None:
    with log.writing():
        get_feedback_row(snapshot, key)
        log.append(events.FeedbackWithdrawn(snapshot=snapshot, issue=get_row(key).key), actor=actor)
