"""Watches a running scan: shows its progress, and stops it at the limits of time and memory."""

import mmap
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ingest.unpacking.errors import LimitExceeded
from ingest.unpacking.limits import in_units
from precedent.cli.progress import Progress, progress_bar


@contextmanager
def watching(label: str, *, seconds: int, memory_bytes: int) -> Iterator[Progress]:
    started, held = time.monotonic(), _resident_bytes()

    def note(fraction: float) -> None:
        if fraction >= 1:
            return
        if time.monotonic() - started > seconds:
            raise LimitExceeded("seconds", f"{seconds:,} s", "Raise it with --max-seconds.")
        if _resident_bytes() - held > memory_bytes:
            raise LimitExceeded("memory_bytes", in_units(memory_bytes), "Raise it with --max-memory-mb.")
        show(fraction)

    with progress_bar(label) as show:
        yield note


def _resident_bytes() -> int:
    """0 where there is no /proc."""
    try:
        return int(Path("/proc/self/statm").read_bytes().split()[1]) * mmap.PAGESIZE
    except OSError:
        return 0
