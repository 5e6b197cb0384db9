"""The PRECEDENT_OIDC_* variables, which docs/single-sign-on.md describes."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

ROLES = ("viewer", "engineer", "admin")
LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Provider:
    issuer: str = ""
    client_id: str = ""
    client_secret: str = field(default="", repr=False)
    scopes: str = ""
    default_role: str = ""
    role_claim: str = ""
    roles: tuple[tuple[str, str], ...] = ()
    """Each role, with a value of the role claim that gives it."""
    groups_claim: str = ""


def read() -> Provider:
    """One with no issuer if single sign-on is off."""
    if not (issuer := _variable("ISSUER")):
        return Provider()
    address = urlsplit(issuer)
    if not address.hostname or address.scheme not in (
        ("https", "http") if address.hostname in LOOPBACK else ("https",)
    ):
        raise ImproperlyConfigured(f"PRECEDENT_OIDC_ISSUER must be an https:// address, not {issuer!r}.")
    if not _variable("CLIENT_ID"):
        raise ImproperlyConfigured("PRECEDENT_OIDC_ISSUER needs PRECEDENT_OIDC_CLIENT_ID.")
    if _variable("DEFAULT_ROLE") not in ("", "viewer", "engineer"):
        raise ImproperlyConfigured("PRECEDENT_OIDC_DEFAULT_ROLE must be viewer or engineer, or unset.")
    if bool(_variable("ROLE_CLAIM")) != bool(_variable("ROLES")):
        raise ImproperlyConfigured("Set both PRECEDENT_OIDC_ROLE_CLAIM and PRECEDENT_OIDC_ROLES, or neither.")
    return Provider(
        issuer=issuer,
        client_id=_variable("CLIENT_ID"),
        client_secret=_variable("CLIENT_SECRET"),
        scopes=" ".join(dict.fromkeys(["openid", *(_variable("SCOPES") or "profile email").split()])),
        default_role=_variable("DEFAULT_ROLE"),
        role_claim=_variable("ROLE_CLAIM"),
        roles=tuple(_pair(text) for text in _variable("ROLES").split(";") if text.strip()),
        groups_claim=_variable("GROUPS_CLAIM"),
    )


def _pair(text: str) -> tuple[str, str]:
    role, _, value = map(str.strip, text.partition("="))
    if role not in ROLES or not value or any(f",{other}=" in value.replace(" ", "") for other in ROLES):
        raise ImproperlyConfigured(f"PRECEDENT_OIDC_ROLES must look like admin=leads;engineer=support, not {text!r}.")
    return role, value


def _variable(name: str) -> str:
    return os.environ.get(f"PRECEDENT_OIDC_{name}", "").strip()
