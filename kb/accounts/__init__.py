"""Who may come in: users, their one-time links, and tokens. Passwords go through `django.contrib.auth`."""

from kb.accounts.links import create_link, redeem_link
from kb.accounts.tokens import create_token, find_token, revoke_token, use_token
from kb.accounts.users import change_user, create_user, get_user

__all__ = [
    "change_user",
    "create_link",
    "create_token",
    "create_user",
    "find_token",
    "get_user",
    "redeem_link",
    "revoke_token",
    "use_token",
]
