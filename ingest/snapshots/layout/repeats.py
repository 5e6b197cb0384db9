"""The images of one gather each fetch a container's log, at different moments. Its lines count once."""

import re
from collections.abc import Iterator

from ingest.snapshots.layout.place import Extent, Role, TextFile
from matcher.documents import LogChunk

LINE_BYTES = 256
# Where the runtime stamps each line, the same first line proves the same log, and lines sort by time.
_STAMPED = re.compile(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}")


def noted(files: Iterator[TextFile]) -> Iterator[TextFile]:
    """Tell each container's log how far its longest earlier copy went."""
    extents: dict[str, Extent] = {}
    for place, blocks in files:
        if place.role is Role.LOG and place.origin.pod:
            name = place.origin.path.removeprefix(place.root).removesuffix(".gz").replace(".insecure.", ".")
            earlier = extents.get(name)
            yield place._replace(earlier=earlier) if earlier else place, _measured(blocks, extents, name)
        else:
            yield place, blocks


def _measured(blocks: Iterator[bytes], extents: dict[str, Extent], name: str) -> Iterator[bytes]:
    first, last, size, whole = b"", b"", 0, 0
    for block in blocks:
        yield block
        first = first or _first_line(block)
        if end := block.rfind(b"\n") + 1:
            last, whole = _line_before(block, end), size + end
        size += len(block)
    if whole > (extents[name].size if name in extents else 0):
        extents[name] = Extent(first, last, whole)


def beyond(earlier: Extent, chunks: Iterator[LogChunk]) -> Iterator[LogChunk]:
    """What this copy adds. If it turns out not to be the same log, the rest of it."""
    left = earlier.size
    for chunk in chunks:
        data = chunk.data
        if left == earlier.size and _first_line(data) != earlier.first_line:
            left = 0
        if left > len(data) and _STAMPED.match(data) and _line_before(data, len(data)) < earlier.last_line:
            left -= len(data)
        elif 0 < left <= len(data) and data[left - 1] == ord("\n") and _line_before(data, left) == earlier.last_line:
            if data[left:]:
                yield LogChunk(chunk.origin, data[left:], chunk.first_line + data.count(b"\n", 0, left))
            left = 0
        else:
            left = 0
            yield chunk


def _first_line(data: bytes) -> bytes:
    return data[:LINE_BYTES].partition(b"\n")[0]


def _line_before(data: bytes, end: int) -> bytes:
    start = data.rfind(b"\n", 0, end - 1) + 1
    return data[start : min(end, start + LINE_BYTES)]
