from typing import get_args
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from ingest.curation.feedback import give_feedback
from kb.commands.feedback import withdraw_feedback
from kb.errors import Invalid
from kb.models import Role
from kb.queries.feedback import get_feedback
from kb.queries.issues import get_issue
from matcher.results import Decision
from ui.http import page, typed, user_of


@page(post=Role.ENGINEER)
def give(request: HttpRequest, id: UUID, key: str) -> HttpResponse:
    decision = next((known for known in get_args(Decision) if known == typed(request, "decision")), None)
    if decision is None:
        raise Invalid("Choose Confirm or Reject.")
    give_feedback(id, key, decision, typed(request, "reason"), actor=user_of(request).actor)
    given = get_feedback(id, key)
    if given.example:
        return _to_match(id, key)
    messages.success(request, f"The match is {decision}. {given.result.detail}")
    return redirect("snapshot", id)


@page(post=Role.ENGINEER)
def withdraw(request: HttpRequest, id: UUID, key: str) -> HttpResponse:
    withdraw_feedback(id, key, actor=user_of(request).actor)
    if typed(request, "from") != "issue":
        return _to_match(id, key)
    messages.success(request, "The feedback is withdrawn, and its example with it.")
    return redirect("issue", key)


def _to_match(snapshot: UUID, key: str) -> HttpResponse:
    return redirect(f"{reverse('snapshot', args=[snapshot])}#match-{get_issue(key).key}")


urlpatterns = [
    path("snapshots/<uuid:id>/matches/<str:key>/feedback", give, name="feedback"),
    path("snapshots/<uuid:id>/matches/<str:key>/withdraw", withdraw, name="withdraw"),
]
