import re
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from precedent.variables.section import PREFIX, BadSetting, Section

LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Oidc(Section):
    """Single sign-on, which is off without an issuer."""

    prefix = f"{PREFIX}OIDC_"

    issuer: str = Field("", description="an https:// address")
    client_id: str = ""
    client_secret: str = Field("", repr=False)
    scopes: str = "openid profile email"
    default_role: Literal["", "viewer", "engineer"] = Field("", description="viewer or engineer, or unset")
    role_claim: str = ""
    roles: list[tuple[Literal["viewer", "engineer", "admin"], str]] = Field(
        [], description="like admin=leads;engineer=support"
    )
    """Each role, with a value of the role claim that gives it."""
    groups_claim: str = ""

    @model_validator(mode="before")
    @classmethod
    def _unless_off(cls, given: dict[str, Any]) -> dict[str, Any]:
        return given if "issuer" in given else {}

    @field_validator("issuer")
    @classmethod
    def _secure(cls, text: str) -> str:
        url = urlsplit(text)
        if not url.hostname or url.scheme not in (("https", "http") if url.hostname in LOOPBACK else ("https",)):
            raise ValueError
        return text

    @field_validator("scopes")
    @classmethod
    def _with_openid(cls, text: str) -> str:
        return " ".join(dict.fromkeys(["openid", *text.split()]))

    @field_validator("roles", mode="before")
    @classmethod
    def _pairs(cls, text: str) -> list[list[str]]:
        pairs = [[part.strip() for part in pair.partition("=")[::2]] for pair in text.split(";") if pair.strip()]
        # A value may hold commas, as an LDAP name does, but a role after one is a slip for a semicolon.
        if not all(value for _, value in pairs) or re.search(r",\s*(viewer|engineer|admin)\s*=", text):
            raise ValueError
        return pairs

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.issuer and not self.client_id:
            raise BadSetting("PRECEDENT_OIDC_ISSUER needs PRECEDENT_OIDC_CLIENT_ID.")
        if bool(self.role_claim) != bool(self.roles):
            raise BadSetting("Set both PRECEDENT_OIDC_ROLE_CLAIM and PRECEDENT_OIDC_ROLES, or neither.")
        return self
