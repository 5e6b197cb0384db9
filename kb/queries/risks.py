"""The update risks of a stored snapshot."""

from uuid import UUID

from kb import feeds
from kb.errors import Conflict, Invalid
from kb.queries.results import get_result
from kb.text import clean
from matcher.feeds import UpdateRisks
from matcher.guidance import guided, parse_target


def get_update_risks(snapshot: UUID, target: str = "") -> UpdateRisks:
    """With a blank `target`, the way ahead is that to the advice's release."""
    try:
        version = parse_target(clean(target)) if target.strip() else None
    except ValueError as error:
        raise Invalid(str(error)) from error
    result = get_result(snapshot)
    risks = guided(result, feeds.current(), version).risks if version else result.risks
    if risks is None:
        raise Conflict("No update risks have been imported, so none was checked. Import cincinnati-graph-data.")
    return risks
