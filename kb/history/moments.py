"""The moment that a reader asks about."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time

from django.utils import timezone

from kb.errors import Invalid
from kb.text import clean

# A query string turns an offset's plus sign into a space.
_LOST_PLUS = re.compile(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$")


def moment_of(text: str, *, edge: time = time.max) -> datetime:
    """A day or a second is taken to its end, so that it covers what is shown as happening in it. No text means now.

    With `edge=time.min` it is taken from its start.
    """
    if not (text := clean(text).strip()):
        return timezone.now()
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), edge, UTC)
    with suppress(ValueError, OverflowError):
        given = datetime.fromisoformat(_LOST_PLUS.sub(r"\1+\2", text[:100].removesuffix(" UTC")))
        exact = given.astimezone(UTC) if given.tzinfo else given.replace(tzinfo=UTC)
        return exact if "." in text else exact.replace(microsecond=edge.microsecond)
    raise Invalid(f"{text[:100]!r} is not a date such as 2025-06-30, or a time such as 2025-06-30T14:05:00Z.")
