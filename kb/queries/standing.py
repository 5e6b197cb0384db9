"""Matches as a reader sees them: after merges, feedback and demotions."""

from typing import Any

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When

from kb import visibility


def matches() -> QuerySet[Any]:
    """Rows of matches, each with the `decision` on it and its `standing`: strong, possible or rejected."""
    judged = visibility.matches().filter(issue__merged_into="").annotate(decision=visibility.decision())
    standing = Case(
        When(decision="rejected", then=Value("rejected")),
        When(decision="confirmed", then=F("confidence")),
        When(issue__demotion__isnull=False, then=Value("possible")),
        default=F("confidence"),
    )
    return judged.annotate(standing=standing)


def unexplained_problems() -> QuerySet[Any]:
    """Rows of the open problems that no strong or confirmed match accounts for."""
    explaining = matches().filter(Q(standing="strong") | Q(decision="confirmed"))
    return visibility.problems().filter(~Exists(explaining.filter(explanations__problem=OuterRef("id"))))
