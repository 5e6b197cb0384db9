from uuid import UUID

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from api import http
from kb.queries.timeline import RANGES, Stretch, get_stretch

PARAMETERS = [
    OpenApiParameter("range", str, enum=list(RANGES), description="Up to the gather. By default, one that fits."),
    OpenApiParameter("since", str, description="An ISO 8601 time, in UTC unless it says. It overrules `range`."),
    OpenApiParameter("until", str, description="As `since`."),
    OpenApiParameter("error", str, description="The key of the one error to count."),
]


@extend_schema(operation_id="get_timeline", parameters=PARAMETERS, responses=Stretch)
@api_view(["GET"])
def timeline(request: Request, id: UUID) -> Response:
    """Errors, restarts and updates up to the gather. 409 while the snapshot is queued or running, and if it failed."""
    return http.respond(get_stretch(id, request.query_params.dict()))


urlpatterns = [path("api/v1/snapshots/<uuid:id>/timeline", timeline, name="timeline")]
