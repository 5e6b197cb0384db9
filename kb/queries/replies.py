"""The reply to the customer of a stored snapshot."""

import re
from collections.abc import Sequence
from typing import cast, get_args
from uuid import UUID

from kb import feeds
from kb.errors import Invalid
from kb.queries.issues import get_issues
from kb.queries.results import get_result
from kb.queries.snapshots import get_snapshot
from kb.text import clean
from matcher.issues import IssueBrief
from matcher.replies import Reply, reply_to
from matcher.replies.blocks import Format
from matcher.results import Result
from matcher.snapshots import Snapshot

FORMATS = get_args(Format)
MOST_UNCHECKED = 500


def get_reply(snapshot: UUID, *, format: str, issues: Sequence[str], problem: str, host: str) -> Reply:
    """With no `issues`, the findings go in; a blank key chooses none. Links to `host`, this server, are taken out.

    Raises Conflict while the snapshot is queued or running.
    """
    if format and format not in FORMATS:
        raise Invalid(f"`format` must be {' or '.join(FORMATS)}.")
    record = get_snapshot(snapshot)
    if record.status == "failed":
        result = Result(snapshot=Snapshot(kind=record.kind, status="failed"))
    else:
        result = get_result(snapshot)
    try:
        reply = reply_to(
            result,
            cast(Format, format or FORMATS[0]),
            issues=[clean(key) for key in issues if key] if issues else None,
            problem=clean(problem),
            unchecked=unchecked_issues(result),
            feeds=feeds.current(),
        )
    except ValueError as error:
        raise Invalid(str(error)) from error
    notes = [*filter(None, [record.error]), *reply.notes]
    if record.rematching:
        notes.append("Signatures have changed, and this snapshot is still being checked against them.")
    text = re.sub(rf"(?i)https?://{re.escape(host)}(?![\w-]|[.:]\w)[^\s`]*", "(internal link removed)", reply.text)
    return reply.model_copy(update={"text": text, "notes": notes})


def unchecked_issues(result: Result) -> list[IssueBrief]:
    return [*get_issues(result.signatures.not_checked[:MOST_UNCHECKED])]
