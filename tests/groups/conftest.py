import pytest
from django.test import Client


@pytest.fixture
def person(kb):
    """`person(name, *groups)` is a client whose session serves for the pages and the API. New groups are made."""
    # pytest can load this file before Django is set up.
    from kb.accounts import create_user
    from kb.models import Group, Role

    def signed_in(name, *groups, role="engineer"):
        user, client = create_user(name, Role(role)), Client()
        user.groups.set(Group.objects.get_or_create(name=group)[0] for group in groups)
        client.force_login(user)
        return client

    return signed_in
