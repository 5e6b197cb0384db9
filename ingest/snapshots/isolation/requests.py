"""What a worker asks of an analyst's child, and the signs in its answer."""

from pathlib import Path

from ingest.unpacking.limits import DEFAULT_LIMITS, GIB, Limits
from matcher.model import Model

MEMORY_BYTES = 4 * GIB
SECONDS = 3600
OUT_OF_MEMORY = 3
"""The child's exit status."""
WANTED = "?"
"""Opens a line with the path of a file that the child waits for."""


class Allowance(Model):
    """For one snapshot."""

    memory_bytes: int = MEMORY_BYTES
    seconds: float = SECONDS
    limits: Limits = DEFAULT_LIMITS


class Analysis(Model):
    """The arguments of `analyse`."""

    source: Path
    name: str = ""
    version: str | None = None
    keep: Path | None = None


class Stored(Model):
    """A kept copy, with its digest beside it."""

    kept: Path
    version: str | None = None


class Rescans(Model):
    issues: list[str]
    """As JSON. They stand in for the analyst's own."""
    snapshots: list[Stored]


class Request(Model):
    work: Analysis | Rescans
    allowance: Allowance
