from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from kb.models import Role
from kb.queries.replies import get_reply
from kb.queries.snapshots import get_snapshot
from kb.rematches import get_rematch
from ui.http import page, queried


@page(get=Role.VIEWER)
def reply(request: HttpRequest, id: UUID) -> HttpResponse:
    snapshot = get_snapshot(id)
    written = get_reply(
        id,
        format=queried(request, "format"),
        issues=request.GET.getlist("issue"),
        problem=queried(request, "problem"),
        host=request.get_host(),
    )
    context = {"snapshot": snapshot, "reply": written, "rematch": get_rematch() if snapshot.rematching else None}
    return render(request, "replies/reply.html", context)


urlpatterns = [path("snapshots/<uuid:id>/reply", reply, name="reply")]
