"""Groups of users and tokens, to which a snapshot can be restricted."""

from uuid import UUID

from kb import visibility
from kb.errors import Invalid
from kb.text import clean


def id_of(name: str) -> UUID | None:
    """Of a group that the reader may restrict a snapshot to. An empty name means no group."""
    if not (name := clean(name).strip()):
        return None
    if group := visibility.groups().filter(name=name.lower()).first():
        return group.id
    raise Invalid(f"You are in no group named {name[:100]!r}.")
