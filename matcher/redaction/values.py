"""Redaction of whole values: Kubernetes objects, and what people write in issues."""

from typing import Any, TypeVar

from matcher.model import Model
from matcher.objects import text_at
from matcher.redaction import LAST_APPLIED, MARK, redact
from matcher.signatures import Signature

Curated = TypeVar("Curated", bound=Model)


def redacted(value: Any, name: str = "") -> Any:
    """A copy without credentials. In an object, what marks a value as one is often outside it: `name`."""
    if isinstance(value, dict):
        if value.get("kind") == "Secret":
            value = value | {part: _blanked(value[part]) for part in ("data", "stringData") if part in value}
        return {
            redact(str(key)): redacted(item, text_at(value, "name") if key == "value" else key)
            for key, item in value.items()
            if key != LAST_APPLIED
        }
    if isinstance(value, list):
        # A command's arguments name the value that follows them.
        flags = [
            item if isinstance(item, str) and item.startswith("--") and "=" not in item else name for item in value
        ]
        return [redacted(item, flag) for item, flag in zip(value, [name, *flags], strict=False)]
    if str(value).lower() not in ("", "true", "false", "none") and MARK in redact(f'{name}="x"'):
        return MARK
    return redact(value) if isinstance(value, str) else value


def scrubbed(curated: Curated) -> Curated:
    """An issue, an edit or a part of one, with its text redacted. A signature is left to `matcher.examples`."""
    changes = {name: clean for name, value in curated if name != "key" and (clean := _scrubbed(value)) != value}
    return curated.model_copy(update=changes) if changes else curated


def _scrubbed(value: Any) -> Any:
    match value:
        case str():
            return redact(value)
        case list():
            return [*map(_scrubbed, value)]
        case Model() if not isinstance(value, Signature):
            return scrubbed(value)
    return value


def _blanked(data: object) -> object:
    return {key: item and MARK for key, item in data.items()} if isinstance(data, dict) else MARK
