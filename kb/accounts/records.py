"""Users and tokens, as an admin sees them."""

from datetime import datetime
from typing import Literal

from django.db.models import Q
from django.utils import timezone
from pydantic import Field

from kb.models import Role, Token, User
from kb.models.accounts import TokenStatus
from matcher.model import Model


class UserRecord(Model):
    name: str
    role: Role
    active: bool
    sign_in: Literal["password", "link", "oidc"] = Field(description="`link` until a password is set.")
    groups: list[str]
    created_at: datetime
    last_sign_in_at: datetime | None


class TokenRecord(Model):
    id: int
    name: str
    role: Role
    status: TokenStatus
    groups: list[str]
    created_at: datetime
    created_by: str
    expires_at: datetime | None
    revoked_at: datetime | None
    last_used_at: datetime | None = Field(description="To within a minute.")


def list_users(*, name: str = "", role: str = "", offset: int = 0, limit: int | None = None) -> list[UserRecord]:
    """By name. `name` is any part of one."""
    users = User.objects.filter(Q(role=role) if role else Q(), username__icontains=name).order_by("username")
    return [user_record(user) for user in users.prefetch_related("groups")[offset:][:limit]]


def list_tokens(*, status: str = "", offset: int = 0, limit: int | None = None) -> list[TokenRecord]:
    """Newest first."""
    revoked, expired = Q(revoked_at__isnull=False), Q(expires_at__lte=timezone.now())
    wanted = {"active": ~revoked & ~expired, "expired": ~revoked & expired, "revoked": revoked}.get(status, Q())
    tokens = Token.objects.filter(wanted).order_by("-id")
    return [token_record(token) for token in tokens.prefetch_related("groups")[offset:][:limit]]


def user_record(user: User) -> UserRecord:
    return UserRecord(
        name=user.username,
        role=Role(user.role),
        active=user.is_active,
        sign_in="oidc" if user.issuer else "password" if user.has_usable_password() else "link",
        groups=groups_of(user),
        created_at=user.created_at,
        last_sign_in_at=user.last_login,
    )


def token_record(token: Token) -> TokenRecord:
    fields = {name: getattr(token, name) for name in TokenRecord.model_fields}
    return TokenRecord.model_validate(fields | {"groups": groups_of(token)})


def groups_of(holder: User | Token) -> list[str]:
    return sorted(group.name for group in holder.groups.all())
