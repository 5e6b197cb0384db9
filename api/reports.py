from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from api import http, problems
from api.access import caller
from ingest import syncing
from ingest.imports import Imported
from ingest.trackers import TrackerError
from ingest.uploads import upload_reports
from kb.feeds import FeedChange
from kb.queries.issues import get_issues
from kb.records import IssueRecord, JobRecord
from matcher.model import Model


class ReportsForm(serializers.Serializer[None]):
    file = serializers.ListField(child=serializers.FileField(), min_length=1, help_text="Several are one upload.")


class BugAddress(Model):
    url: str = Field(max_length=2000)


class ImportedIssues(Model):
    issues: list[IssueRecord]
    feeds: list[FeedChange]
    errors: list[str] = Field(description="The records that were left out, and why.")


@extend_schema(
    operation_id="import_reports",
    request=ReportsForm,
    responses={200: ImportedIssues, 201: ImportedIssues, 202: JobRecord},
)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def reports(request: Request) -> Response:
    """Import a report, an export, a pack or a feed: 201, or 200 if nothing changed. Over 1 MB, 202 and a job."""
    files = http.uploaded_files(request)
    http.form(request, ReportsForm)
    outcome = upload_reports(*files, actor=caller(request).actor)
    if isinstance(outcome, JobRecord):
        return http.respond(outcome, 202, location=f"/api/v1/jobs/{outcome.id}")
    return _imported(outcome)


@extend_schema(
    operation_id="import_url",
    request=BugAddress,
    responses={200: ImportedIssues, 201: ImportedIssues, (502, problems.MEDIA_TYPE): problems.ProblemDetails},
)
@api_view(["POST"])
def by_url(request: Request) -> HttpResponse:
    """Import a bug from a configured tracker: 201, or 200 if nothing changed. 502 if the tracker fails."""
    try:
        outcome = syncing.import_url(http.body(request, BugAddress).url, actor=caller(request).actor)
    except TrackerError as error:
        return problems.problem(502, str(error))
    return _imported(outcome)


def _imported(outcome: Imported) -> Response:
    imported = ImportedIssues(issues=get_issues(outcome.keys), feeds=outcome.feeds, errors=outcome.errors)
    return http.respond(imported, 201 if outcome.changed else 200)


urlpatterns = [
    path("api/v1/reports", reports, name="reports"),
    path("api/v1/reports/url", by_url, name="report-by-url"),
]
