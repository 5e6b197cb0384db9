import re
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.core.files import File
from django.core.files.base import ContentFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from ingest.syncing import import_url
from ingest.trackers import TrackerError
from ingest.uploads import as_uploads, upload_reports
from kb.errors import Invalid, NotFound, Refused
from kb.feeds import FeedChange
from kb.models import Role
from kb.queries.activity import get_job
from kb.queries.issues import get_issues
from kb.records import IssueRecord, JobRecord
from matcher.redaction import redact
from ui.http import is_htmx, page, typed, user_of

MOST_ISSUES_LISTED = 10
ONLY_A_URL = re.compile(r"https?://\S+", re.IGNORECASE)


@dataclass(frozen=True)
class Outcome:
    """What became of one upload or URL."""

    name: str
    keys: list[str] = field(default_factory=list)
    changed: int = 0
    errors: list[str] = field(default_factory=list)
    feeds: list[FeedChange] = field(default_factory=list)
    unfinished: JobRecord | None = None

    def issues(self) -> list[IssueRecord]:
        return get_issues(self.keys[:MOST_ISSUES_LISTED])

    def unlisted(self) -> int:
        return len(self.keys[MOST_ISSUES_LISTED:])


@page(get=Role.ENGINEER, post=Role.ENGINEER)
def reports(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "imports/form.html")
    text, url, actor = typed(request, "text"), typed(request, "url").strip(), user_of(request).actor
    if not url and ONLY_A_URL.fullmatch(text.strip()):
        text, url = "", text.strip()
    files: list[File[Any]] = list(request.FILES.getlist("files"))
    if text.strip():
        files.append(ContentFile(text.encode(), "pasted text"))
    if not files and not url:
        raise Invalid("Choose some files, or paste a report or its URL.")
    outcomes = [_import(upload, actor) for upload in as_uploads(files)] + ([_fetch(url, actor)] if url else [])
    context = {"outcomes": outcomes, "text": text}
    return render(request, "imports/outcomes.html" if is_htmx(request) else "imports/form.html", context)


@page(get=Role.VIEWER)
def job(request: HttpRequest, id: UUID) -> HttpResponse:
    """A large export is imported in the background, and its row polls this."""
    found = get_job(id)
    if found.kind != "import":
        raise NotFound(f"There is no import {id}.")
    template = "imports/outcome.html" if is_htmx(request) else "imports/job.html"
    return render(request, template, {"outcome": _of_job("", found)})


def _import(files: list["File[Any]"], actor: str) -> Outcome:
    name = ", ".join(file.name or "" for file in files)
    try:
        imported = upload_reports(*files, actor=actor)
    except Refused as refusal:
        return Outcome(name, errors=refusal.reasons)
    if isinstance(imported, JobRecord):
        return _of_job(name, imported)
    return Outcome(name, imported.keys, imported.changed, imported.errors, imported.feeds)


def _fetch(url: str, actor: str) -> Outcome:
    name = redact(url[:2000])[:200]
    try:
        imported = import_url(url, actor=actor)
    except Refused as refusal:
        return Outcome(name, errors=refusal.reasons)
    except TrackerError as error:
        return Outcome(name, errors=[str(error)])
    return Outcome(name, imported.keys, imported.changed, imported.errors)


def _of_job(name: str, found: JobRecord) -> Outcome:
    if found.status == "failed":
        return Outcome(name, errors=[found.error or "The import failed."])
    if found.status == "done":
        return Outcome(name, found.issues, found.changed, found.errors, found.feeds)
    return Outcome(name, unfinished=found)


urlpatterns = [
    path("import", reports, name="import"),
    path("import/<uuid:id>", job, name="import-job"),
]
