"""Site noise: a derived signature that is a strong match on most clusters describes no one fault."""

from collections.abc import Iterable

from django.db.models import Count, F

from kb import visibility
from kb.models import IssueRow
from matcher.results import Check, Match

MIN_CLUSTERS = 8
"""Among fewer, one real fault that is going round could be the majority."""
CONDITION = "rare among this site's clusters"


def count_clusters() -> int:
    """Snapshots with no cluster id, such as plain logs, say nothing about how many clusters there are."""
    return visibility.snapshots().exclude(cluster="").values("cluster").distinct().count()


def noisy(clusters: int) -> dict[str, int]:
    """For each signature that should be demoted, the number of clusters on which it is a strong match."""
    if clusters < MIN_CLUSTERS:
        return {}
    strong = (
        visibility.matches()
        .exclude(snapshot__cluster="")
        .filter(
            confidence="strong",
            issue__derivation_version__isnull=False,
            # A revision does not answer for the matches of the one before it.
            snapshot__checked_through__gte=F("issue__signature_position"),
        )
    )
    counted = strong.values("issue").annotate(matched=Count("snapshot__cluster", distinct=True))
    return dict(counted.filter(matched__gt=clusters // 2).values_list("issue", "matched"))


def reason(matched: int, clusters: int) -> str:
    return (
        f"This derived signature was a strong match on {matched} of this site's {clusters} clusters, "
        "so its matches are demoted to possible."
    )


def demotions(keys: Iterable[str]) -> dict[str, str]:
    """The reason for each of these issues that is demoted."""
    rows = IssueRow.objects.filter(key__in=list(keys))
    return {key: reason(**demotion) for key, demotion in rows.values_list("key", "demotion") if demotion}


def spares(decision: str | None) -> bool:
    """Whether feedback keeps a match from its signature's demotion. `kb.queries.standing` has the rule in SQL."""
    return decision == "confirmed"


def demote(match: Match, why: str | None) -> Match:
    if not why or (match.feedback and spares(match.feedback.decision)):
        return match
    check = Check(condition=CONDITION, outcome="failed", detail=why)
    return match.model_copy(update={"confidence": "possible", "conditions": [check, *match.conditions]})
