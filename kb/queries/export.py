"""Issues as they go into a pack."""

from collections.abc import Iterator, Sequence

from kb.models import IssueRow
from kb.queries.issues import get_row
from matcher.issues import Issue


def issues_to_export(keys: Sequence[str] = ()) -> Iterator[Issue]:
    """These issues or all, in the order of their keys. An unknown key raises NotFound before anything is read."""
    rows = IssueRow.objects.filter(merged_into="", is_erased=False).order_by("key")
    if keys:
        rows = rows.filter(key__in={get_row(key).key for key in keys})
    return (row.issue() for row in rows.iterator())
