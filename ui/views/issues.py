from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from ingest.curation.checking import yaml_of
from kb.erasure.records import erased_reports_of
from kb.history.issues import get_history
from kb.history.spread import list_sightings
from kb.models import Role
from kb.queries.families import get_family
from kb.queries.feedback import get_record
from kb.queries.issues import get_reports, list_flagged
from kb.records import IssueRecord, ReportRecord
from kb.search import get_issue_or_risk
from ui.http import page
from ui.paging import page_of

# Each list of facts, and the attribute that says which fact an entry is.
FACTS = {"workarounds": "text", "fixed_in": "version", "affected": "version", "links": "target"}


@page(get=Role.VIEWER)
def flagged(request: HttpRequest) -> HttpResponse:
    return render(request, "issues/flagged.html", {"page": page_of(request, list_flagged)})


@page(get=Role.VIEWER)
def detail(request: HttpRequest, key: str) -> HttpResponse:
    issue = get_issue_or_risk(key)
    if issue.kind == "risk":
        return redirect("risk", issue.key)
    if issue.key != key:
        return redirect("issue", issue.key)
    reports, family = get_reports(key), get_family(key)
    context = {
        "issue": _with_citations(issue, reports),
        "signature": yaml_of(issue.signature, width=90),
        "record": get_record(key),
        "reports": reports,
        "family": family,
        "erased": erased_reports_of(member.key for member in family.members),
        "sightings": page_of(request, partial(list_sightings, key)),
        "history": get_history(key),
    }
    return render(request, "issues/detail.html", context)


def _with_citations(issue: IssueRecord, reports: list[ReportRecord]) -> IssueRecord:
    """A curated fact cites nothing itself. Where a report states the same, it borrows that report's sentence."""
    cited = {}
    for name, identity in FACTS.items():
        stated = [fact for record in reversed(reports) for fact in getattr(record.derived, name)]
        citations = {getattr(fact, identity): fact.citation for fact in stated}
        cited[name] = [
            fact.model_copy(update={"citation": fact.citation or citations.get(getattr(fact, identity))})
            for fact in getattr(issue, name)
        ]
    return issue.model_copy(update=cited)


urlpatterns = [
    path("flagged", flagged, name="flagged"),
    path("issues/<str:key>", detail, name="issue"),
]
