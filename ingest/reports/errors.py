from ingest.unpacking.errors import presentable

LONGEST_MESSAGE = 2000


class ReportError(ValueError):
    """A file, or a record in it, that cannot be read. The message names the file and the cause."""


class BadRecord(ValueError):
    """One record of an export cannot be read. The message follows the words "record 7"."""


def refusal(source: str, cause: object) -> ReportError:
    """A cause may quote the file, so it is redacted and made printable."""
    return ReportError(presentable(f"{source}: {cause}", LONGEST_MESSAGE))


def not_a_report(source: str, cause: str) -> ReportError:
    return refusal(source, f"not a report: {cause}")
