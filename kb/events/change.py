from typing import ClassVar

from matcher.model import Model

Ref = str


class Change(Model):
    """The payload of an event. To change one's shape, raise its SCHEMA and add a conversion to UPGRADES.

    An `Event` is converted as it is loaded, so read a payload from that, not in SQL or through `values`.
    """

    SCHEMA: ClassVar[int] = 1

    @property
    def stream(self) -> str:
        raise NotImplementedError
