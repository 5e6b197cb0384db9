"""Places a file by its path. Rules match at any depth, so wrapper folders do no harm."""

import re

from ingest.snapshots.layout import resources
from ingest.snapshots.layout.kinds import KINDS
from ingest.snapshots.layout.place import Place, Role
from matcher.documents import Origin

# No layout is deeper, and a rule's cost grows with the square of what it searches.
TELLING_CHARACTERS = 1024

_PATTERNS = [(re.compile(rf"/(?:{rule.pattern})\Z"), rule, kind) for kind, rules in KINDS.items() for rule in rules]


def locate(path: str) -> Place:
    stem, _, suffix = path.rpartition(".")
    plain = f"/{stem if suffix in ('gz', 'xz', 'bz2', 'zst') else path}"
    start = max(len(plain) - TELLING_CHARACTERS, 0)
    for pattern, rule, kind in _PATTERNS:
        if found := pattern.search(plain, start):
            fields = found.groupdict("")
            holds = resources.named(fields.pop("resource")) if "resource" in fields else rule.holds
            origin = Origin(path, **fields, **rule.origin)
            return Place(rule.role, origin, path[: found.start()], kind if rule.marks else "", holds)
    return unplaced(path)


def unplaced(path: str) -> Place:
    return Place(Role.UNKNOWN, Origin(path), path[: path.rfind("/") + 1])
