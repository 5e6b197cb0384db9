"""Whether a cluster is of the kind that an update risk affects."""

from matcher.feeds import Answer, MatchingRule
from matcher.risks import metrics, promql
from matcher.risks.samples import ONE, ZERO, Unsupported, Vector, doubts_of
from matcher.snapshots import Snapshot
from matcher.wording import listed


def answer(rules: list[MatchingRule], snapshot: Snapshot) -> tuple[Answer, str]:
    """With its reason. The cluster obeys the first rule that it can evaluate, so a later one cannot stand in."""
    if not rules:
        return "exposed", "Such an update was withdrawn for every cluster."
    for rule in rules:
        if rule.type == "Always":
            return "exposed", "The feed warns every cluster of it, though the description may name fewer."
        if rule.type == "PromQL":
            return _queried(rule.promql, snapshot)
    return "unknown", "The condition is neither Always nor PromQL."


def _queried(query: str, snapshot: Snapshot) -> tuple[Answer, str]:
    """A query gives 1 on a cluster that is exposed, and 0 on one that is not."""
    asked: list[str] = []

    def series(metric: str) -> Vector:
        asked.append(metric)
        return metrics.series(snapshot, metric)

    try:
        samples = promql.evaluate(query, series)
    except Unsupported as limit:
        return "unknown", f"The condition {limit}."
    values = {sample.value for sample in samples}
    basis = listed(list(dict.fromkeys(metrics.METRICS[name].topic for name in asked if name in metrics.METRICS)))
    if values == {ONE} and any(sample.is_sure for sample in samples):
        return "exposed", f"The condition holds, going by {basis or 'itself alone'}."
    if values == {ZERO}:
        return "not_exposed", f"The condition does not hold, going by {basis or 'itself alone'}."
    if doubts := sorted(doubts_of(sample for sample in samples if sample.value != ZERO)):
        return "unknown", f"The snapshot does not give {listed(doubts, 'or')}."
    return "unknown", "The condition gives neither 0 nor 1 for this cluster."
