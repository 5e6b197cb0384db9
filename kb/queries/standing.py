"""Matches as a reader sees them: after merges, feedback and demotions."""

from typing import Any

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When

from kb import visibility


def matches() -> QuerySet[Any]:
    """Rows of matches, each with the `decision` on it and its `standing`: strong, possible or rejected."""
    judged = visibility.matches().filter(issue__merged_into="").annotate(decision=visibility.decision())
    return judged.annotate(standing=confidence(When(decision="rejected", then=Value("rejected"))))


def confidence(*exceptions: When) -> Case:
    """Of each of `matches()`: a demotion makes it possible, unless it was confirmed."""
    return Case(
        *exceptions,
        When(decision="confirmed", then=F("confidence")),
        When(issue__demotion__isnull=False, then=Value("possible")),
        default=F("confidence"),
    )


def unjudged() -> QuerySet[Any]:
    """The matches with no feedback. Asked for `decision=None`, PostgreSQL expects few and passes over its indexes."""
    return matches().filter(
        ~Exists(visibility.feedback().filter(snapshot=OuterRef("snapshot"), issue=OuterRef("issue")))
    )


def unexplained_problems(**where: object) -> QuerySet[Any]:
    """Rows of the open problems that no strong or confirmed match accounts for.

    `where` picks snapshots. Applied to the result instead, it would leave PostgreSQL weighing the matches of them all.
    """
    explaining = matches().filter(Q(standing="strong") | Q(decision="confirmed"), **where)
    return visibility.problems().filter(~Exists(explaining.filter(explanations__problem=OuterRef("id"))), **where)
