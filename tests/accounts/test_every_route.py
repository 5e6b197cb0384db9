"""Every route of the pages and the API, with every method, as every role and as nobody."""

import re
from uuid import UUID

import pytest
from django.test import Client
from django.urls import get_resolver

from api.problems import no_such_route
from kb.accounts import create_token, create_user
from kb.models import Role
from tests.accounts.needs import NEEDS

pytestmark = pytest.mark.one_database

METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
# The monitor has a token of its own, which no role stands in for.
RANKS = ["anyone", *Role.values, "monitor"]
ARGUMENT = re.compile(r"<(?:(\w+):)?(\w+)>")
VALUES = {"uuid": str(UUID(int=1)), "int": "999"}


def routes(patterns=None):
    """Each route's name in NEEDS, and an address of it that names nothing stored."""
    for route in patterns or get_resolver().url_patterns:
        if hasattr(route, "url_patterns"):
            yield from routes(route.url_patterns)
        elif route.callback is not no_such_route:
            pattern = f"/{route.pattern}"
            yield ARGUMENT.sub(r"{\2}", pattern), ARGUMENT.sub(lambda found: VALUES.get(found[1], "unknown"), pattern)


def is_admitted(response):
    sent_away = response.get("Location", "").startswith("/sign-in?next=")
    return not sent_away and response.status_code not in (401, 403, 405)


def client_of(role, credential):
    if credential == "token":
        return Client(headers={"Authorization": f"Bearer {create_token(role, Role(role))}"})
    client = Client()
    if credential == "session":
        client.force_login(create_user(role, Role(role)))
    return client


def test_every_route_has_an_entry_and_every_entry_a_route():
    assert {route for route, _ in routes()} == NEEDS.keys(), "see tests/accounts/needs.py"


@pytest.mark.parametrize(
    ("role", "credential"), [("anyone", None), *((role, kind) for role in Role.values for kind in ("session", "token"))]
)
def test_every_route_admits_exactly_the_roles_it_should(kb, settings, role, credential):
    settings.METRICS_TOKEN = "the monitor's"
    client, faults = client_of(role, credential), []
    # Signing out goes last.
    for route, address in sorted(routes(), key=lambda pair: pair[0] == "/sign-out"):
        is_api = route.startswith("/api/")
        # A token opens no page.
        rank = RANKS.index("anyone" if credential == "token" and not is_api else role)
        needs = dict(entry.split() for entry in NEEDS[route].split(", "))
        allowed = {method for method, least in needs.items() if RANKS.index(least) <= rank}
        # These only read, so they may come with what is listed.
        implied = ({"HEAD"} if "GET" in allowed else set()) | ({"OPTIONS"} if (is_api and rank) or allowed else set())
        # Each role tries every method with the credential that it would use there.
        usual = credential != ("session" if is_api else "token")
        for method in METHODS if usual else needs:
            response = client.generic(method, address)
            if response.status_code == 500 or (
                is_admitted(response) != (method in allowed) and method not in implied - needs.keys()
            ):
                faults.append(f"{method} {route}: {response.status_code}")
            if is_api and method in needs.keys() - allowed and response.status_code != (403 if credential else 401):
                faults.append(f"{method} {route}: refused with {response.status_code}")
    assert faults == []
