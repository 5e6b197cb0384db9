"""Rates each quoted line as a symptom of its report."""

from dataclasses import dataclass

from matcher.derive.quotes import Quote
from matcher.derive.symptoms import identity_of, trimmed
from matcher.patterns.anchors import anchors_of
from matcher.patterns.likeness import LEAST_SHARED, compare
from matcher.patterns.template import DISTINCTIVE, Template
from matcher.signatures import Symptom
from matcher.text import lexicon
from matcher.text.baseline import Baseline
from matcher.text.words import Word

GIVES_A_CAUSE, ONLY_FAILED = 1.0, 0.6
_BARE_FAILURE = ("fail", "failur", "error", "fatal", "exception")
_SEVERITY = {"error": 1.0, "": 0.95, "warning": 0.9, "info": 0.75}


@dataclass(frozen=True, slots=True)
class Candidate:
    quote: Quote
    symptom: Symptom
    template: Template
    rarity: float
    merit: float
    """How likely it is that this line is what the report is about."""
    gravity: float
    titled: float
    flaw: str
    """Why it is no symptom at all."""

    def repeats(self, other: "Candidate") -> bool:
        if self.symptom.frames or other.symptom.frames:
            return self.symptom.frames[:1] == other.symptom.frames[:1]
        likeness = compare(other.template, self.template.words)
        return bool(likeness and likeness.grade == "same")


def candidates_of(quote: Quote, title: set[str], is_comment: bool, baseline: Baseline) -> list[Candidate]:
    """A stack trace gives two: its message, and its frames."""
    like = trimmed(quote.message, title, baseline)
    identity = identity_of(like, title, baseline)
    template = Template(like, identity, baseline)
    # Names that happen to be in the title make a plain line only somewhat more telling.
    untitled = Template(like, identity_of(like, set(), baseline), baseline)
    rarity = min(template.distinctiveness(), untitled.distinctiveness() + 0.6)
    is_trouble = quote.level in ("error", "warning") or lexicon.tells_of_trouble(template.words)
    titled = _titled(template, title)
    standing = quote.certainty * _SEVERITY[quote.level] * (0.8 if is_comment else 1) * (0.6 if quote.is_outer else 1)
    gravity = GIVES_A_CAUSE if quote.frames else _gravity(template.words)
    merit = standing * gravity * (0.4 + 0.6 * min(rarity, 3.5) / 3.5 + 0.2 * min(titled, 3))

    flaw = ""
    if not is_trouble and titled < 2:
        flaw = "it reports no trouble"
    elif lexicon.ADVICE.match(like) and gravity < GIVES_A_CAUSE:
        flaw = "it is advice"
    elif rarity < LEAST_SHARED * 0.8 or len(template.words) < 2 or not anchors_of(template):
        flaw = "it is generic: many faults, and healthy clusters, say the same"
    if quote.frames:
        merit = max(merit, 1.3 * standing)
    found = [Candidate(quote, Symptom(like=like, identity=identity), template, rarity, merit, gravity, titled, flaw)]
    if quote.frames and sum(map(str.isalpha, quote.frames[0])) >= 4:
        symptom = Symptom(like=like, frames=list(quote.frames))
        found.append(Candidate(quote, symptom, template, 2 * DISTINCTIVE, merit, gravity, titled, ""))
    return found


def _titled(template: Template, title: set[str]) -> float:
    """How much of the line the title repeats. A product's name is in all its paths, so names count for little."""
    shared = [position for position, stem in enumerate(template.stems) if stem in title]
    names = template.rarity_of(position for position in shared if template.words[position].is_name)
    return template.rarity_of(position for position in shared if not template.words[position].is_name) + min(names, 0.7)


def _gravity(words: list[Word]) -> float:
    """A line that says why something failed tells more than one that only says that it did."""
    if not lexicon.tells_of_failure(words):
        return 0.66 if lexicon.tells_of_trouble(words) else 0.5
    innermost = [word for word in words if word.clause == words[-1].clause]
    rest = [word for word in innermost if word.stem not in _BARE_FAILURE]
    only_failed = len(rest) < len(innermost) and not (
        lexicon.tells_of_trouble(rest) or lexicon.GENERIC.positions_in(innermost)
    )
    return ONLY_FAILED if only_failed else GIVES_A_CAUSE
