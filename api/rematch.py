from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from api import http
from api.access import caller
from ingest.jobs import rematch as rematching
from kb.rematches import RematchRecord, get_rematch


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


urlpatterns = [
    path("api/v1/rematch", rematch, name="rematch"),
    path("api/v1/rematch/cancel", cancel_rematch, name="cancel-rematch"),
]
