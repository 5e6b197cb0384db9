"""Judges whether a message tells of the same fault as a symptom, or only looks like it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from matcher.patterns.alignment import align, respaced
from matcher.patterns.contradictions import contradiction
from matcher.patterns.pairing import Pairing
from matcher.patterns.shortfalls import shortfall
from matcher.patterns.template import DISTINCTIVE, Template
from matcher.text.words import Word

Grade = Literal["same", "similar", "other"]
LEAST_SHARED = 1.6


@dataclass(frozen=True, slots=True)
class Likeness:
    grade: Grade
    """`similar` falls short of `same` without contradicting it; `other` has another identity or cause."""
    score: float = 1.0
    rarity: float = DISTINCTIVE
    """Of the words that agree."""
    detail: str = ""
    is_whole: bool = True
    """False when the next line might change the judgement."""


SAME = Likeness("same")


def compare(template: Template, seen: Sequence[Word]) -> Likeness | None:
    seen = respaced(template, seen)
    pairs, everything = align(template, seen), range(len(template.words))
    rarity = template.rarity_of(pairs)
    if not pairs or rarity < min(LEAST_SHARED, 0.8 * template.rarity_of(everything)):
        return None
    pairing = Pairing(template, seen, pairs)
    against = contradiction(pairing)
    obstacle = against or shortfall(pairing)
    grade: Grade = "other" if against else "similar" if obstacle else "same"
    score = (pairing.shared(template.cause) + pairing.shared(everything) + min(1, rarity / 10)) / 3
    return Likeness(grade, round(score, 3), rarity, obstacle, is_whole=not obstacle and not pairing.unseen_end)
