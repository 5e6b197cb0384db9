"""Cutting a page from a list, after a place in its order or from an offset.

A place is a row's sort key, so rows that come or go before it shift nothing.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Q, QuerySet

Item = TypeVar("Item")
Other = TypeVar("Other")
Place = list[Any]
"""Plain JSON."""


class Slice(list[Item]):
    def __init__(self, items: Iterable[Item], following: Place | None = None) -> None:
        super().__init__(items)
        self.following = following
        """The `after` of the next page. None on the last."""

    def holding(self, items: Iterable[Other]) -> "Slice[Other]":
        """The same page, with what was made of its rows."""
        return Slice(items, self.following)


def of_rows(rows: QuerySet[Any], *order: str, after: Place | None, limit: int, offset: int = 0) -> Slice[Any]:
    """`order` is as for `order_by`. Its columns are never null, and together they tell any two rows apart."""
    names = [column.removeprefix("-") for column in order]
    if after is not None:
        beyond = Q()
        for n, column in enumerate(order):
            further = {f"{names[n]}__{'lt' if column.startswith('-') else 'gt'}": after[n]}
            beyond |= Q(**dict(zip(names[:n], after, strict=False)), **further)
        rows = rows.filter(beyond)

    def key(row: Any) -> list[Any]:
        return [row[name] if isinstance(row, dict) else getattr(row, name) for name in names]

    return _cut(list(rows.order_by(*order)[offset : offset + limit + 1]), key, limit)


def of_items(
    items: Iterable[Item],
    key: Callable[[Item], Sequence[Any]],
    *,
    reverse: bool = False,
    after: Place | None,
    limit: int,
    offset: int = 0,
) -> Slice[Item]:
    """As `of_rows`, for a list in memory."""
    placed = sorted(((_place(key(item)), item) for item in items), key=lambda pair: pair[0], reverse=reverse)
    left = [item for place, item in placed if after is None or (place < after if reverse else place > after)]
    return _cut(left[offset:], key, limit)


def _cut(items: list[Item], key: Callable[[Item], Sequence[Any]], limit: int) -> Slice[Item]:
    return Slice(items[:limit], _place(key(items[limit - 1])) if len(items) > limit else None)


def _place(key: Sequence[Any]) -> Place:
    return [_plain(value) for value in key]


def _plain(value: Any) -> Any:
    """Text that sorts as the value does."""
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="microseconds")
    return str(value) if isinstance(value, UUID) else value
