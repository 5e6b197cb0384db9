from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from kb.models import Role
from kb.queries.snapshots import get_snapshot
from kb.queries.timeline import RANGES, get_stretch
from ui.http import page
from ui.timeline_chart import chart_of


@page(get=Role.VIEWER)
def timeline(request: HttpRequest, id: UUID) -> HttpResponse:
    stretch = get_stretch(id, request.GET.dict())
    context = {"snapshot": get_snapshot(id), "stretch": stretch, "chart": chart_of(stretch), "ranges": RANGES}
    return render(request, "timeline/page.html", context)


urlpatterns = [path("snapshots/<uuid:id>/timeline", timeline, name="timeline")]
