from functools import partial
from uuid import UUID

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view, permission_classes
from rest_framework.request import Request
from rest_framework.response import Response

from api import http, paging, shapes, waiting
from api.access import Admins
from kb.events import TYPES
from kb.models import Job
from kb.queries.activity import get_job, list_events, list_jobs
from kb.records import JobRecord

POSITIONS = range(2**63)
EVENT_FILTERS = [
    OpenApiParameter("after", {"type": "integer", "minimum": 0, "maximum": POSITIONS[-1]}),
    http.choice("type", TYPES),
    OpenApiParameter("stream", str, description="Such as `issue:BZ-1935909` or `snapshot:ID`."),
]
JOB_FILTERS = [http.choice("kind", Job.Kind.values), http.choice("status", Job.Status.values)]


@extend_schema(operation_id="list_events", parameters=[*EVENT_FILTERS, http.LIMIT], responses=shapes.EventPage)
@api_view(["GET"])
def events(request: Request) -> Response:
    """The log, in order. A reader that asks for what is after its last position misses nothing."""
    after, limit = http.number(request, "after", 0, POSITIONS), http.limit_of(request)
    found = list_events(
        types=http.chosen(request, "type"), stream=http.text(request, "stream"), after=after, limit=limit + 1
    )
    following = http.link(request, "after", found[limit - 1].position) if len(found) > limit else None
    return http.respond(shapes.EventPage(results=found[:limit], next=following))


@extend_schema(operation_id="list_jobs", parameters=[*JOB_FILTERS, *paging.PARAMETERS], responses=shapes.JobPage)
@api_view(["GET"])
@permission_classes([Admins])
def jobs(request: Request) -> Response:
    """Everyone's jobs, newest first. For admins."""
    kind, status = http.chosen(request, "kind"), http.chosen(request, "status")
    return paging.paged(request, partial(list_jobs, kind=kind, status=status))


@extend_schema(operation_id="get_job", parameters=[waiting.PARAMETER], responses=JobRecord)
@api_view(["GET"])
def job(request: Request, id: UUID) -> Response:
    """A job's progress and, when an import is done, the keys of its issues."""
    seconds = waiting.seconds_of(request)
    return http.respond(waiting.until(seconds, partial(get_job, id), lambda job: job.status in ("done", "failed")))


urlpatterns = [
    path("api/v1/jobs", jobs, name="jobs"),
    path("api/v1/jobs/<uuid:id>", job, name="job"),
    path("api/v1/events", events, name="events"),
]
