"""Why a command or query refused. Each message is written to be shown to the user."""

from typing import Any

from matcher.model import Model


class Refused(Exception):
    pass


class NotFound(Refused):
    pass


class Conflict(Refused):
    """What was asked does not fit the present state, usually because someone else changed it first."""


class Clash(Model):
    """A field that two people changed, each in their own way."""

    field: str
    yours: Any
    theirs: Any
    """What is saved now."""


class Clashed(Conflict):
    def __init__(self, key: str, version: int, clashes: list[Clash]) -> None:
        fields = ", ".join(clash.field for clash in clashes)
        super().__init__(f"Someone else changed the {fields} of {key} first: it is at version {version}.")
        self.version, self.clashes = version, clashes


class Invalid(Refused):
    def __init__(self, *reasons: str) -> None:
        super().__init__(" ".join(reasons))
        self.reasons = list(reasons)


class TooLarge(Refused):
    pass


class Unavailable(Refused):
    """A service that this one depends on is away. The same request may work later."""
