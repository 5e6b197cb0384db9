"""What was found in a snapshot."""

from collections.abc import Callable
from functools import partial
from typing import Literal, get_args
from uuid import UUID

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from api import http, paging, waiting
from api.paging import Page
from kb.errors import Unfinished
from kb.paging import of_items
from kb.queries.results import get_result, is_rejected
from kb.queries.snapshots import get_snapshot
from kb.records import SnapshotRecord
from matcher.results import Confidence, Level, Match, Problem, Result, State, VerdictStatus, rank
from matcher.snapshots import Examined, Gap

UNFINISHED = ("queued", "running")
STATE = http.choice("state", get_args(State))
MATCH_FILTERS = [http.choice("confidence", get_args(Confidence)), STATE]
MATCHES = [
    *MATCH_FILTERS,
    http.choice("verdict", get_args(VerdictStatus)),
    OpenApiParameter("rejected", bool, description="Only those that an engineer rejected or, if false, only the rest."),
]
PROBLEMS = [
    http.choice("level", get_args(Level)),
    STATE,
    OpenApiParameter("explained", bool, description="Whether a strong or confirmed match accounts for it."),
]
PAGING = [http.limit_parameter(http.MAX_LIMIT), paging.CURSOR, waiting.PARAMETER]


class MatchPage(Page[Match]):
    """A snapshot's matches, with what is needed to judge a short list."""

    status: Literal["done", "partial"]
    warnings: list[str]
    rematching: bool


class ProblemPage(Page[Problem]):
    """A snapshot's problems, with what is needed to judge a short list."""

    status: Literal["done", "partial"]
    warnings: list[str]
    not_collected: list[Gap]
    checked: list[Examined]


def settled(id: UUID, seconds: int) -> SnapshotRecord:
    """Wait for the analysis, and for any newer signatures to be checked."""
    return waiting.until(
        seconds, partial(get_snapshot, id), lambda found: found.status not in UNFINISHED and not found.rematching
    )


@extend_schema(operation_id="list_matches", parameters=[*MATCHES, *PAGING], responses=MatchPage)
@api_view(["GET"])
def matches(request: Request, id: UUID) -> Response:
    """Best first. 409 while the snapshot is queued or running, with Retry-After, and if it failed."""
    is_wanted, cut = _filter(request, "rejected"), paging.asked(request, http.MAX_LIMIT)
    snapshot, found = _awaited(request, id)
    wanted = (
        match
        for match in found.matches
        if is_wanted(is_rejected(match), confidence=match.confidence, state=match.state, verdict=match.verdict.status)
    )
    page = of_items(wanted, lambda match: (is_rejected(match), *rank(match)), **cut)
    facts = found.snapshot.model_dump(include={"status", "warnings"}) | {"rematching": snapshot.rematching}
    return http.respond(MatchPage(results=page, next=paging.link(request, page.following), **facts))


@extend_schema(operation_id="list_problems", parameters=[*PROBLEMS, *PAGING], responses=ProblemPage)
@api_view(["GET"])
def problems(request: Request, id: UUID) -> Response:
    """What is wrong, what explains it, what was checked and what was not collected. 409 as for matches."""
    is_wanted, cut = _filter(request, "explained"), paging.asked(request, http.MAX_LIMIT)
    _, found = _awaited(request, id)
    wanted = (
        (place, problem)
        for place, problem in enumerate(found.problems)
        if is_wanted(bool(problem.explained_by), level=problem.level, state=problem.state)
    )
    page = of_items(wanted, lambda pair: pair[:1], **cut)
    facts = found.snapshot.model_dump(include={"status", "warnings", "not_collected", "checked"})
    results, following = [problem for _, problem in page], paging.link(request, page.following)
    return http.respond(ProblemPage(results=results, next=following, **facts))


@extend_schema(operation_id="get_result", parameters=[waiting.PARAMETER], responses=Result)
@api_view(["GET"])
def result(request: Request, id: UUID) -> Response:
    """What `precedent scan --json` prints: problems, matches, near misses and coverage. 409 as for matches."""
    return http.respond(_awaited(request, id)[1])


def _awaited(request: Request, id: UUID) -> tuple[SnapshotRecord, Result]:
    """The snapshot is read first, so that `rematching: false` never comes with matches from before the rematch."""
    snapshot = settled(id, waiting.seconds_of(request))
    if snapshot.status in UNFINISHED:
        raise Unfinished(f"The snapshot is still {snapshot.status}, so nothing has been checked yet.")
    return snapshot, get_result(id)


def _filter(request: Request, flag: str) -> Callable[..., bool]:
    """Made before the wait, so that a bad value is refused at once."""
    wanted = http.flag(request, flag)

    def is_wanted(flagged: bool, **values: str) -> bool:
        is_chosen = all(value in (http.chosen(request, name) or [value]) for name, value in values.items())
        return is_chosen and wanted in (None, flagged)

    return is_wanted


urlpatterns = [
    path("api/v1/snapshots/<uuid:id>/matches", matches, name="matches"),
    path("api/v1/snapshots/<uuid:id>/problems", problems, name="problems"),
    path("api/v1/snapshots/<uuid:id>/result", result, name="result"),
]
