"""Makes text from outside safe for both databases and for JSON."""

import re
from typing import Any

from matcher.model import Model

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class Range(Model):
    """In Unicode code points, from 0. The end is not included."""

    start: int
    end: int


def clean(text: str) -> str:
    """Replace NUL and lone surrogates, which PostgreSQL and UTF-8 refuse."""
    return UNSTORABLE.sub("\ufffd", text)


def clean_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {clean_json(key): clean_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [clean_json(item) for item in value]
    return clean(value) if isinstance(value, str) else value
