"""What is new and what is gone from one snapshot of a cluster to the next. Missing data never makes trouble gone."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from matcher.comparison.holdings import Holdings
from matcher.model import Model
from matcher.objects import Subject
from matcher.results import Confidence, Evidence
from matcher.text.shapes import letters_in

SAMPLING_KINDS = ("insights",)
"""They keep only the last lines of a log, and only some objects of a kind."""


class Item(Model):
    """A match or a problem."""

    kind: Literal["match", "problem"]
    key: str
    """The issue's or the problem's."""
    title: str
    confidence: Confidence | None = None
    """A match's."""
    note: str = ""


class Difference(Model):
    new: list[Item] = []
    gone: list[Item] = []
    """The later snapshot holds the data that showed it, and it is not there or has recovered."""
    unknown: list[Item] = []
    """Seen earlier, and the later snapshot cannot say. Each note gives the reason."""
    remaining: list[Item] = []


@dataclass(frozen=True)
class Trouble:
    item: Item
    evidence: Sequence[Evidence]
    """What must be collected again to tell whether it is gone."""
    is_over: bool = False
    is_error: bool = False
    """A group of error lines, of which a result lists only the weightiest."""
    involves: Collection[Subject] = ()
    """The subjects of a problem's chain, and of what is folded into it."""


@dataclass(frozen=True)
class Observation:
    """What one snapshot found, and what it could have found."""

    kind: str
    is_partial: bool
    is_crowded: bool
    """It may have more unusual errors than it lists."""
    holdings: Holdings
    unchecked: Collection[str]
    """The keys of issues whose signatures were not checked."""
    troubles: Mapping[tuple[str, str], Trouble]
    """By their items' kinds and keys."""

    def doubt(self, trouble: Trouble, source: "Observation") -> str:
        """Why this snapshot's silence about what `source` showed proves nothing. Empty if it is proof."""
        if lacking := next(filter(None, map(self.holdings.lacks, trouble.evidence)), ""):
            return f"did not collect {lacking}"
        if trouble.item.kind == "match" and trouble.item.key in self.unchecked:
            return "was not checked against this signature"
        if self.is_partial:
            return "could not be read in full"
        if self.is_crowded and trouble.is_error:
            return "has more unusual errors than are listed"
        if self.kind in SAMPLING_KINDS and self.kind != source.kind and not all(map(_is_whole, trouble.evidence)):
            return "holds only a sample of this data"
        return ""

    def open(self) -> Iterator[tuple[tuple[str, str], Trouble]]:
        return ((name, trouble) for name, trouble in self.troubles.items() if not trouble.is_over)


def subject_of(evidence: Evidence) -> Subject:
    """The object or alert or, for a log's line, its shape."""
    if evidence.kind:
        return evidence.kind, evidence.namespace, evidence.name
    return "", evidence.namespace, letters_in(evidence.text).decode()


def difference(earlier: Sequence[Observation], later: Observation) -> Difference:
    """`earlier` is oldest first. What one of them could not decide is carried on to the next."""
    carried: dict[tuple[str, str], tuple[Trouble, Observation]] = {}
    for one in earlier:
        carried = {name: seen for name, seen in carried.items() if name not in one.troubles and one.doubt(*seen)}
        carried |= {name: (trouble, one) for name, trouble in one.open()}
    new, gone, unknown, remaining = [], [], [], []
    for name, trouble in later.open():
        if name in carried:
            remaining.append(trouble.item)
        else:
            doubt = "" if name in earlier[-1].troubles else earlier[-1].doubt(trouble, later)
            new.append(_noted(trouble, doubt and f"It may be older: the earlier snapshot {doubt}."))
    for name, (trouble, source) in carried.items():
        if name in later.troubles:
            if later.troubles[name].is_over:
                gone.append(_noted(trouble, later.troubles[name].item.note))
        elif heir := _heir(trouble, later):
            unknown.append(_noted(trouble, f"It is now part of another problem: {heir.item.title}."))
        elif doubt := later.doubt(trouble, source):
            unknown.append(_noted(trouble, f"This snapshot {doubt}."))
        else:
            gone.append(trouble.item)
    return Difference(new=new, gone=gone, unknown=unknown, remaining=remaining)


def _heir(trouble: Trouble, later: Observation) -> Trouble | None:
    """A problem has another key once it is folded into another, or its cause changes."""
    own = {subject_of(evidence) for evidence in trouble.evidence if trouble.item.kind == "problem"}
    return next((other for _, other in later.open() if not own.isdisjoint(other.involves)), None)


def _is_whole(evidence: Evidence) -> bool:
    """Alerts and a cluster's own objects are collected in full, or not at all."""
    return evidence.kind == "Alert" or bool(evidence.kind and not evidence.namespace)


def _noted(trouble: Trouble, note: str) -> Item:
    return trouble.item.model_copy(update={"note": note})
