"""Reads Kubernetes objects, in which any field may be missing or of the wrong type."""

import re
from typing import Any, NamedTuple

from matcher.documents import Json

# Parts of a status that describe what could happen, or only name things.
_NOT_STATEMENTS = frozenset(
    {"availableUpdates", "channels", "conditionalUpdates", "dependents", "description", "images", "manifest"}
    | {"relatedObjects", "containerID", "image", "imageID", "dockerImageReference", "name", "status", "type"}
)
_RECORD_TIMES = ("finishedAt", "lastFailedTime", "completionTime", "end", "time")
# An operator's condition lists its controllers' messages, and a container's last words are a piece of its log.
_NEXT_RECORD = re.compile(r'\n(?=[A-Z]\w+(?:Degraded|Progressing|Available): |[IWEF]\d{4} |time="|\{")')
_TELLING_ANNOTATION = re.compile(r"(?i)reason|error|message|fail")


Subject = tuple[str, str, str]
"""Kind, namespace and name."""


class Identity(NamedTuple):
    group: str
    kind: str
    namespace: str
    name: str


class Statement(NamedTuple):
    """A text in which an object reports something."""

    text: str
    time: str = ""
    is_current: bool = True


def field(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *path: str) -> str:
    found = field(value, *path)
    return "" if found is None else str(found)


def string_at(value: Any, *path: str) -> str:
    """Unlike `text_at`, empty for a value of any other type."""
    found = field(value, *path)
    return found if isinstance(found, str) else ""


def list_at(value: Any, *path: str) -> list[Any]:
    found = field(value, *path)
    return found if isinstance(found, list) else []


def entries(value: Any, *path: str) -> list[Json]:
    return [entry for entry in list_at(value, *path) if isinstance(entry, dict)]


def conditions_of(obj: Json) -> dict[str, Json]:
    return {text_at(condition, "type"): condition for condition in entries(obj, "status", "conditions")}


def is_copy(obj: Json) -> bool:
    """OLM copies a cluster-wide operator's CSV into every namespace."""
    return obj.get("kind") == "ClusterServiceVersion" and field(obj, "status", "reason") == "Copied"


def identity_of(obj: Json) -> Identity:
    namespace = text_at(obj, "metadata", "namespace")
    if is_copy(obj):
        copied_from = text_at(obj, "metadata", "labels", "olm.copiedFrom")
        namespace = copied_from or text_at(obj, "metadata", "annotations", "olm.operatorNamespace")
    group = text_at(obj, "apiVersion").rpartition("/")[0]
    return Identity(group, text_at(obj, "kind"), namespace, text_at(obj, "metadata", "name"))


def statements_of(obj: Json) -> list[Statement]:
    """Specs, data and schemas are left out: they hold error texts that never happened."""
    if obj.get("kind") == "Event":
        time = field(obj, "series", "lastObservedTime") or obj.get("lastTimestamp") or obj.get("eventTime")
        time = str(time or text_at(obj, "metadata", "creationTimestamp"))
        texts = obj.get("message") or obj.get("note"), obj.get("reason")
        return [Statement(text, time, False) for text in texts if isinstance(text, str)]
    found: list[Statement] = []
    if isinstance(annotations := field(obj, "metadata", "annotations"), dict):
        for key, value in annotations.items():
            if isinstance(value, str) and _TELLING_ANNOTATION.search(str(key)):
                found.append(Statement(value))
    if isinstance(status := obj.get("status"), dict):
        _collect(status, text_at(status, "lastTransitionTime"), True, found)
    return found


def _collect(part: Json | list[Any], time: str, is_current: bool, found: list[Statement]) -> None:
    for key, value in part.items() if isinstance(part, dict) else enumerate(part):
        if key in _NOT_STATEMENTS:
            continue
        if isinstance(value, str):
            if "\n" in value:
                found += [Statement(text, time, is_current) for text in _NEXT_RECORD.split(value)]
            elif len(value) > 3 and (" " in value or not value[0].isdigit()):
                found.append(Statement(value, time, is_current))
        elif isinstance(value, list):
            _collect(value, time, is_current, found)
        elif isinstance(value, dict):
            changed = value.get("lastTransitionTime")
            # A condition without a type is an entry in a history, as a CSV's are.
            ended = next(filter(None, map(value.get, _RECORD_TIMES)), None if "type" in value else changed)
            _collect(value, str(ended or changed or time), is_current and not ended, found)


def shows_trouble(obj: Json) -> bool:
    phase = text_at(obj, "status", "phase")
    if phase == "Succeeded":
        return False
    status = {kind: text_at(condition, "status") for kind, condition in conditions_of(obj).items()}
    return (
        phase in ("Pending", "Failed", "Unknown", "Lost", "Terminating")
        or bool(field(obj, "metadata", "deletionTimestamp"))
        or any(status.get(kind, "True") != "True" for kind in ("Ready", "Available"))
        or any(status.get(kind) == "True" for kind in ("Degraded", "Failing", "Failed", "ReplicaFailure"))
    )
