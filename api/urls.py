"""Each module of views lists its own routes."""

from django.urls import path, re_path
from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiJsonRenderer2, OpenApiYamlRenderer
from drf_spectacular.views import SpectacularAPIView

from api import (
    accounts,
    conventions,
    docs,
    drafts,
    erasure,
    events,
    evidence,
    families,
    feedback,
    feeds,
    groups,
    history,
    issues,
    jobs,
    operations,
    packs,
    problems,
    rematch,
    replies,
    reports,
    results,
    search,
    snapshots,
    timeline,
    trackers,
    uploads,
    webhooks,
)
from api.schema import Remembered

app_name = "api"

AREAS = (
    accounts,
    docs,
    drafts,
    erasure,
    events,
    evidence,
    families,
    feedback,
    feeds,
    groups,
    history,
    issues,
    jobs,
    operations,
    packs,
    rematch,
    replies,
    reports,
    results,
    search,
    snapshots,
    timeline,
    trackers,
    uploads,
    webhooks,
)

schema = SpectacularAPIView.as_view(
    generator_class=Remembered, renderer_classes=[OpenApiJsonRenderer2, OpenApiJsonRenderer, OpenApiYamlRenderer]
)

urlpatterns = [
    *(conventions.follow(route) for area in AREAS for route in area.urlpatterns),
    path("api/v1/schema", schema, name="schema"),
    re_path(r"^api(?:/|$)", problems.no_such_route),
]
