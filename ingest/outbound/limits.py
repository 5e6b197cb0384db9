"""What a response's headers say about when to ask again."""

import math
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from httpx import Headers

LONGEST_WAIT_SECONDS = 24 * 3600


def server_time(headers: Headers) -> datetime:
    """By its own clock, which also dates its bugs and the ends of its limits."""
    return _moment(headers.get("date", "")) or datetime.now(UTC)


def is_throttled(status: int, headers: Headers, message: str) -> bool:
    """GitHub also says it with a 403, at times in words alone."""
    if status == 403:
        return "rate limit" in message.lower() or "retry-after" in headers or is_used_up(headers)
    return status == 429 or (status == 503 and "retry-after" in headers)


def is_used_up(headers: Headers) -> bool:
    return _number(headers.get("x-ratelimit-remaining", "")) == 0


def seconds_to_wait(headers: Headers) -> float | None:
    """The longest wait that the headers ask for, if any."""
    now, waits = server_time(headers), []
    if (seconds := _number(headers.get("retry-after", ""))) is not None:
        waits.append(seconds)
    elif moment := _moment(headers.get("retry-after", "")):
        waits.append((moment - now).total_seconds())
    if is_used_up(headers):
        reset = headers.get("x-ratelimit-reset", "")
        if epoch := _number(reset):  # GitHub
            waits.append(epoch - now.timestamp())
        elif moment := _moment(reset):  # Jira Cloud
            waits.append((moment - now).total_seconds())
        elif not any(waits) and (refill := _number(headers.get("x-ratelimit-interval-seconds", ""))):  # Data Center
            waits.append(refill / (_number(headers.get("x-ratelimit-fillrate", "")) or 1))
    return min(max(1, *waits), LONGEST_WAIT_SECONDS) if waits else None


def _number(text: str) -> float | None:
    with suppress(ValueError):
        return float(text) if math.isfinite(float(text)) else None
    return None


def _moment(text: str) -> datetime | None:
    for read in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            moment = read(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
