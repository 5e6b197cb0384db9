"""The bodies of requests and responses, beyond the records that `kb` returns."""

from typing import Generic, Literal, TypeVar

from pydantic import Field, RootModel
from rest_framework import serializers

from kb.commands.editing import IssueEdit
from kb.feeds import FeedChange, RiskRecord
from kb.records import EventRecord, HistoryEntry, IssueRecord, JobRecord, ReportRecord, Revision, SnapshotRecord
from matcher.model import Model
from matcher.results import Decision, Match, Problem
from matcher.snapshots import Examined, Gap

Item = TypeVar("Item")


class Page(Model, Generic[Item]):
    results: list[Item]
    next: str | None


class IssuePage(Page[IssueRecord]):
    pass


class IssueOrRisk(RootModel[IssueRecord | RiskRecord]):
    pass


class ReportPage(Page[ReportRecord]):
    pass


class HistoryPage(Page[HistoryEntry]):
    pass


class RevisionPage(Page[Revision]):
    pass


class SnapshotPage(Page[SnapshotRecord]):
    pass


class FinishedSnapshot(SnapshotRecord):
    matches: list[Match] | None = Field(description="Best first. Null if it failed, since nothing was checked.")


class JobPage(Page[JobRecord]):
    pass


class EventPage(Page[EventRecord]):
    pass


class MatchPage(Page[Match]):
    """A snapshot's matches, with what is needed to judge a short list."""

    status: Literal["done", "partial"]
    warnings: list[str]
    rematching: bool


class ProblemPage(Page[Problem]):
    """A snapshot's problems, with what is needed to judge a short list."""

    status: Literal["done", "partial"]
    warnings: list[str]
    not_collected: list[Gap]
    checked: list[Examined]


class ImportedIssues(Model):
    issues: list[IssueRecord]
    feeds: list[FeedChange]
    errors: list[str] = Field(description="The records that were left out, and why.")


class Versioned(Model):
    edit_version: int | None = Field(None, description="The issue's when it was read. Required without If-Match.")


class IssuePatch(Versioned, IssueEdit):
    pass


class NewFeedback(Model):
    decision: Decision
    reason: str = Field("", description="Required for a rejection. It is redacted before it is stored.")


class PastedText(Model):
    text: str = Field(min_length=1)
    version: str | None = None


# Pydantic cannot describe a multipart form.
class ReportsForm(serializers.Serializer[None]):
    file = serializers.ListField(child=serializers.FileField(), min_length=1, help_text="Several are one upload.")


class SnapshotForm(serializers.Serializer[None]):
    file = serializers.FileField()
    version = serializers.CharField(
        required=False, allow_blank=True, help_text="The cluster's, for a snapshot that does not say."
    )
    case = serializers.CharField(required=False, allow_blank=True, help_text="The support case's number.")
    group = serializers.CharField(
        required=False, allow_blank=True, help_text="The name of one of your groups, to restrict it to."
    )
