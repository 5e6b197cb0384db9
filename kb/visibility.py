"""The rows that the present reader may see. Whatever is shown about snapshots is queried from these.

Code that has named no reader sees no restricted snapshot. A query keeps the reader under which it was made.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar
from uuid import UUID

from django.db.models import CharField, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Cast, Concat, Replace

from kb.context import setting
from kb.errors import NotFound
from kb.models import ErasureRow, Event, FeedbackRow, Group, MatchRow, ProblemRow, Role, SnapshotRow, Token, User

Row = TypeVar("Row", MatchRow, ProblemRow, FeedbackRow)
Reach = frozenset[UUID] | None
"""The ids of a reader's groups, or None for one who sees everything."""

_reach: ContextVar[Callable[[], Reach]] = ContextVar("reach", default=frozenset)


def as_groups(ids: Iterable[UUID]) -> AbstractContextManager[None]:
    """Read as a member of these groups and no other. With none, only what is open to everyone."""
    reach = frozenset(ids)
    return setting(_reach, lambda: reach)


def as_caller(who: Callable[[], object]) -> AbstractContextManager[None]:
    """Read as a user or token. `who` is asked at the first read, by when a view has authenticated its request."""
    reach: Callable[[], Reach] = cache(lambda: _reach_of(who()))
    return setting(_reach, reach)


@contextmanager
def unrestricted() -> Iterator[None]:
    """For the server's own work, whose outcome is shown to nobody as it is."""
    with setting(_reach, lambda: None):
        yield


def present_reach() -> Reach:
    """Readers with the same reach see the same, so a cache of what was read can be kept by it."""
    return _reach.get()()


def groups() -> QuerySet[Group]:
    reach = present_reach()
    return Group.objects.all() if reach is None else Group.objects.filter(id__in=reach)


def snapshots() -> QuerySet[SnapshotRow]:
    reach, rows = present_reach(), SnapshotRow.objects.exclude(status="erased")
    return rows if reach is None else rows.filter(Q(group=None) | Q(group__in=reach))


def snapshot(id: UUID) -> SnapshotRow:
    if row := snapshots().filter(id=id).first():
        return row
    raise missing(id)


def missing(id: UUID) -> NotFound:
    if row := erasures().filter(snapshot=id).first():
        cause = "for its age" if row.by_age else f"by {row.actor}"
        return NotFound(f"Snapshot {id} was erased {cause} at {row.at:%Y-%m-%d %H:%M} UTC.")
    return NotFound(f"There is no snapshot {id}.")


def erasures() -> QuerySet[ErasureRow]:
    return ErasureRow.objects.exclude(snapshot__in=_hidden().values("id"))


def matches() -> QuerySet[MatchRow]:
    return _of_visible(MatchRow.objects.all())


def problems() -> QuerySet[ProblemRow]:
    return _of_visible(ProblemRow.objects.all())


def feedback() -> QuerySet[FeedbackRow]:
    return _of_visible(FeedbackRow.objects.all())


def feedback_on_match() -> QuerySet[FeedbackRow]:
    """For a subquery of `matches()`, which has left out the hidden snapshots already."""
    return FeedbackRow.objects.filter(snapshot=OuterRef("snapshot"), issue=OuterRef("issue"))


def events(rows: QuerySet[Event]) -> QuerySet[Event]:
    """Less the streams of hidden snapshots. `SnapshotsChecked` may still name some."""
    # PostgreSQL writes a UUID with hyphens, and SQLite without.
    streams = _hidden().values_list(Concat(Value("snapshot:"), Replace(Cast("id", CharField()), Value("-"))))
    return rows.alias(bare_stream=Replace("stream", Value("-"))).exclude(bare_stream__in=streams)


def hidden_ids() -> set[str]:
    """For striking snapshots out of a list that a job or an event holds."""
    return set(map(str, _hidden().values_list("id", flat=True)))


def _of_visible(rows: QuerySet[Row]) -> QuerySet[Row]:
    return rows if present_reach() is None else rows.exclude(snapshot__in=_hidden())


def _hidden() -> QuerySet[SnapshotRow]:
    reach, restricted = present_reach(), SnapshotRow.objects.filter(group__isnull=False)
    return restricted.none() if reach is None else restricted.exclude(group__in=reach)


def _reach_of(caller: object) -> Reach:
    if not isinstance(caller, User | Token):
        return frozenset()
    return None if caller.can(Role.ADMIN) else frozenset(caller.groups.values_list("id", flat=True))
