"""What each event does to the tables. Nothing here reads a clock or runs a parser or matcher."""

from collections.abc import Callable
from typing import Any

from kb import events, issue_projections, rows, snapshot_projections
from kb.composition import keys_of
from kb.models import (
    ErasureRow,
    Event,
    ExplanationRow,
    FeedbackRow,
    FeedRow,
    IssueRow,
    KinRow,
    LineageRow,
    MatchRow,
    ProblemRow,
    ReportRow,
    SnapshotRow,
)

TABLES = (
    ErasureRow,
    FeedRow,
    KinRow,
    LineageRow,
    ExplanationRow,
    ProblemRow,
    FeedbackRow,
    MatchRow,
    ReportRow,
    SnapshotRow,
    IssueRow,
)


def apply(change: events.Change, event: Event) -> None:
    HANDLERS[type(change)](change, event)
    _note_lineage(change)


def _note_lineage(change: events.Change) -> None:
    match change:
        case events.ReportImported(issue=head, report=report):
            keys = [report]
        case events.FamilyFormed(issue=head, members=members):
            keys = members
        case events.IssueMerged(into=head):
            keys = keys_of(IssueRow.objects.get(key=head))
        case _:
            return
    rows.save(*(LineageRow(id=f"{key} {head}", key=key, head=head) for key in keys if key != head))


def _feed_imported(change: events.FeedImported, event: Event) -> None:
    FeedRow(name=change.feed, feed_ref=change.feed_ref, position=event.position, imported_at=event.at).save()


def _signature_demoted(change: events.SignatureDemoted, event: Event) -> None:
    rows.update(IssueRow, [change.issue], demotion=change.model_dump(include={"matched", "clusters"}))


def _demotion_lifted(change: events.DemotionLifted, event: Event) -> None:
    rows.update(IssueRow, [change.issue], demotion=None)


HANDLERS: dict[type[events.Change], Callable[[Any, Event], object]] = {
    events.FeedImported: _feed_imported,
    events.ReportImported: issue_projections.report_imported,
    events.ReportRederived: issue_projections.report_rederived,
    events.ReportErased: issue_projections.report_erased,
    events.PackImported: issue_projections.pack_imported,
    events.IssueEdited: issue_projections.issue_edited,
    events.SignatureRevised: issue_projections.signature_revised,
    events.IssueMerged: issue_projections.issue_merged,
    events.IssueSplit: issue_projections.issue_split,
    events.FamilyFormed: issue_projections.family_formed,
    events.SignatureDemoted: _signature_demoted,
    events.DemotionLifted: _demotion_lifted,
    events.SnapshotReceived: snapshot_projections.snapshot_received,
    events.CaseSet: snapshot_projections.snapshot_revised,
    events.GroupSet: snapshot_projections.snapshot_revised,
    events.SnapshotAnalysed: snapshot_projections.snapshot_analysed,
    events.SnapshotFailed: snapshot_projections.snapshot_failed,
    events.SnapshotErased: snapshot_projections.snapshot_erased,
    events.SnapshotsChecked: snapshot_projections.snapshots_checked,
    events.SnapshotRematched: snapshot_projections.snapshot_revised,
    events.MatchFound: snapshot_projections.match_found,
    events.MatchWithdrawn: snapshot_projections.match_withdrawn,
    events.MatchConfirmed: snapshot_projections.match_judged,
    events.MatchRejected: snapshot_projections.match_judged,
    events.FeedbackWithdrawn: issue_projections.feedback_withdrawn,
    events.ExampleBroken: snapshot_projections.example_tested,
    events.ExampleMended: snapshot_projections.example_tested,
}
