"""Says of each group of errors whether it is over, and whether it deserves attention."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import pairwise
from statistics import median

from matcher.problems.keys import key_of
from matcher.redaction import redact
from matcher.results import Level, State
from matcher.scan.errors.healthy import HealthyErrors
from matcher.scan.errors.lines import Template
from matcher.scan.errors.marks import Marks, dated, minutes, rebinned
from matcher.scan.errors.tally import Group, Tally
from matcher.scan.state import LIVELINESS, USUAL_INTERVALS, States
from matcher.snapshots import Snapshot
from matcher.text.words import masked
from matcher.text.wrappers import peel

LATELY = 15
PERSISTENT = 10
"""Minutes with the error, out of the last LATELY."""
STOPPED = 5
"""Minutes of silence that end a burst in a healthy pod."""
FEW = 3
TITLE_LENGTH = 160
_ROUTINE = re.compile(r"the object has been modified|context canceled$")
_FATAL = re.compile(r"(?<!\S)(?:F\d{4} |panic: |fatal error: |level=(?:fatal|panic)|FATAL\b)")


@dataclass(frozen=True, slots=True)
class Judged:
    template: Template
    group: Group
    marks: Marks
    """With their years."""
    step: int
    state: State
    level: Level = "unusual"
    note: str = ""

    @property
    def key(self) -> str:
        return key_of("error", *self.template)

    @property
    def message(self) -> str:
        """Redacted first, since unwrapping takes away the names that mark a secret."""
        return redact(peel(redact(self.group.latest()[0].text).replace("=<\n\t", '="')).message)

    @property
    def title(self) -> str:
        text = " ".join(masked(self.message).split()) or " ".join(self.template)
        half = TITLE_LENGTH // 2
        if len(text) <= TITLE_LENGTH:
            return text
        return f"{text[:half].rsplit(' ', 1)[0]} … {text[-half:].split(' ', 1)[-1]}"


def judged(tally: Tally, snapshot: Snapshot, states: States, healthy: HealthyErrors) -> list[Judged]:
    """What deserves most attention comes first."""
    year_from = snapshot.gathered_at or datetime.now(UTC)
    found = []
    for template, group in tally.groups.items():
        marks = ((dated(minute, year_from), mark) for minute, mark in group.marks.items())
        timed = rebinned(((minute, mark) for minute, mark in marks if minute), 1)
        state = _state(group, timed, snapshot, states)
        found.append(weighed(Judged(template, group, timed, tally.step, state), snapshot, healthy))
    return sorted(found, key=lambda it: (it.level == "noise", -LIVELINESS[it.state], -it.group.count, it.template))


def weighed(it: Judged, snapshot: Snapshot, healthy: HealthyErrors) -> Judged:
    level, note = _level(it, snapshot, healthy)
    return replace(it, level=level, note=note)


def persists(marks: Marks, snapshot: Snapshot) -> bool:
    if snapshot.gathered_at is None:
        return False
    since = minutes(snapshot.gathered_at) - LATELY
    return sum(minute >= since for minute in marks) >= PERSISTENT


def _state(group: Group, marks: Marks, snapshot: Snapshot, states: States) -> State:
    state: State = max(map(states.of, group.latest()), key=LIVELINESS.__getitem__, default="unknown")
    if state != "ongoing" or not marks or snapshot.gathered_at is None:
        return state
    silence = minutes(snapshot.gathered_at) - max(marks)
    usual = median([later - earlier for earlier, later in pairwise(sorted(marks))] or [0])
    has_stopped = silence > max(STOPPED, USUAL_INTERVALS * usual) and all(
        states.has_trouble(log) is False for log in group.latest()
    )
    return "recovered" if has_stopped else "ongoing"


def _level(it: Judged, snapshot: Snapshot, healthy: HealthyErrors) -> tuple[Level, str]:
    if not it.template:
        return "noise", "Lines with no words, or among too many shapes to group."
    if healthy.has(it.template):
        if it.state == "ongoing" and persists(it.marks, snapshot) and not healthy.has(it.template, persisting=True):
            return "unusual", "Healthy clusters log this only in passing, and here it goes on."
        return "noise", "Healthy clusters log this too."
    if _ROUTINE.search(" ".join(it.template)) and not persists(it.marks, snapshot):
        return "noise", "Controllers retry a conflicting or cancelled request as a matter of course."
    # A whole cluster always has a few strays. In a log that someone picked out, one line may be the point.
    if snapshot.gathered_at and it.group.count < FEW and not any(_FATAL.search(log.text) for log in it.group.latest()):
        return "noise", "Logged only once or twice."
    return "unusual", "It stopped before the gather." if it.state == "recovered" else ""
