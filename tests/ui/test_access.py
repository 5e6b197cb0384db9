import re
from urllib.parse import urlsplit

import pytest
from django.test import Client

from kb.accounts import create_link, create_user
from kb.models import Event, Role
from tests.support import samples
from tests.ui import site
from tests.ui.reading import Page, text_of

PASSWORD = "quorum of nine turbines"
PUBLIC = ("sign-in", "link")
# A route that takes a form needs an engineer, unless it is named here.
VIEWERS_MAY_POST = (*PUBLIC, "sign-out", "password", "pasted", "issues")
ENGINEERS_PAGES = ("import", "edit", "draft")
ADMINS_PAGES = ("erasures", "erase-snapshot", "erase-report", "trackers", "add-tracker", "edit-tracker")
TARGETS = ("href", "action", "formaction", "hx-get", "hx-post")


@pytest.fixture
def ana(kb):
    user = create_user("ana", Role.ENGINEER)
    user.set_password(PASSWORD)
    user.save()
    return user


def is_signed_in(client):
    return client.get("/").status_code == 200


def test_every_page_sends_a_stranger_to_sign_in(kb, client):
    for url in (url for name, url in site.addresses() if name not in PUBLIC):
        for response in (client.get(url), client.post(url)):
            assert response.status_code == 302, url
            assert response.url.startswith("/sign-in?next="), url


def test_a_form_sent_after_the_sign_in_ended_is_handed_back_unless_it_holds_a_password(client, kb):
    response = client.post("/draft", {"title": 'A "long" <draft>', "workaround": ["one", "two"]})
    fields = re.findall(r'<input type="hidden" name="(title|workaround)" value="(.*?)">', response.text)
    assert (response.status_code, Event.objects.count()) == (403, 0)
    assert fields == [("title", "A &quot;long&quot; &lt;draft&gt;"), ("workaround", "one"), ("workaround", "two")]
    assert client.post("/draft", {"new_password1": "a secret"}).status_code == 302


def test_a_viewer_changes_nothing(signed_in):
    samples.learn(samples.pack())
    viewer, events = signed_in("viewer"), Event.objects.count()
    for url in (url for name, url in site.addresses() if name not in VIEWERS_MAY_POST):
        response = viewer.post(url, {"title": "Mine", "text": samples.report().decode()})
        assert response.status_code in (403, 405), url
    assert Event.objects.count() == events
    assert "This needs the engineer role, and yours is viewer." in text_of(viewer.post("/import"))


@pytest.mark.parametrize(("role", "closed"), [("viewer", ENGINEERS_PAGES + ADMINS_PAGES), ("engineer", ADMINS_PAGES)])
def test_a_role_opens_its_own_pages_and_is_offered_no_others(signed_in, work, role, closed):
    samples.learn(samples.pack())
    addresses = dict(site.addresses(id=samples.upload(site.must_gather("today"))))
    work()
    client, events = signed_in(role), Event.objects.count()
    responses = {name: client.get(url) for name, url in addresses.items()}
    assert {name for name, response in responses.items() if response.status_code == 403} == set(closed)
    assert Event.objects.count() == events

    forms = [name for name in addresses if role == "viewer" and responses[name].status_code == 405]
    barred = {urlsplit(addresses[name]).path for name in (*closed, *forms) if name not in VIEWERS_MAY_POST}
    for name, response in responses.items():
        targets = (attributes.get(key, "") for _, attributes in Page(response).elements for key in TARGETS)
        assert not barred & {urlsplit(target).path for target in targets}, name


def test_a_viewer_matches_pasted_text(signed_in):
    samples.learn(samples.pack())
    viewer = signed_in("viewer")
    assert "The ledger diverges" in text_of(viewer.post("/match", {"text": samples.LEDGER}))


def test_following_a_link_changes_nothing(engineer):
    assert engineer.get("/snapshots/sample").status_code == 405
    assert engineer.get("/sign-out").status_code == 405
    assert is_signed_in(engineer)


def test_a_form_without_its_token_is_refused(ana):
    client = Client(enforce_csrf_checks=True)
    client.force_login(ana)
    response = client.post("/snapshots/sample")
    assert response.status_code == 403
    assert "The form has expired" in text_of(response)


def test_a_polling_page_reloads_when_its_sign_in_has_ended(kb, client):
    assert client.get("/snapshots", headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_a_link_survives_a_preview_and_then_works_once(ana, client):
    link, other = create_link(ana), Client()
    assert other.get(link).status_code == other.head(link).status_code == 200
    assert not is_signed_in(other)
    client.post(link)
    assert is_signed_in(client)
    assert "This link no longer works" in text_of(other.post(link))
    assert not is_signed_in(other)


@pytest.mark.parametrize(("wanted", "reached"), [("/issues?q=a", "/issues?q=a"), ("https://elsewhere.example/", "/")])
def test_a_password_signs_in_and_leads_only_to_our_own_pages(ana, client, wanted, reached):
    assert "do not match" in text_of(client.post("/sign-in", {"username": "ana", "password": "wrong"}))
    assert client.post("/sign-in", {"username": "ana", "password": PASSWORD, "next": wanted}).url == reached
    client.post("/sign-out")
    assert not is_signed_in(client)


def test_a_link_stands_in_for_a_forgotten_password_once(ana, client):
    def change_to(password):
        return client.post("/password", {"new_password1": password, "new_password2": password})

    client.post(create_link(ana))
    assert "too short" in text_of(change_to("brief"))
    assert change_to("a ledger of twelve seals").status_code == 302
    assert "old_password" in Page(change_to("another ledger of seals")).form
    assert is_signed_in(client)
    assert Client().login(username="ana", password="a ledger of twelve seals")


def test_every_route_forbids_inline_code_and_other_hosts_and_no_shared_cache_keeps_it(engineer):
    for _, url in site.addresses():
        response = engineer.get(url)
        policy = dict(directive.split(" ", 1) for directive in response["Content-Security-Policy"].split("; "))
        assert policy["default-src"] == policy["base-uri"] == policy["frame-ancestors"] == "'none'", url
        assert set(policy.values()) == {"'none'", "'self'"}, url
        assert "private" in response["Cache-Control"], url


def test_a_server_error_gives_a_page_that_tells_nothing_of_the_code(engineer, monkeypatch):
    monkeypatch.setattr("ui.views.issues.list_flagged", None)
    engineer.raise_request_exception = False
    response = engineer.get("/flagged")
    assert response.status_code == 500
    assert "The server met an error" in text_of(response)
    assert "NoneType" not in response.text
    assert "default-src 'none'" in response["Content-Security-Policy"]
