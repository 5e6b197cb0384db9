"""A snapshot's files, objects and text."""

from functools import partial
from itertools import accumulate
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse

from ingest.browsing import objects, paths, search, stored, viewer
from ingest.browsing.needle import Needle
from ingest.unpacking.text import LONGEST_LINE
from kb.errors import Invalid
from kb.models import Role
from kb.queries.snapshots import get_snapshot
from kb.text import truth, whole_number
from ui.http import page, queried
from ui.paging import page_of

ROWS = 100


@page(get=Role.VIEWER)
def files(request: HttpRequest, id: UUID) -> HttpResponse:
    folder, words = queried(request, "folder"), queried(request, "q")
    with stored.opened(stored.kept_name(id)) as copy:
        top = paths.shared_folder(list(paths.by_path(copy)))
        folder = folder.rstrip("/") or top
        found = paths.listing(copy, folder, words)
    rows = page_of(request, lambda offset, limit: found[offset : offset + limit], ROWS)
    return _show(request, id, "files", page=rows, folder=folder, q=words, total=len(found), trail=_trail(folder, top))


@page(get=Role.VIEWER)
def file(request: HttpRequest, id: UUID) -> HttpResponse:
    name, where = stored.kept_name(id), queried(request, "path")
    if not where:
        return redirect("files", id)
    line = -1 if queried(request, "line") == "end" else _number(request, "line")
    first, column = _number(request, "from"), _number(request, "column", LONGEST_LINE)
    needle = _needle(request) if queried(request, "q").strip() else None
    with stored.opened(name) as copy:
        if needle and line > 0 and not queried(request, "column"):
            column = viewer.column_of(copy, where, line, needle)
        window = viewer.window(copy, where, line=line, first=first, column=column)
        top = paths.shared_folder([kept.path for kept in copy.files])
    folder, _, file_name = where.rpartition("/")
    chosen = next((each for each in window.results if each.number == (window.lines if line < 0 else line)), None)
    start = window.results[0].number if window.results else 1
    return _show(
        request,
        id,
        "file",
        window=window,
        rows=[(each, needle.marks_in(each.text) if needle else []) for each in window.results],
        chosen=chosen,
        as_json=viewer.indented(chosen) if chosen else "",
        start=start,
        earlier=max(start - viewer.WINDOW_LINES, 1) if start > 1 else None,
        step=viewer.CHOSEN_CHARACTERS,
        step_back=max(column - viewer.CHOSEN_CHARACTERS, 0),
        trail=_trail(folder, top),
        file_name=file_name,
        here=reverse("file", args=[id], query={"path": where, **_search_terms(request)}),
    )


@page(get=Role.VIEWER)
def object_list(request: HttpRequest, id: UUID) -> HttpResponse:
    kind, namespace, words = (queried(request, name) for name in ("kind", "namespace", "q"))
    filters = objects.Filters(kind, namespace, words, _flag(request, "shows_trouble"))
    rows, tallies = page_of(request, partial(objects.list_objects, id, filters), ROWS), objects.tallies(id, filters)
    return _show(
        request,
        id,
        "objects",
        page=rows,
        filters=filters,
        total=sum(each.objects for each in tallies.kinds if kind.lower() in ("", each.name.lower())),
        kinds=objects.including(tallies.kinds, kind),
        namespaces=objects.including(tallies.namespaces, namespace),
    )


@page(get=Role.VIEWER)
def text_search(request: HttpRequest, id: UUID) -> HttpResponse:
    name = stored.kept_name(id)
    show = partial(
        _show, request, id, "search", is_regex=_flag(request, "regex"), is_cased=_flag(request, "match_case")
    )
    if not queried(request, "q").strip():
        return show()
    try:
        with stored.opened(name) as copy:
            found = search.search(
                copy, _needle(request), words=queried(request, "path"), cursor=queried(request, "cursor")
            )
    except Invalid as refusal:
        # Under the form, which keeps what was typed.
        return show(status=400, reasons=refusal.reasons)
    return show(found=found, viewer_url=reverse("file", args=[id], query=_search_terms(request)))


def _show(request: HttpRequest, id: UUID, template: str, status: int = 200, **context: Any) -> HttpResponse:
    return render(request, f"evidence/{template}.html", {"snapshot": get_snapshot(id), **context}, status=status)


def _trail(folder: str, top: str) -> list[tuple[str, str]]:
    """The name and path of each folder below the one that holds everything."""
    names = folder.split("/") if folder else []
    steps = zip(names, accumulate(names, lambda above, name: f"{above}/{name}"), strict=True)
    return list(steps)[len(top.split("/")) if top else 0 :]


def _needle(request: HttpRequest) -> Needle:
    return Needle(queried(request, "q"), is_regex=_flag(request, "regex"), match_case=_flag(request, "match_case"))


def _search_terms(request: HttpRequest) -> dict[str, str]:
    return {name: queried(request, name) for name in ("q", "regex", "match_case") if queried(request, name)}


def _flag(request: HttpRequest, name: str) -> bool:
    return bool(truth(queried(request, name), name))


def _number(request: HttpRequest, name: str, most: int = viewer.MOST_LINES) -> int:
    return whole_number(queried(request, name) or "0", name, range(most + 1))


urlpatterns = [
    path("snapshots/<uuid:id>/files", files, name="files"),
    path("snapshots/<uuid:id>/file", file, name="file"),
    path("snapshots/<uuid:id>/objects", object_list, name="objects"),
    path("snapshots/<uuid:id>/search", text_search, name="text-search"),
]
