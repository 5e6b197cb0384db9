import re
from uuid import uuid4

import pytest
from django.core.files.base import ContentFile
from django.test import Client

from kb.accounts import create_user
from kb.models import Event, Role
from tests.support.samples import pack

NEEDS = {
    ("POST", "/api/v1/reports"): "engineer",
    ("POST", "/api/v1/snapshots"): "engineer",
    ("POST", "/api/v1/snapshots/{id}/cancel"): "engineer",
    ("PUT", "/api/v1/snapshots/{id}/case"): "engineer",
    ("DELETE", "/api/v1/snapshots/{id}/case"): "engineer",
    ("POST", "/api/v1/uploads"): "engineer",
    ("PATCH", "/api/v1/uploads/{id}"): "engineer",
    ("DELETE", "/api/v1/uploads/{id}"): "engineer",
    ("POST", "/api/v1/rematch"): "engineer",
    ("POST", "/api/v1/rematch/cancel"): "engineer",
    ("GET", "/api/v1/draft"): "engineer",
    ("POST", "/api/v1/draft/check"): "engineer",
    ("POST", "/api/v1/draft/backtest"): "engineer",
    ("POST", "/api/v1/issues"): "engineer",
    ("POST", "/api/v1/issues/{key}/restore"): "engineer",
    ("PATCH", "/api/v1/issues/{key}"): "engineer",
    ("POST", "/api/v1/issues/{key}/rederive"): "engineer",
    ("POST", "/api/v1/issues/{key}/merge"): "engineer",
    ("POST", "/api/v1/issues/{key}/split"): "engineer",
    ("PUT", "/api/v1/snapshots/{id}/matches/{key}/feedback"): "engineer",
    ("DELETE", "/api/v1/snapshots/{id}/matches/{key}/feedback"): "engineer",
    ("POST", "/api/v1/reports/url"): "engineer",
    ("GET", "/api/v1/trackers"): "admin",
    ("POST", "/api/v1/trackers"): "admin",
    ("GET", "/api/v1/trackers/{id}"): "admin",
    ("PATCH", "/api/v1/trackers/{id}"): "admin",
    ("DELETE", "/api/v1/trackers/{id}"): "admin",
    ("POST", "/api/v1/trackers/{id}/sync"): "admin",
    ("PUT", "/api/v1/snapshots/{id}/group"): "engineer",
    ("DELETE", "/api/v1/snapshots/{id}/group"): "engineer",
    ("POST", "/api/v1/groups"): "admin",
    ("PATCH", "/api/v1/groups/{id}"): "admin",
    ("DELETE", "/api/v1/groups/{id}"): "admin",
    ("PUT", "/api/v1/groups/{id}/users/{name}"): "admin",
    ("DELETE", "/api/v1/groups/{id}/users/{name}"): "admin",
    ("PUT", "/api/v1/groups/{id}/tokens/{token}"): "admin",
    ("DELETE", "/api/v1/groups/{id}/tokens/{token}"): "admin",
    ("GET", "/api/v1/jobs"): "admin",
    ("POST", "/api/v1/snapshots/{id}/erase"): "admin",
    ("POST", "/api/v1/reports/{key}/erase"): "admin",
    ("GET", "/api/v1/erasures"): "admin",
    ("GET", "/healthz"): None,
    ("GET", "/readyz"): None,
}
ROLES = [None, "viewer", "engineer", "admin"]


@pytest.mark.parametrize("role", ROLES)
def test_every_route_admits_exactly_the_roles_it_should(client_for, role):
    client = client_for(role) if role else Client()
    paths = Client().get("/api/v1/schema").json()["paths"]
    routes = [(method.upper(), path) for path in paths for method in paths[path] if path != "/api/v1/schema"]
    refusals = {}
    for method, path in routes:
        status = client.generic(method, re.sub(r"\{\w+\}", str(uuid4()), path)).status_code
        if status in (401, 403):
            refusals[method, path] = status
    above = [route for route in routes if ROLES.index(NEEDS.get(route, "viewer")) > ROLES.index(role)]
    assert refusals == dict.fromkeys(above, 403 if role else 401)


@pytest.mark.parametrize("header", ["Bearer", "Bearer wrong", "Bearer caf\xe9 \x00", "Basic YTpi"])
def test_a_bad_credential_gets_a_challenge(kb, header):
    response = Client().get("/api/v1/issues", headers={"Authorization": header})
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_a_session_needs_the_csrf_token_to_write(kb):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(create_user("ana", Role.ENGINEER))
    browser.cookies["csrftoken"] = "a" * 32

    def post(**headers):
        return browser.post("/api/v1/reports", {"file": ContentFile(pack(), "pack.yaml")}, headers=headers)

    assert browser.get("/api/v1/issues").status_code == 200
    assert post().status_code == 403
    accepted = post(x_csrftoken="a" * 32)
    assert accepted.status_code == 201
    assert set(Event.objects.values_list("actor", "request_id")) == {("ana", accepted["X-Request-ID"])}
