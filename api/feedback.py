from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from api import http
from api.access import caller
from ingest.curation.feedback import give_feedback
from kb.commands.feedback import withdraw_feedback
from kb.queries.feedback import get_feedback, get_record
from kb.records import FeedbackDetail, SignatureRecord
from matcher.model import Model
from matcher.results import Decision


class NewFeedback(Model):
    decision: Decision
    reason: str = Field("", description="Required for a rejection. It is redacted before it is stored.")


@extend_schema(methods=["GET"], operation_id="get_feedback", responses=FeedbackDetail)
@extend_schema(methods=["PUT"], operation_id="give_feedback", request=NewFeedback, responses=FeedbackDetail)
@extend_schema(methods=["DELETE"], operation_id="withdraw_feedback", responses={204: None})
@api_view(["GET", "PUT", "DELETE"])
def feedback(request: Request, id: UUID, key: str) -> Response:
    """A match's confirmation or rejection, with the example made of its evidence. The latest replaces any other."""
    if request.method == "DELETE":
        withdraw_feedback(id, key, actor=caller(request).actor)
        return Response(status=204)
    if request.method == "PUT":
        given = http.body(request, NewFeedback)
        give_feedback(id, key, given.decision, given.reason, actor=caller(request).actor)
    return http.respond(get_feedback(id, key))


@extend_schema(operation_id="get_signature_record", responses=SignatureRecord)
@api_view(["GET"])
def record(request: Request, key: str) -> Response:
    """How the issue's signature has done here: clusters matched, feedback, and which examples it passes."""
    return http.respond(get_record(key))


urlpatterns = [
    path("api/v1/issues/<str:key>/record", record, name="record"),
    path("api/v1/snapshots/<uuid:id>/matches/<str:key>/feedback", feedback, name="feedback"),
]
