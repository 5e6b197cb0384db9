from uuid import uuid4

from django.db import models

from kb.models.accounts import Token, User


class Group(models.Model):
    """Those who may see a restricted snapshot. The name may be a customer's, so events hold only the id."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    name = models.CharField(max_length=64, unique=True)
    users = models.ManyToManyField(User, related_name="groups")
    tokens = models.ManyToManyField(Token, related_name="groups")
    created_at = models.DateTimeField(auto_now_add=True)
