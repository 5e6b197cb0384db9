from functools import partial

from playwright.sync_api import expect

from tests.accounts.provider import Provider
from tests.support import servers


def test_an_admin_makes_and_revokes_a_token_and_a_newcomer_signs_in_through_the_provider(serve, visit, monkeypatch):
    with Provider() as provider:
        variables = provider.variables(DEFAULT_ROLE="viewer") | {"no_proxy": "127.0.0.1"}
        monkeypatch.setattr(servers, "environment", partial(servers.environment, **variables))
        server = serve("--no-starter-pack")
        page = visit(server)
        page.on("dialog", lambda dialog: dialog.accept())

        page.goto("/settings/tokens")
        page.get_by_label("New token").fill("nightly")
        page.get_by_role("button", name="Create token").click()
        expect(page.locator("pre[data-copy] .copy")).to_be_visible()
        server.token = page.locator("pre[data-copy]").text_content().removesuffix("Copy")
        assert server.get("/api/v1/me")["name"] == "nightly"
        page.get_by_role("button", name="Revoke nightly").click()
        expect(page.get_by_role("row", name="nightly")).to_contain_text("Revoked")
        assert server.request("GET", "/api/v1/me")[0] == 401

        page.context.clear_cookies()
        page.goto("/snapshots")
        page.get_by_role("link", name="Use single sign-on").click()
        page.wait_for_url("/snapshots")
        expect(page.locator(".menu summary")).to_have_text("ana")
