"""Measures trouble against the gather: what is over, and what is too young to tell."""

from datetime import datetime, timedelta

from matcher.objects import Subject
from matcher.problems.trouble import HOUR, SLOW, Trouble
from matcher.wording import counted

LONGEST_GATHER = 2 * HOUR
"""A gather's time is its start. Anything later than this shows that the time is wrong, and is not called young."""
_NEVER_NOISE = ("operator", "node")


def judged(troubles: list[Trouble], now: datetime | None, replaced: set[Subject]) -> list[Trouble]:
    """Sets each state, level and note, and leaves out ordinary progress."""
    kept = []
    for trouble in troubles:
        if trouble.kind == "crash_loop" and (age := _age(trouble.last_crash, now)) and age > SLOW:
            trouble.kind, trouble.wording, trouble.is_vague = "unready_pod", "is not ready", True
            del trouble.quotes[:-1]
        if trouble.ended:
            _judge_past(trouble, _age(trouble.ended, now), trouble.subject in replaced)
        elif trouble.patience:
            age = _age(trouble.since, now)
            if trouble.is_routine and (age is None or age < trouble.patience):
                continue
            if age is not None and age < trouble.patience:
                trouble.level = "unusual" if trouble.kind in _NEVER_NOISE else "noise"
                trouble.note = f"It began {_before(age)}, too recently to tell a fault from a passing state."
        kept.append(trouble)
    return kept


def _judge_past(trouble: Trouble, age: timedelta | None, is_replaced: bool) -> None:
    is_running = trouble.is_running
    if age is None:
        trouble.state = "recovered" if is_replaced else "unknown"
    elif age > SLOW or (is_replaced and trouble.kind != "eviction"):
        trouble.state = "recovered" if is_replaced or is_running else "unknown"
    if trouble.state == "recovered":
        when = f"The last time was {_before(age)}. " if age is not None else ""
        outcome = "It has run since." if is_running else f"A later {trouble.subject[0].lower()} of its kind did well."
        trouble.note = when + outcome


def _age(time: datetime | None, now: datetime | None) -> timedelta | None:
    return now - time if time and now and time - now < LONGEST_GATHER else None


def _before(age: timedelta) -> str:
    minutes = age // timedelta(minutes=1)
    if minutes < 1:
        return "during the gather" if age < timedelta() else "under a minute before the gather"
    units = (("day", 24 * 60), ("hour", 60))
    number, unit = next(((minutes // size, unit) for unit, size in units if minutes >= 2 * size), (minutes, "minute"))
    return f"{counted(number, unit)} before the gather"
