"""The issues that an issue probably repeats. Worked out when asked for, so that it slows no import."""

from collections.abc import Iterator
from typing import Literal

from kb.issues import library, noise
from kb.issues.composition import keys_of
from kb.models import IssueRow
from kb.queries.families import split_from
from kb.queries.issues import get_reports, get_row
from kb.search import search_issues
from matcher.derive.passages import passages_of
from matcher.families.resemblance import ALIKE, Outline, overlap
from matcher.issues import Issue, IssueBrief
from matcher.model import Model
from matcher.scan import match_text

MOST = 5
MOST_REPORTS = 5
MOST_HITS = 20


class Repeat(Model):
    issue: IssueBrief
    basis: Literal["same_symptom", "similar_symptom", "similar_title"]
    reason: str
    symptom: str = ""
    """The line of the report that the other issue's signature matches."""
    newer: bool = False
    """It came later, so it is the one to merge into this issue."""


def find_repeats(key: str) -> list[Repeat]:
    """The likeliest first. An issue that a person split from this one is not offered again."""
    row = get_row(key)
    passed_over = {row.key, *(get_row(other).key for other in split_from(keys_of(row)))}
    found: dict[str, Repeat] = {}
    for repeat in (*_by_symptom(row.key), *_by_title(row.issue())):
        if repeat.issue.key not in passed_over:
            found.setdefault(repeat.issue.key, repeat)
    likeliest = list(found.values())[:MOST]
    newer = IssueRow.objects.filter(key__in=[one.issue.key for one in likeliest], created_at__gt=row.created_at)
    keys = set(newer.values_list("key", flat=True))
    return [one.model_copy(update={"newer": one.issue.key in keys}) for one in likeliest]


def _by_symptom(key: str) -> Iterator[Repeat]:
    lines = []
    for record in get_reports(key)[:MOST_REPORTS]:
        passages = [passage for passage in passages_of(record.report) if not passage.excluded]
        lines += [record.report.title, *(line for passage in passages for line in passage.lines)]
    matches = match_text(library.current(), "\n".join(lines)).matches if lines else []
    noisy = noise.demotions(match.issue.key for match in matches)
    for match in matches:
        if match.issue.key not in noisy:
            is_strong = match.confidence == "strong"
            yield Repeat(
                issue=match.issue,
                basis="same_symptom" if is_strong else "similar_symptom",
                reason=f"Its signature is a {match.confidence} match for what this report quotes.",
                symptom=match.evidence[0].text if match.evidence else "",
            )


def _by_title(issue: Issue) -> Iterator[Repeat]:
    own = Outline(issue).title
    hits = [(Outline(hit).title, hit) for hit in search_issues(" ".join(sorted(own)), limit=MOST_HITS)] if own else []
    for title, hit in sorted(hits, key=lambda pair: -overlap(own, pair[0])):
        if overlap(own, title) >= ALIKE:
            reason = f"The titles share the words {', '.join(sorted(own & title))}."
            yield Repeat(issue=hit.brief(), basis="similar_title", reason=reason)
