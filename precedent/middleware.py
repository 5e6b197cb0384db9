import logging
import time
from collections.abc import Callable
from http import HTTPMethod
from uuid import uuid4

from django.http import HttpRequest, HttpResponse

from kb import log, metrics, visibility
from precedent.logs import route_of

View = Callable[[HttpRequest], HttpResponse]

PROBES = {"/healthz", "/readyz", "/metrics"}
logger = logging.getLogger("precedent.requests")


def observe(get_response: View) -> View:
    """Time and log each request under an id, which its response and the events and jobs that it causes carry."""

    def middleware(request: HttpRequest) -> HttpResponse:
        identifier, start = uuid4().hex, time.monotonic()
        if request.path in PROBES:
            # Monitors ask each host by its own name or address, and no answer depends on which.
            request.META["HTTP_HOST"] = "localhost"
        with log.caused_by(identifier):
            response = get_response(request)
            _record(request, response.status_code, time.monotonic() - start)
        response["X-Request-ID"] = identifier
        return response

    return middleware


def read_as_caller(get_response: View) -> View:
    """Show each request only the snapshots that its token or user may see."""

    def middleware(request: HttpRequest) -> HttpResponse:
        with visibility.as_caller(lambda: getattr(request, "auth", None) or request.user):
            return get_response(request)

    return middleware


def _record(request: HttpRequest, status: int, seconds: float) -> None:
    method, route = request.method if request.method in HTTPMethod.__members__ else "other", route_of(request)
    metrics.REQUESTS.labels(method, route, status).observe(seconds)
    if route not in PROBES:
        fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 3)}
        # DRF notes a request's token here.
        actor = getattr(getattr(request, "auth", None) or getattr(request, "_cached_user", None), "actor", None)
        logger.info("%s %s %s", method, route, status, extra=fields | {"actor": actor})
