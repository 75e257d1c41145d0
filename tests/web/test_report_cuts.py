"""A pipeline's report shows where each file is cut, and lets that be changed."""

from playwright.sync_api import expect

from tests.web.hands import press


def test_a_cut_is_moved_and_predict_follows(docgraph, mail_room, page, tmp_path):
    inputs = mail_room / "pipeline.yaml", mail_room / "packet.pdf", "--workers=1"
    docgraph("report", *inputs, "--out", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    pieces, viewer = page.locator(".piece"), page.locator("#viewer")
    expect(pieces).to_contain_text(["page 1", "party_a", "page 3"])
    expect(viewer.locator(".cut").first).to_contain_text("Document 1: form")

    pieces.nth(2).get_by_role("button", name="page 3").first.click()
    viewer.get_by_role("button", name="Remove cut: before document 3").click()
    expect(pieces).to_contain_text(["page 1", "pages 2–3"])
    expect(pieces.nth(1)).not_to_contain_text("party_a")
    pieces.get_by_role("button", name="Cut later").click()
    expect(pieces).to_contain_text(["pages 1–2", "page 3"])
    viewer.focus()
    press(page, "c")
    expect(pieces).to_have_count(1)
    viewer.get_by_role("button", name="Cut before page 3").click()
    page.get_by_label("Class of document 2").select_option("memo")
    page.get_by_label("Checked", exact=True).check()

    page.on("dialog", lambda leaving: leaving.accept())
    page.reload()
    expect(pieces).to_contain_text(["pages 1–2", "page 3"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download cuts").click()
    records = docgraph("predict", *inputs, "--cuts", download.value.path()).records
    assert [(each["page_range"], each["label"], "fields" in each) for each in records] == [
        ([1, 2], "form", False),
        ([3, 3], "memo", True),
    ]
