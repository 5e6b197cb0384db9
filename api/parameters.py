"""A misspelt filter would give everything without a word, so a query may hold only what the schema describes."""

from collections.abc import Iterator
from typing import Any

from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from kb.errors import Invalid
from kb.text import clean

MOST_NAMED = 10


def check(request: Request, described: list[OpenApiParameter]) -> None:
    """Numbers and truths are checked as `api.http` reads them."""
    known = {each.name: each for each in described if each.location == OpenApiParameter.QUERY}
    if faults := list(_faults(request, known)):
        raise Invalid(*faults[:MOST_NAMED])


def _faults(request: Request, known: dict[str, OpenApiParameter]) -> Iterator[str]:
    for name, values in request.query_params.lists():
        if name not in known:
            yield f"`{clean(name)[:100]}` is not a parameter of this route, which takes {', '.join(known) or 'none'}."
            continue
        shape: dict[str, Any] = kind if isinstance(kind := known[name].type, dict) else {}
        if len(values) > 1 and not (known[name].many or "items" in shape):
            yield f"`{name}` can be given only once."
        choices = known[name].enum or shape.get("items", {}).get("enum")
        for value in values if choices else ():
            if value and value not in choices:
                yield f"`{name}` must be one of {', '.join(choices)}, not {clean(value)[:100]!r}."
    yield from (f"`{name}` is required." for name in known if known[name].required and name not in request.query_params)
