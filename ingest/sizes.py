"""How large an upload may be."""

from typing import NamedTuple

from django.conf import settings

from kb.errors import TooLarge


class SizeLimit(NamedTuple):
    most_bytes: int
    variable: str

    def check(self, name: str, size: int) -> None:
        if size > self.most_bytes:
            raise TooLarge(
                f"{name} is larger than the limit of {self.most_bytes >> 20} MB, which {self.variable} sets."
            )


def of_snapshots() -> SizeLimit:
    return SizeLimit(settings.MAX_SNAPSHOT_BYTES, "PRECEDENT_MAX_SNAPSHOT_MB")


def of_reports() -> SizeLimit:
    return SizeLimit(settings.MAX_REPORT_BYTES, "PRECEDENT_MAX_REPORT_MB")
