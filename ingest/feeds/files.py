"""Picks a feed's files out of a checkout or an archive of one."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ingest.unpacking import Unpacker, folder, text
from ingest.unpacking.errors import LimitExceeded, Losses, Unreadable
from ingest.unpacking.limits import MIB, Budget, Limits
from ingest.unpacking.member import Member, blocks_of
from ingest.unpacking.stream import Stream

FOLDERS = ("blocked-edges", "channels", "alerts")
LARGEST_FILE = MIB
LARGEST_FEED = 32 * MIB
LIMITS = Limits(unpacked_bytes=1024 * MIB, free_bytes=64 * MIB)
_WANTED = re.compile(r"(?:^|/)((?:blocked-edges|channels)/[^/.][^/]*\.ya?ml|alerts/(?:[^/.][^/]*/)?[^/.][^/]*\.md)$")


@dataclass
class Files:
    texts: dict[str, str] = field(default_factory=dict)
    """By their paths from the top of the repository."""
    losses: Losses = field(default_factory=Losses)

    def under(self, name: str) -> dict[str, str]:
        return {path: self.texts[path] for path in sorted(self.texts) if path.startswith(f"{name}/")}


def in_archive(data: bytes) -> Files:
    files, budget, file = Files(), Budget(LIMITS), io.BytesIO(data)
    stream = Stream(folder.metered(blocks_of(file), len(data) or 1, budget))
    return _collected(files, lambda: Unpacker(budget, files.losses, lambda path: not path).file(file, stream))


def in_folder(root: Path) -> Files:
    """`root` is a checkout, or one of its FOLDERS."""
    budget = Budget(LIMITS)
    tops = [root] if root.resolve().name in FOLDERS else [root / name for name in FOLDERS if (root / name).is_dir()]
    members = (
        Member(f"{top.resolve().name}/{path}", stream) for top in tops for path, stream in folder.members(top, budget)
    )
    return _collected(Files(), lambda: members)


def candidates(path: Path) -> Iterator[Path]:
    """The folders, from this one down, that are laid out as a checkout."""
    if path.is_dir() and path.resolve().name in FOLDERS:
        yield path
    for root, names, _ in os.walk(path):
        names[:] = sorted(name for name in names if not name.startswith("."))
        if set(names) & set(FOLDERS):
            yield Path(root)


def _collected(files: Files, members: Callable[[], Iterable[Member]]) -> Files:
    size = 0
    try:
        for path, stream in members():
            if wanted := _WANTED.search(path):
                data = stream.peek(LARGEST_FILE + 1)
                size += len(data)
                if size > LARGEST_FEED:
                    raise Unreadable(f"it is over {LARGEST_FEED // MIB} MiB, which no feed is")
                if stream.damage or len(data) > LARGEST_FILE:
                    files.losses.add(path, stream.damage or f"it is over {LARGEST_FILE // MIB} MiB")
                else:
                    files.texts[wanted[1]] = text.decoded(data)
    except (Unreadable, LimitExceeded) as cause:
        files.losses.add("", cause)
    return files
