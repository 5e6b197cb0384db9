from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import RootModel
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from api import editing, http, paging, search
from api.access import caller
from api.editing import Versioned
from api.paging import Page
from ingest.imports import rederive
from kb.commands.editing import edit_issue
from kb.feeds import RiskRecord
from kb.history.issues import get_history, get_revisions
from kb.issues.edits import IssueEdit
from kb.queries.issues import get_reports, list_flagged
from kb.records import HistoryEntry, IssueRecord, Rederived, ReportRecord, Revision
from kb.search import get_issue_or_risk


class IssueOrRisk(RootModel[IssueRecord | RiskRecord]):
    pass


class IssuePatch(Versioned, IssueEdit):
    pass


@extend_schema(methods=["GET"], operation_id="search_issues", parameters=search.PARAMETERS, responses=search.SearchPage)
@editing.creation_schema
@api_view(["GET", "POST"])
def issues(request: Request) -> Response:
    """Search issues and update risks, best first. Without `q`, every issue, the most recently changed first."""
    if request.method == "POST":
        return editing.create(request)
    return search.by_url(request)


@extend_schema(methods=["GET"], operation_id="get_issue", responses=IssueOrRisk)
@extend_schema(methods=["PATCH"], operation_id="edit_issue", request=IssuePatch, responses=editing.EDITED)
@api_view(["GET", "PATCH"])
def issue(request: Request, key: str) -> Response:
    """One issue, by its key or one of its reports'. An edit merges with others', or gets 409 with the clash."""
    if request.method != "PATCH":
        return http.respond(get_issue_or_risk(key))
    patch = http.body(request, IssuePatch)
    version = editing.version_read(request, key, patch)
    return http.respond(edit_issue(key, patch, expected_version=version, actor=caller(request).actor))


@extend_schema(operation_id="list_issue_reports", parameters=paging.PARAMETERS, responses=Page[ReportRecord])
@api_view(["GET"])
def sources(request: Request, key: str) -> Response:
    """The reports that feed the issue, by key, each with what was derived from it alone."""
    return paging.whole(request, get_reports(key), lambda record: [record.derived.key])


@extend_schema(operation_id="list_issue_history", parameters=paging.PARAMETERS, responses=Page[HistoryEntry])
@api_view(["GET"])
def history(request: Request, key: str) -> Response:
    """Who changed what, newest first."""
    return paging.whole(request, get_history(key), lambda entry: [-entry.position])


@extend_schema(operation_id="list_revisions", parameters=paging.PARAMETERS, responses=Page[Revision])
@api_view(["GET"])
def revisions(request: Request, key: str) -> Response:
    """Each signature that the issue has had, newest first."""
    return paging.whole(request, get_revisions(key), lambda revision: [-revision.position])


@extend_schema(operation_id="rederive_issue", request=None, responses=Rederived)
@api_view(["POST"])
def rederivation(request: Request, key: str) -> Response:
    """Read the issue's stored reports again. Curated fields stay, and only another signature makes a revision."""
    return http.respond(rederive([key], actor=caller(request).actor))


@extend_schema(operation_id="list_flagged_issues", parameters=paging.PARAMETERS, responses=Page[IssueRecord])
@api_view(["GET"])
def flagged(request: Request) -> Response:
    """The issues whose signatures are demoted, or break an example from feedback."""
    return paging.paged(request, list_flagged)


urlpatterns = [
    path("api/v1/issues", issues, name="issues"),
    path("api/v1/issues/<str:key>", issue, name="issue"),
    path("api/v1/issues/<str:key>/reports", sources, name="issue-reports"),
    path("api/v1/issues/<str:key>/history", history, name="history"),
    path("api/v1/issues/<str:key>/revisions", revisions, name="revisions"),
    path("api/v1/issues/<str:key>/rederive", rederivation, name="rederive"),
    path("api/v1/flagged", flagged, name="flagged"),
]
