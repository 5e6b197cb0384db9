"""Where a curated issue's facts came from."""

from kb.records import IssueRecord, ReportRecord

# Each list of facts, and the attribute that says which fact an entry is.
FACTS = {"workarounds": "text", "fixed_in": "version", "affected": "version", "links": "target"}


def with_citations(issue: IssueRecord, reports: list[ReportRecord]) -> IssueRecord:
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
