"""What every route under /api does besides its own work, once the caller has been let in."""

from collections.abc import Callable
from functools import cache, partial, wraps
from typing import Any

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.urls import URLPattern
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import OpenApiParameter
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from api import etags, idempotency, parameters, rates

Handler = Callable[..., Any]

METHODS = ("get", "head", "post", "put", "patch", "delete")
STORE_NOTHING = {"/api/v1/match", "/api/v1/search", "/api/v1/draft/check", "/api/v1/draft/backtest"}
"""These POSTs are safe to repeat, and keeping their answers would store pasted text."""


def follow(route: URLPattern) -> URLPattern:
    if str(route.pattern).startswith("api/") and (kind := getattr(route.callback, "cls", None)):
        for method in METHODS:
            if hasattr(kind, method):
                setattr(kind, method, _around(getattr(kind, method), route))
    return route


def _around(handler: Handler, route: URLPattern) -> Handler:
    @wraps(handler)
    def conventional(view: APIView, request: Request, **arguments: Any) -> HttpResponseBase:
        def answer() -> Any:
            response = view.finalize_response(request, handler(view, request, **arguments))
            return response.render() if isinstance(response, Response) else response

        rates.count(request)
        parameters.check(request, _described(route, request.method))
        response = answer() if request.method in SAFE_METHODS else _write(request, answer)
        if isinstance(response, HttpResponse) and request.method != "POST":
            response = etags.tagged(request, response)
        # A browser must leave no customer's text on its disk.
        response.setdefault("Cache-Control", "private, no-cache" if request.auth else "no-store")
        return response

    return conventional


def _write(request: Request, answer: Callable[[], HttpResponse]) -> HttpResponse:
    if request.path_info in STORE_NOTHING:
        return answer()
    guarded = partial(etags.if_unchanged, request, answer)
    is_keyed = request.method == "POST" and idempotency.HEADER in request.headers
    return idempotency.once(request, guarded) if is_keyed else guarded()


@cache
def _described(route: URLPattern, method: str) -> list[OpenApiParameter]:
    # The generator alone keeps the view's schema alive.
    generator = SchemaGenerator()  # type: ignore[no-untyped-call]
    view = generator.create_view(route.callback, method)  # type: ignore[no-untyped-call]
    view.schema.method = method
    return list(view.schema.get_override_parameters())
