from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.renderers import OpenApiYamlRenderer2
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view, renderer_classes
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request

from ingest.packs import write_pack
from kb.queries.export import issues_to_export
from kb.text import clean

PACK = {
    "type": "object",
    "description": "A pack, as docs/reference/packs.md describes it.",
    "properties": {"precedent_pack": {"const": 1}, "issues": {"type": "array", "items": {"type": "object"}}},
    "required": ["precedent_pack", "issues"],
}


@extend_schema(
    operation_id="export_pack",
    parameters=[OpenApiParameter("key", str, many=True, description="An issue to export.")],
    responses={(200, "application/yaml"): PACK},
)
@api_view(["GET"])
@renderer_classes([JSONRenderer, OpenApiYamlRenderer2])  # only so that `Accept: application/yaml` is not refused
def pack(request: Request) -> StreamingHttpResponse:
    """These issues, or all, as a pack. Internal ones are included, and stay marked."""
    issues = issues_to_export([clean(key) for key in request.query_params.getlist("key")])
    attachment = {"Content-Disposition": 'attachment; filename="precedent-pack.yaml"'}
    return StreamingHttpResponse(write_pack(issues), content_type="application/yaml", headers=attachment)


urlpatterns = [
    path("api/v1/pack", pack, name="pack"),
]
