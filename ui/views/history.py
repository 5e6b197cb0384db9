from functools import partial
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse

from kb.commands.snapshots import set_case
from kb.errors import Invalid
from kb.history.changes import list_changes
from kb.history.issues import get_history
from kb.history.lineup import count_of, list_steps
from kb.history.moments import moment_of
from kb.history.past import get_past
from kb.history.spread import list_clusters_hit
from kb.models import Role
from kb.queries.issues import get_issue
from kb.queries.results import get_result
from kb.queries.snapshots import get_snapshot
from kb.rematches import ANALYSED
from ui.http import go_to, local_path, page, queried, typed, user_of
from ui.paging import page_of


@page(get=Role.VIEWER)
def snapshot_history(request: HttpRequest, id: UUID) -> HttpResponse:
    snapshot, asked = get_snapshot(id), queried(request, "at").strip()
    context: dict[str, Any] = {
        "snapshot": snapshot,
        "asked": asked,
        "page": page_of(request, partial(list_changes, id)),
    }
    try:
        context["past"] = past = get_past(id, moment_of(asked))
    except Invalid as refusal:
        return render(request, "history/snapshot.html", context | {"reasons": refusal.reasons}, status=400)
    if asked and snapshot.status in ANALYSED:
        now, then = get_result(id).matches, {match.issue.key for match in past.matches}
        context["later"] = [match for match in now if match.issue.key not in then]
        context["withdrawn"] = then - {match.issue.key for match in now}
    return render(request, "history/snapshot.html", context)


@page(post=Role.ENGINEER)
def case(request: HttpRequest, id: UUID) -> HttpResponse:
    set_case(id, "" if "erase" in request.POST else typed(request, "case"), actor=user_of(request).actor)
    messages.success(request, "The case number is " + ("saved." if get_snapshot(id).case else "erased."))
    return go_to(request, local_path(typed(request, "next"), reverse("snapshot", args=[id])))


@page(get=Role.VIEWER)
def lineup(request: HttpRequest, cluster: str) -> HttpResponse:
    context = {"cluster": cluster, "total": count_of(cluster), "page": page_of(request, partial(list_steps, cluster))}
    return render(request, "history/cluster.html", context)


@page(get=Role.VIEWER)
def issue_history(request: HttpRequest, key: str) -> HttpResponse:
    issue = get_issue(key)
    if issue.key != key:
        return redirect("issue-history", issue.key)
    changes = page_of(request, lambda offset, limit: get_history(key)[offset : offset + limit])
    return render(request, "history/issue_page.html", {"issue": issue, "page": changes})


@page(get=Role.VIEWER)
def clusters_hit(request: HttpRequest, key: str) -> HttpResponse:
    context = {"issue": get_issue(key), "page": page_of(request, partial(list_clusters_hit, key))}
    return render(request, "history/issue_clusters.html", context)


urlpatterns = [
    path("snapshots/<uuid:id>/history", snapshot_history, name="snapshot-history"),
    path("snapshots/<uuid:id>/case", case, name="case"),
    path("clusters/<path:cluster>", lineup, name="cluster"),
    path("issues/<str:key>/history", issue_history, name="issue-history"),
    path("issues/<str:key>/clusters", clusters_hit, name="issue-clusters"),
]
