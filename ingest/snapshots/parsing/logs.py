"""Cuts a log into the chunks that a scan takes."""

from collections.abc import Iterable, Iterator

from ingest.unpacking.limits import MIB
from ingest.unpacking.text import whole_lines
from matcher.documents import LogChunk, Origin

CHUNK_BYTES = 2 * MIB


def chunks(origin: Origin, text: Iterable[bytes], line: int = 1, *, is_of_gather: bool = False) -> Iterator[LogChunk]:
    """The pieces of an overlong line all carry its number."""
    previous = b""
    for piece in whole_lines(text, CHUNK_BYTES):
        line += previous.count(b"\n")  # counted late, since most logs are one piece
        previous = piece
        if not piece.isspace():
            yield LogChunk(origin, piece if piece.endswith(b"\n") else piece + b"\n", line, is_of_gather)
