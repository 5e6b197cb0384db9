"""Turns each rule's findings into a match, a near miss or nothing."""

from collections import defaultdict
from collections.abc import Iterable

from matcher.library import Library, Rule
from matcher.patterns.base import PatternError
from matcher.redaction.values import scrubbed
from matcher.results import Coverage, Evidence, Match, NearMiss, Problem, Result, SignatureError, rank
from matcher.scan import findings
from matcher.scan.conditions import Evaluator
from matcher.scan.findings import Finding
from matcher.scan.sightings import Sighting
from matcher.scan.state import LIVELINESS
from matcher.snapshots import Snapshot
from matcher.verdicts import advice, verdict

MOST_EVIDENCE = 5
MOST_NEAR_MISSES = 20


def result_of(library: Library, snapshot: Snapshot, evaluator: Evaluator, problems: list[Problem]) -> Result:
    touched = [library.rule_of[key] for key in evaluator.sightings]
    matches: list[Match] = []
    near: list[tuple[Rule, Finding]] = []
    not_checked: list[str] = []
    collect: dict[str, set[str]] = defaultdict(set)
    errors = list(library.errors)
    for rule in {id(rule): rule for rule in (*library.always_evaluated, *touched)}.values():
        try:
            finding = _finding(rule, evaluator)
        except PatternError as error:
            errors.append(SignatureError(key=rule.issue.key, message=str(error)))
            continue
        if finding.outcome == "met":
            matches.append(_match(rule, finding, snapshot, evaluator))
        elif finding.sightings:
            near.append((rule, finding))
        if finding.outcome == "not_collected":
            not_checked.append(rule.issue.key)
            for check in finding.checks:
                if check.collect:
                    collect[check.collect].add(rule.issue.key)

    matches.sort(key=rank)
    near.sort(key=lambda pair: (-max(sighting.likeness.score for sighting in pair[1].sightings), pair[0].issue.key))
    near_misses = [
        NearMiss(
            issue=scrubbed(rule.issue), conditions=finding.checks, evidence=_evidence(finding, snapshot, evaluator)[:1]
        )
        for rule, finding in near[:MOST_NEAR_MISSES]
    ]
    checked = len(library.rules) + len(library.errors) - len(not_checked) - len(errors)
    return Result(
        snapshot=snapshot,
        problems=problems,
        matches=matches,
        near_misses=near_misses,
        advice=advice(matches, snapshot),
        signatures=Coverage(
            checked=checked,
            not_checked=sorted(not_checked),
            collect={command: sorted(collect[command]) for command in sorted(collect)},
            errors=sorted(errors, key=lambda error: error.key),
        ),
    )


def _finding(rule: Rule, evaluator: Evaluator) -> Finding:
    signature = rule.signature
    tiers = [evaluator.evaluate(signature.strong_when)] if signature.strong_when else []
    if signature.possible_when and not (tiers and tiers[0].outcome == "met"):
        possible = evaluator.evaluate(signature.possible_when)
        tiers.append(findings.all_of([possible, Finding("met", [], is_strong=False)]))
    finding = findings.any_of(tiers)
    if finding.outcome == "met" and signature.unless:
        exception = evaluator.evaluate(signature.unless)
        if exception.outcome == "met":
            return findings.all_of([finding, findings.none_of([exception], is_complete=True)])
    return finding


def _match(rule: Rule, finding: Finding, snapshot: Snapshot, evaluator: Evaluator) -> Match:
    return Match(
        issue=scrubbed(rule.issue),
        confidence="strong" if finding.is_strong else "possible",
        state=finding.state,
        verdict=verdict(rule.issue, snapshot),
        evidence=_evidence(finding, snapshot, evaluator),
        conditions=list(dict.fromkeys(finding.checks)),
        score=finding.score,
    )


def _evidence(finding: Finding, snapshot: Snapshot, evaluator: Evaluator) -> list[Evidence]:
    def order(sighting: Sighting) -> tuple[object, ...]:
        likeness, liveliness = sighting.likeness, LIVELINESS[evaluator.states.of(sighting)]
        return likeness.grade != "same", -liveliness, -likeness.score, sighting.place.path, sighting.line

    best = _distinct(sorted(finding.sightings, key=order))[:MOST_EVIDENCE]
    return [sighting.evidence(snapshot.gathered_at) for sighting in best]


def _distinct(sightings: Iterable[Sighting]) -> list[Sighting]:
    found: dict[tuple[str, int], Sighting] = {}
    for sighting in sightings:
        found.setdefault((sighting.place.path, sighting.line), sighting)
    return list(found.values())
