"""Refuses a form's files before they arrive if they cannot be taken, and answers for a disk that fills as they do."""

from contextlib import suppress

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from api.problems import problem
from ingest import sizes
from kb.errors import TooLarge
from kb.storage import disk
from ui.http import refuse

FORM_BYTES = 64 << 10
"""For a form's other fields. The exact size of a file is checked once it is there."""


class Admission(MiddlewareMixin):
    """It goes before the CSRF check, which reads a page's whole form to find the token."""

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        if request.content_type != "multipart/form-data":
            return None
        digits = request.headers.get("Content-Length", "")
        size = int(digits) if digits.isdecimal() and len(digits) < 100 else 0
        try:
            _limit_of(request).check("The upload", size - FORM_BYTES)
            disk.require_room(size)
            if not _is_api(request) and request.user.is_authenticated:
                request.FILES  # noqa: B018 (reads the form)
        except TooLarge as error:
            return _refuse(request, error.status, str(error))
        except OSError as error:
            if not disk.is_full(error):
                raise
            return _refuse(request, 507, disk.FULL)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code == 507:
            # Django leaves the file that it was writing to the garbage collector, and the disk full until then.
            for handler in request.upload_handlers:
                with suppress(OSError):
                    handler.upload_interrupted()
        return response


def _limit_of(request: HttpRequest) -> sizes.SizeLimit:
    snapshot, report = sizes.of_snapshots(), sizes.of_reports()
    limits = {"api:snapshots": snapshot, "upload": snapshot, "api:reports": report}
    # The import page takes many reports at once.
    return limits.get(request.resolver_match.view_name if request.resolver_match else "", max(snapshot, report))


def _is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def _refuse(request: HttpRequest, status: int, cause: str) -> HttpResponse:
    return problem(status, cause) if _is_api(request) else refuse(request, status, [cause])
