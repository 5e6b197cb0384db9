import gzip

from playwright.sync_api import expect

from tests.support import samples
from tests.ui.reading import text_of


def test_the_page_names_the_command_that_an_unchecked_signature_needs(engineer, work):
    samples.learn(samples.pack(signature={"strong_when": {"object": "Subscription"}}))
    snapshot = samples.upload(samples.log("starting"))
    work()
    text = text_of(engineer.get(f"/snapshots/{snapshot}"))
    assert "oc adm inspect subscription --all-namespaces" in text.partition("neither found nor ruled out: KB-ledger")[2]


def test_a_rematch_shows_its_progress_and_can_be_cancelled_and_resumed(engineer, work):
    snapshot = samples.upload(samples.log(samples.LEDGER))
    work()
    samples.learn(samples.pack())
    for url in ("/", "/snapshots", f"/snapshots/{snapshot}", f"/snapshots/{snapshot}/reply"):
        assert "0 of 1 snapshot checked" in text_of(engineer.get(url))
    text = text_of(engineer.post("/rematch/cancel", follow=True))
    assert "not checked against 1 snapshot: the rematch was cancelled" in text
    assert engineer.get("/rematch")["HX-Retarget"] == "#rematch"
    engineer.post("/rematch/resume")
    work()
    text = text_of(engineer.get("/snapshots"))
    assert ("1 strong" in text, "rematch" in text.lower()) == (True, False)


def test_an_issue_keeps_looking_for_its_snapshots_until_the_rematch_is_over(engineer, work):
    samples.upload(samples.log(samples.LEDGER))
    work()
    samples.learn(samples.pack())
    waiting = engineer.get("/issues/KB-ledger")
    assert "0 of 1 snapshot checked No stored snapshot has matched this issue so far." in text_of(waiting)
    assert 'hx-select="#sightings"' in waiting.text
    work()
    done = engineer.get("/issues/KB-ledger").text
    assert ("operator.log" in done, 'hx-select="#sightings"' in done) == (True, False)


def test_the_bar_moves_during_a_long_scan_until_it_is_cancelled(serve, visit):
    server = serve("--no-starter-pack")
    server.upload("/api/v1/reports", "pack.yaml", samples.pack())
    part = gzip.compress(samples.log(*(f"{samples.LEDGER} at {number}" for number in range(50_000))))
    _, snapshot = server.upload("/api/v1/snapshots", "operator.log.gz", part * 300)
    page = visit(server)
    page.goto(f"/snapshots/{snapshot['id']}")
    bar = page.get_by_role("progressbar", name="Analysis")
    for _ in range(2):
        expect(bar).not_to_have_attribute("value", bar.get_attribute("value"))
    page.get_by_role("button", name="Cancel the analysis").click()
    expect(page.get_by_role("alert")).to_contain_text("The analysis was cancelled by admin.")
    assert list((server.log.parent / "data/tmp").glob("*/kept*")) == []
