"""Watches a snapshot's documents go by, and then says what is wrong in it."""

from collections.abc import Callable
from datetime import datetime

from matcher.documents import AlertFile, Json
from matcher.objects import Identity, Subject
from matcher.problems.alerts import Firing
from matcher.problems.chains import problems_of
from matcher.problems.clues import Clues
from matcher.problems.judging import judged
from matcher.problems.keys import ordered
from matcher.problems.kinds import trouble_of
from matcher.problems.trouble import Trouble, condition_in, time_at
from matcher.results import Problem


class Finder:
    def __init__(self) -> None:
        self.clues = Clues()
        self.firing: dict[object, Firing] = {}
        self._troubles: dict[Identity, Trouble] = {}
        self._heartbeat: datetime | None = None

    def note(self, obj: Json, identity: Identity, path: str, line_of: Callable[..., int]) -> None:
        """A later copy of an object takes the place of the earlier one."""
        if identity.kind == "Event":
            self.clues.note_event(obj, path, line_of)
            return
        if identity.kind == "Node" and (beat := time_at(condition_in(obj, "Ready", "True"), "lastHeartbeatTime")):
            self._heartbeat = max(beat, self._heartbeat or beat)
        if trouble := trouble_of(obj, identity.group, identity.kind):
            trouble.subject, trouble.path = identity[1:], path
            # A history holds messages that differ only late. Pods have none, and may be many.
            for quote in trouble.quotes:
                quote.line = line_of(quote.at or quote.text, 8 if identity.kind == "Pod" else 40)
            self._troubles[identity] = trouble
        else:
            self._troubles.pop(identity, None)

    def note_alerts(self, file: AlertFile) -> None:
        for alert in file.alerts:
            # An alert of no severity, such as Watchdog, fires on every cluster to show that alerting works.
            if alert.state == "firing" and alert.labels.get("severity") != "none":
                self.firing.setdefault(alert.identity, Firing(alert, file.path))

    def problems(self, gathered_at: datetime | None, replaced: set[Subject]) -> list[Problem]:
        """Without the gather's time, a ready node's last heartbeat is within minutes of it."""
        now = gathered_at or self._heartbeat
        troubles = [self._troubles[identity] for identity in sorted(self._troubles)]
        troubles = judged(troubles, now, replaced)
        return ordered(problems_of(troubles, self.firing.values(), self.clues, now))
