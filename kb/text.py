"""Makes text from outside safe for both databases and for JSON, and reads its numbers and flags."""

import re
from typing import Any

from kb.errors import Invalid
from matcher.model import Model

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
TRUTHS = {"": None, "true": True, "1": True, "false": False, "0": False}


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


def whole_number(digits: str, name: str, allowed: range) -> int:
    if not (digits.isascii() and digits.isdecimal() and len(digits) < 20 and int(digits) in allowed):
        raise Invalid(f"`{name}` must be a whole number from {allowed[0]} to {allowed[-1]}.")
    return int(digits)


def truth(text: str, name: str) -> bool | None:
    """None where it is left out."""
    if text.lower() not in TRUTHS:
        raise Invalid(f"`{name}` must be true or false.")
    return TRUTHS[text.lower()]
