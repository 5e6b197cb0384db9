"""Which problems a match accounts for. It needs only the result, so feedback and rematches count at once."""

from collections.abc import Iterable

from matcher.results import Evidence, Match, Problem, standing_of
from matcher.text.shapes import letters_in

TELLING_LETTERS = 40
"""A shorter cause, such as `context deadline exceeded`, is shared by unrelated faults."""


def explains(match: Match, problem: Problem) -> bool:
    """Whether the match rests on a step of the problem, or quotes its cause. Confidence and feedback play no part."""
    if match.state == "recovered" and problem.state == "ongoing":
        return False
    steps = [*problem.evidence, *(evidence for link in problem.chain for evidence in link.evidence)]
    if any(_is_at(found, step) for found in match.evidence for step in steps):
        return True
    if any(_is_log_of(found, step) for found in match.evidence for step in problem.evidence):
        return True
    return quotes_cause(match.evidence, problem)


def quotes_cause(evidence: Iterable[Evidence], problem: Problem) -> bool:
    cause = letters_in(problem.cause)
    return len(cause) >= TELLING_LETTERS and any(cause in letters_in(found.text) for found in evidence)


def explained(problems: Iterable[Problem], matches: Iterable[Match]) -> list[Problem]:
    """The problems, with the matches that explain each. A rejected match explains nothing."""
    standing = [match for match in matches if standing_of(match) != "rejected"]
    return [_with_keys(problem, [match for match in standing if explains(match, problem)]) for problem in problems]


def _with_keys(problem: Problem, matches: list[Match]) -> Problem:
    strong = [match.issue.key for match in matches if match.confidence == "strong" or match.feedback]
    possible = [match.issue.key for match in matches if match.issue.key not in strong]
    return problem.model_copy(update={"explained_by": strong, "possibly_explained_by": possible})


def _is_at(found: Evidence, step: Evidence) -> bool:
    if not (found.kind and step.kind):
        return (found.path, found.line) == (step.path, step.line)
    if (found.kind, found.namespace, found.name) != (step.kind, step.namespace, step.name):
        return False
    # An object says many things, all on one line in some files. A condition on the whole object quotes none of them.
    said, shown = letters_in(found.text), letters_in(step.text)
    return found.text.startswith(f"{found.kind} ") or bool(said and shown and (said in shown or shown in said))


def _is_log_of(found: Evidence, step: Evidence) -> bool:
    """A container that fails says why in its log."""
    is_same_pod = step.kind == "Pod" and not found.kind and (found.namespace, found.name) == (step.namespace, step.name)
    return is_same_pod and bool(step.container) and found.container in ("", step.container)
