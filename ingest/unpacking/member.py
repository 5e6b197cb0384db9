"""A file inside an upload."""

import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from ingest.unpacking.errors import Unreadable, refusal
from ingest.unpacking.stream import BLOCK_BYTES, Stream

LONGEST_PATH = 4096
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Member(NamedTuple):
    path: str
    """A label for evidence. It is never used to reach the disk."""
    stream: Stream
    """Valid until the next member is asked for."""


def tidy(name: str) -> str:
    """One spelling of a path, however the archiver wrote it."""
    parts = name[-LONGEST_PATH:].replace("\\", "/").split("/")
    return _CONTROLS.sub("\ufffd", "/".join([part for part in parts if part not in ("", ".", "..")]))


def blocks_of(file: IO[bytes]) -> Iterator[bytes]:
    try:
        while block := file.read(BLOCK_BYTES):
            yield block
    except OSError as error:
        raise refusal(error) from error


def unreadable(path: str, cause: Unreadable) -> Member:
    """A member that is known to be there, and raises the cause when it is read."""

    def fail() -> bytes:
        raise cause

    return Member(path, Stream(iter(fail, b"")))
