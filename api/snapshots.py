from functools import partial
from typing import Any
from uuid import UUID

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view, parser_classes, permission_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from api import http, shapes
from api.access import Viewers, caller
from ingest.jobs import rematch as rematching
from ingest.uploads import cancel_analysis, match_pasted, upload_snapshot
from kb.queries.snapshots import get_result, get_snapshot, list_snapshots
from kb.records import SnapshotRecord
from kb.rematches import RematchRecord, get_rematch
from matcher.results import Result

FILTERS = {
    "case": "A whole case number.",
    "cluster": "A cluster's id.",
    "unexplained": "The key of a problem that is open and unexplained in the snapshot.",
}
LISTING = [*(OpenApiParameter(name, str, description=text) for name, text in FILTERS.items()), *http.PAGING]


@extend_schema(methods=["GET"], operation_id="list_snapshots", parameters=LISTING, responses=shapes.SnapshotPage)
@extend_schema(
    methods=["POST"], operation_id="upload_snapshot", request=shapes.SnapshotForm, responses={202: SnapshotRecord}
)
@api_view(["GET", "POST"])
@parser_classes([MultiPartParser])
def snapshots(request: Request) -> Response:
    """Snapshots, newest first. Uploading the same bytes again gives the snapshot that is already there."""
    if request.method != "POST":
        filters: dict[str, Any] = {name: request.query_params.get(name, "") for name in FILTERS}
        return http.paged(request, partial(list_snapshots, **filters))
    fields = {name: request.POST.get(name, "") for name in ("version", "case", "group")}
    record = upload_snapshot(http.uploaded_file(request), actor=caller(request).actor, **fields)
    return http.respond(record, 202, location=f"/api/v1/snapshots/{record.id}")


@extend_schema(operation_id="get_snapshot", responses=SnapshotRecord)
@api_view(["GET"])
def snapshot(request: Request, id: UUID) -> Response:
    """Its status and progress and, once it is analysed, the cluster's facts."""
    return http.respond(get_snapshot(id))


@extend_schema(operation_id="cancel_analysis", request=None, responses=SnapshotRecord)
@api_view(["POST"])
def cancel(request: Request, id: UUID) -> Response:
    """The snapshot becomes `failed`, and uploading it again retries it. 409 unless it is queued or running."""
    return http.respond(cancel_analysis(id, actor=caller(request).actor))


@extend_schema(methods=["GET"], operation_id="get_rematch", responses=RematchRecord)
@extend_schema(methods=["POST"], operation_id="resume_rematch", request=None, responses=RematchRecord)
@api_view(["GET", "POST"])
def rematch(request: Request) -> Response:
    """How far changed signatures have been checked against the stored snapshots. POST retries those left behind."""
    if request.method == "POST":
        rematching.resume(actor=caller(request).actor)
    return http.respond(get_rematch())


@extend_schema(operation_id="cancel_rematch", request=None, responses=RematchRecord)
@api_view(["POST"])
def cancel_rematch(request: Request) -> Response:
    """The snapshots that were yet to be checked become `partial`. 409 if no rematch is under way."""
    rematching.cancel(actor=caller(request).actor)
    return http.respond(get_rematch())


@extend_schema(operation_id="get_matches", responses=shapes.MatchPage)
@api_view(["GET"])
def matches(request: Request, id: UUID) -> Response:
    """Best first. 409 while the snapshot is queued or running, and if it failed."""
    # Read before the matches, so that `rematching: false` never comes with matches from before the rematch.
    is_behind = get_snapshot(id).rematching
    found = get_result(id)
    facts = found.snapshot.model_dump(include={"status", "warnings"})
    return http.respond(shapes.MatchPage(results=found.matches, next=None, rematching=is_behind, **facts))


@extend_schema(operation_id="get_problems", responses=shapes.ProblemPage)
@api_view(["GET"])
def problems(request: Request, id: UUID) -> Response:
    """What is wrong, what explains it, what was checked and what was not collected. 409 as for matches."""
    found = get_result(id)
    facts = found.snapshot.model_dump(include={"status", "warnings", "not_collected", "checked"})
    return http.respond(shapes.ProblemPage(results=found.problems, next=None, **facts))


@extend_schema(operation_id="get_result", responses=Result)
@api_view(["GET"])
def result(request: Request, id: UUID) -> Response:
    """What `precedent scan --json` prints: problems, matches, near misses and coverage. 409 as for matches."""
    return http.respond(get_result(id))


@extend_schema(operation_id="match_text", request=shapes.PastedText, responses=Result)
@api_view(["POST"])
@permission_classes([Viewers])
def match(request: Request) -> Response:
    """Match pasted text against every signature. Nothing is stored."""
    pasted = http.body(request, shapes.PastedText)
    return http.respond(match_pasted(pasted.text, pasted.version))


urlpatterns = [
    path("api/v1/snapshots", snapshots, name="snapshots"),
    path("api/v1/snapshots/<uuid:id>", snapshot, name="snapshot"),
    path("api/v1/snapshots/<uuid:id>/matches", matches, name="matches"),
    path("api/v1/snapshots/<uuid:id>/problems", problems, name="problems"),
    path("api/v1/snapshots/<uuid:id>/result", result, name="result"),
    path("api/v1/snapshots/<uuid:id>/cancel", cancel, name="cancel"),
    path("api/v1/rematch", rematch, name="rematch"),
    path("api/v1/rematch/cancel", cancel_rematch, name="cancel-rematch"),
    path("api/v1/match", match, name="match"),
]
