"""What one object says is wrong with it, before it is judged against the gather and tied to other trouble."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from matcher.documents import Json
from matcher.objects import Subject, conditions_of, list_at, text_at
from matcher.objects import field as value_at
from matcher.redaction import excerpt, redact
from matcher.results import Evidence, Level, State
from matcher.text.times import time_of

LEVELS: dict[Level, int] = {"noise": 0, "unusual": 1, "broken": 2}
SETTLING = timedelta(minutes=5)
SLOW = timedelta(minutes=15)
HOUR = timedelta(hours=1)
_GENERATED = re.compile(r"-retry-\d+|-\d+\b|(?:-[a-z0-9]{8,10})?-[bcdfghj-np-tv-z2-9]{5}$")


@dataclass(slots=True)
class Quote:
    text: str
    at: str = ""
    """The words to look for in the file, when the text is not in it as it stands."""
    line: int = 1


@dataclass(slots=True, eq=False)
class Trouble:
    kind: str
    wording: str
    """What follows the object's name in a title, in the singular."""
    quotes: list[Quote]
    """The first holds the cause."""
    since: datetime | None = None
    ended: datetime | None = None
    """Set for something that happened, as opposed to something that lasts."""
    is_running: bool = False
    """What ended has been started again."""
    last_crash: datetime | None = None
    """Of a container that runs but is not ready. Once that is long ago, it is no crash loop."""
    patience: timedelta = timedelta()
    """How long it may last on a cluster where nothing is wrong."""
    is_routine: bool = False
    """Ordinary progress, which is not worth a mention until the patience runs out."""
    is_vague: bool = False
    """It only sums up, and an event or a log may say why."""
    level: Level = "broken"
    state: State = "ongoing"
    note: str = ""
    container: str = ""
    times: int = 1
    family: str = ""
    """The name that it shares with its replicas, here and on other clusters."""
    needs: list[Subject] = field(default_factory=list)
    """The objects that it depends on, the likeliest cause first."""
    labels: dict[str, str] = field(default_factory=dict)
    """A node's labels, those by which a pool selects its nodes, or the CSVs of an install plan."""
    subject: Subject = ("", "", "")
    path: str = ""

    @property
    def text(self) -> str:
        return "\n".join(quote.text for quote in self.quotes)

    @property
    def is_alarm(self) -> bool:
        return self.level != "noise" and self.state != "recovered"

    def evidence(self) -> list[Evidence]:
        kind, namespace, name = map(redact, self.subject)
        return [
            Evidence(
                path=redact(self.path),
                line=quote.line,
                text=excerpt(quote.text),
                count=self.times,
                first_seen=self.since,
                last_seen=self.ended,
                namespace=namespace,
                container=redact(self.container),
                kind=kind,
                name=name,
            )
            for quote in self.quotes
        ]


def lineage(name: str) -> str:
    """A pod's or job's name, less what differs from one attempt to the next."""
    return _GENERATED.sub("", name)


def condition_in(obj: Json, kind: str, *statuses: str) -> Json | None:
    condition = conditions_of(obj).get(kind)
    return condition if text_at(condition, "status") in statuses else None


def quote_of(part: Json) -> Quote:
    """What a condition or a status says for itself."""
    if message := text_at(part, "message").strip():
        return Quote(message)
    if reason := text_at(part, "reason"):
        return Quote(reason, f"reason {reason}")
    if kind := text_at(part, "type"):
        return Quote(f"{kind}={text_at(part, 'status')}", f"type {kind}")
    return Quote(f"phase: {text_at(part, 'phase')}")


def time_at(value: object, *path: str) -> datetime | None:
    return time_of(text) if (text := text_at(value, *path)) else None


def changed(part: Json | None) -> datetime | None:
    return time_at(part, "lastTransitionTime")


def created(obj: Json) -> datetime | None:
    return time_at(obj, "metadata", "creationTimestamp")


def number_at(value: object, *path: str) -> int:
    found = value_at(value, *path)
    return found if isinstance(found, int) and 0 <= found < 1 << 31 else 0


def texts_at(value: object, *path: str) -> list[str]:
    return [str(entry) for entry in list_at(value, *path)]


def labels_at(value: object, *path: str) -> dict[str, str]:
    found = value_at(value, *path)
    return {str(key): str(label) for key, label in found.items()} if isinstance(found, dict) else {}
