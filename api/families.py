from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from api import http, paging
from api.access import caller
from api.paging import Page
from kb.commands.families import merge_issues, split_issue
from kb.queries.families import Family, get_family
from kb.queries.repeats import Repeat, find_repeats
from kb.records import IssueRecord
from matcher.model import Model


class Merge(Model):
    into: str = Field(description="Any key of the issue that takes this one in, and keeps its key.")


class Split(Model):
    members: list[str] = Field(description="The keys that leave, to form one issue together.")


@extend_schema(operation_id="get_family", responses=Family)
@api_view(["GET"])
def family(request: Request, key: str) -> Response:
    """The issue's reports and why each belongs, with what a merge has set aside."""
    return http.respond(get_family(key))


@extend_schema(operation_id="list_repeats", parameters=paging.PARAMETERS, responses=Page[Repeat])
@api_view(["GET"])
def repeats(request: Request, key: str) -> Response:
    """The issues that this one probably repeats, the likeliest first."""
    return paging.fixed(request, lambda offset, limit: find_repeats(key)[offset : offset + limit])


@extend_schema(operation_id="merge_issue", request=Merge, responses=IssueRecord)
@api_view(["POST"])
def merge(request: Request, key: str) -> Response:
    """Merge this issue into another, which is returned."""
    return http.respond(merge_issues(key, into=http.body(request, Merge).into, actor=caller(request).actor))


@extend_schema(operation_id="split_issue", request=Split, responses=IssueRecord)
@api_view(["POST"])
def split(request: Request, key: str) -> Response:
    """Split some of the issue's keys off, and return their issue. No import joins the two again."""
    return http.respond(split_issue(key, http.body(request, Split).members, actor=caller(request).actor))


urlpatterns = [
    path("api/v1/issues/<str:key>/family", family, name="family"),
    path("api/v1/issues/<str:key>/repeats", repeats, name="repeats"),
    path("api/v1/issues/<str:key>/merge", merge, name="merge"),
    path("api/v1/issues/<str:key>/split", split, name="split"),
]
