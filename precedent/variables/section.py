"""How a group of variables is read. An empty variable counts as unset."""

import os
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

PREFIX = "PRECEDENT_"


class BadSetting(Exception):
    """The message names the variable."""


class Section(BaseModel):
    """A field's description completes "NAME must be". No error quotes a value, since it may hold a password."""

    model_config = ConfigDict(frozen=True, defer_build=True)
    prefix: ClassVar[str] = PREFIX

    @classmethod
    def names(cls) -> dict[str, str]:
        """Each field's variable."""
        return {field: cls.prefix + field.upper() for field in cls.model_fields}

    @classmethod
    def read(cls) -> Self:
        given = {field: value for field, name in cls.names().items() if (value := os.environ.get(name, "").strip())}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            field = str(error.errors()[0]["loc"][0])
            raise BadSetting(f"{cls.names()[field]} must be {cls.model_fields[field].description}.") from None
