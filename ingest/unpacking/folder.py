"""A folder on disk, read as if it were an archive."""

import os
from collections.abc import Iterator
from pathlib import Path

from ingest.unpacking.errors import refusal
from ingest.unpacking.limits import Budget
from ingest.unpacking.member import Member, blocks_of, unreadable
from ingest.unpacking.stream import Stream


def members(root: Path, budget: Budget) -> Iterator[Member]:
    """The regular files, in sorted order. Links are not followed."""
    files: list[tuple[str, int, str]] = []
    pending = [(str(root), "")]
    while pending:
        folder, prefix = pending.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    budget.spend_member()
                    if entry.is_dir(follow_symlinks=False):
                        pending.append((entry.path, f"{prefix}{entry.name}/"))
                    elif entry.is_file(follow_symlinks=False):
                        files.append((prefix + entry.name, entry.stat().st_size, entry.path))
        except OSError as error:
            yield unreadable(prefix, refusal(error))

    total = sum(size for _, size, _ in files) or 1
    for path, _, location in sorted(files):
        yield Member(path, Stream(_contents(location, total, budget)))


def _contents(location: str, total: int, budget: Budget) -> Iterator[bytes]:
    try:
        with open(location, "rb", buffering=0) as file:  # noqa: PTH123 (a Path for each of thousands of files is slow)
            yield from metered(blocks_of(file), total, budget)
    except OSError as error:
        raise refusal(error) from error


def metered(blocks: Iterator[bytes], total: int, budget: Budget) -> Iterator[bytes]:
    """Blocks from the disk, whose share of the `total` is the progress."""
    for block in blocks:
        budget.receive(len(block))
        budget.fraction += len(block) / total
        yield block
