"""What the feeds add to a scan at a terminal, as lines of text with their styles."""

from collections.abc import Iterator

from matcher.feeds import Route
from matcher.results import Result

Line = tuple[str, str]
STYLES = {"exposed": "bold yellow", "unknown": "yellow"}


def lines(result: Result) -> Iterator[Line]:
    runbooks = {problem.alert: problem.runbook.url for problem in result.problems if problem.runbook}
    runbooks |= {it.name: it.runbook.url for problem in result.problems for it in problem.alerts if it.runbook}
    if runbooks:
        yield "Runbooks of firing alerts", "bold"
        yield from ((f"  {alert}  {url}", "") for alert, url in runbooks.items())
        yield "", ""
    if (advice := result.advice).upgrade_to:
        yield f"Upgrade advice: {advice.upgrade_to} fixes {', '.join(advice.fixes)}", "bold"
        if advice.lowest:
            yield f"  So does {advice.lowest}, but more risks apply to it, or cannot be ruled out.", ""
        if advice.listed is False:
            yield "  The feed does not list it: it was never released, or the feed is out of date.", "yellow"
        if advice.risks:
            yield f"  Risks that remain: {', '.join(risk.title or 'a withdrawn update' for risk in advice.risks)}", ""
        yield "", ""
    if not result.risks:
        return
    if crossed := result.risks.crossed:
        yield from _route("the update in progress" if crossed.in_progress else "the last update", crossed)
    if ahead := result.risks.ahead:
        yield from _route("the proposed update", ahead)
        yield "Whether this update is offered or supported is not checked.", "dim"
        yield "", ""
    elif not crossed:
        yield "Update risks: the snapshot shows no update. Propose one with --to VERSION.", "dim"


def _route(title: str, route: Route) -> Iterator[Line]:
    yield f"Update risks of {title}, {route.source or 'an unknown version'} to {route.target}", "bold"
    yield from ((f"  {note}", "yellow") for note in route.notes)
    shown = [risk for risk in route.risks if risk.answer != "not_exposed"]
    for risk in shown:
        step = f"{risk.source} to {risk.target}"
        if risk.through:
            step += f", only by way of some releases from {risk.through[0]} to {risk.through[-1]}"
        yield f"  {risk.answer}  {risk.title or 'Withdrawn update'}  ({step})", STYLES[risk.answer]
        fixes = f"Fixed in {', '.join(fix.version for fix in risk.fixed_in)}." if risk.fixed_in else ""
        details = [*risk.description.splitlines(), f"{risk.reason} {fixes}".strip(), risk.url]
        yield from ((f"    {detail}", "") for detail in details if detail)
    if not shown and not route.notes:
        yield "  The feed has no risk here that applies to this cluster.", ""
    if ruled_out := [risk.title for risk in route.risks if risk.answer == "not_exposed"]:
        yield f"  Not exposed: {', '.join(ruled_out)}", "dim"
    yield "", ""
