from playwright.sync_api import expect


def test_a_case_goes_from_the_first_screen_to_a_copied_reply(serve, visit):
    page = visit(serve(), permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Try the sample").click()
    registry = page.locator("#problems article").filter(has_text="Explained by BZ-2051692").first
    registry.locator(".cause a").click()
    page.wait_for_url("**line=*")
    page.go_back()

    page.get_by_text("Add a case number").click()
    expect(page.get_by_label("Case number")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_label("Case number")).to_be_hidden()

    page.get_by_role("link", name="Write the reply").click()
    reply = page.locator("#reply-text")
    expect(reply).to_contain_text("## Known issue: One failed pruner run")
    page.get_by_role("checkbox", name="BZ-2051692").uncheck()
    page.get_by_role("radio", name="Plain text").check()
    expect(reply).not_to_contain_text("## ")
    page.wait_for_url("**format=text*")
    page.reload()
    page.get_by_role("button", name="Copy the reply").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "OpenShift 4.8.2 fixes BZ-1935909." in copied
    assert "BZ-2051692" not in copied
    assert "##" not in copied
