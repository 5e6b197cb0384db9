"""What trackers' APIs answer. Each record goes to the tracker whose shape it has, so a file may mix them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Protocol

from ingest.reports.errors import BadRecord, not_a_report
from ingest.reports.file import File
from ingest.reports.formats import bugzilla_rest, github_json, jira_json
from ingest.reports.formats.records import MISSHAPEN, read_each
from ingest.reports.syntax import json_records
from ingest.reports.syntax.json_records import Record
from ingest.reports.text import visible
from matcher.documents import Json
from matcher.reports import Report

# A file that opens with this many strange records is something else, however long it is.
PATIENCE = 100


class Tracker(Protocol):
    def is_report(self, record: Record) -> bool: ...

    def report(self, record: Record, file: File) -> Report | None:
        """None for a record that is left out by design."""

    def is_companion(self, record: Record) -> bool:
        """Whether the record adds to a report in another record: comments, or the names of fields."""

    def keep_companion(self, record: Record, file: File) -> None: ...

    def other_answer(self, value: Json) -> str | None:
        """What the tracker's answer is, if it is a known one that holds no report."""


TRACKERS: tuple[Tracker, ...] = (bugzilla_rest, jira_json, github_json)


def recognises(file: File) -> bool:
    return json_records.is_json(file.head)


def gather(file: File) -> None:
    """The first pass over an upload. Damage is left for the second to report."""
    for record in _records(file) if recognises(file) else ():
        if isinstance(record, Record) and isinstance(record.value, dict):
            for tracker in TRACKERS:
                with suppress(*MISSHAPEN):
                    if tracker.is_companion(record):
                        tracker.keep_companion(record, file)


def read(file: File) -> Iterator[Report]:
    records = _results(file)
    opening: list[Record | BadRecord] = []
    for record in islice(records, PATIENCE):
        opening.append(record)
        if isinstance(record, BadRecord) or _tracker_of(record):
            break
    else:
        if opening:
            known = (_other_answer(record) for record in opening if isinstance(record, Record))
            cause = next(filter(None, known), "the JSON holds no Jira or GitHub issue and no Bugzilla bug")
            raise not_a_report(file.source, cause)
    has_content = False

    def read_one(record: Record) -> Report | None:
        nonlocal has_content
        if not (tracker := _tracker_of(record)):
            raise BadRecord(f"is no report: {cause}" if (cause := _other_answer(record)) else "is no report")
        is_companion = tracker.is_companion(record)
        report = None if is_companion else tracker.report(record, file)
        has_content = has_content or is_companion or report is not None
        return report

    yield from read_each(chain(opening, records), file.source, read_one)
    if not has_content:
        raise not_a_report(file.source, "it holds only pull requests")


def _records(file: File) -> Iterator[Record | BadRecord]:
    return json_records.records(map(visible, file.pieces()))


def _results(file: File) -> Iterator[Record | BadRecord]:
    """Without the pages around them. Bugzilla lists the bugs that it could not give after the others."""
    for record in _records(file):
        if isinstance(record, BadRecord) or not record.is_page:
            yield record
        elif isinstance(faults := record.value.get("faults"), list):
            yield from map(Record, faults)


def _tracker_of(record: Record) -> Tracker | None:
    if not isinstance(record.value, dict):
        return None
    return next((tracker for tracker in TRACKERS if tracker.is_companion(record) or tracker.is_report(record)), None)


def _other_answer(record: Record) -> str | None:
    if not isinstance(record.value, dict):
        return None
    return next(filter(None, (tracker.other_answer(record.value) for tracker in TRACKERS)), None)
