"""Support case numbers. They name a customer, so they are content of the snapshot and never in the log."""

import json

from django.db.models import OuterRef, QuerySet, Subquery

from kb.errors import Invalid
from kb.models import Content, SnapshotRow
from kb.text import clean
from matcher.redaction import redact

LONGEST = 200
SEPARATOR = ", "


def numbers_in(text: str) -> list[str]:
    """Each once, in the order given. Commas set them apart."""
    text = " ".join(clean(text).split())
    if len(text) > LONGEST:
        raise Invalid(f"A snapshot's case numbers can have {LONGEST} characters in all, not {len(text):,}.")
    if not text.isprintable():
        raise Invalid("A case number cannot hold control characters.")
    numbers: dict[str, str] = {}
    for number in filter(None, map(str.strip, redact(text).split(","))):
        numbers.setdefault(number.lower(), number)
    return list(numbers.values())


def shown(numbers: list[str] | None) -> str | None:
    return SEPARATOR.join(numbers) if numbers else None


def of_case(snapshots: QuerySet[SnapshotRow], text: str) -> QuerySet[SnapshotRow]:
    """Those that carry each whole number in the text."""
    stored = Subquery(Content.objects.filter(ref=OuterRef("case_ref")).values("json"))
    for number in numbers_in(text):
        snapshots = snapshots.alias(case=stored).filter(case__icontains=json.dumps(number))
    return snapshots
