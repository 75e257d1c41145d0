import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from docgraph.datasets.tables.table import read_table
from tests.web.invoices import MARKUP, by_place, report_on, write_invoice

# Other tests share the cores.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def chromium():
    """The options to launch it with."""
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (executable := next(found, None)):
        pytest.skip("Chromium is not installed.")
    return {"executable_path": executable, "args": ["--disable-background-networking"]}


# For a module only: Playwright holds an event loop in the main thread while it runs.
@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright, playwright.chromium.launch(**chromium) as browser:
        yield browser


@pytest.fixture(scope="session")
def invoices(tmp_path_factory):
    inbox = tmp_path_factory.mktemp("invoices")
    heading = ["buyer: Ann Lee", "buyer: Bo Chan", "Also Cy Dunn"]
    rows = [("Pen", "2", "4.00")] * 2 + [("Missed clip", "1", "0.20"), (MARKUP, "", "1.00")]
    last = ["and its box", ("Odd tape", "3", "7.50"), "total: 16.70"]
    write_invoice(inbox / "a.pdf", heading + rows, ["Terms"], last)
    write_invoice(inbox / "b.pdf", ["total: 3.00", ("Cup", "1", "3.00")])
    write_invoice(inbox / "Scan_2024-03-01_Selvomere_Water_Ltd_000123_c.pdf", ["total: 0.00"])
    return inbox


@pytest.fixture(scope="session")
def invoice_report(invoices):
    return report_on(by_place(), invoices, pictures=0)


@pytest.fixture
def invoice(page, invoice_report):
    """The report, open at a.pdf."""
    page.goto(invoice_report.as_uri())
    return page


@pytest.fixture
def downloaded():
    """`downloaded(page, folder)` saves a report's labels there, and reads them as `fit` does."""

    def downloaded(page, folder):
        with page.expect_download() as download:
            page.get_by_role("button", name="Download labels").click()
        download.value.save_as(folder / download.value.suggested_filename)
        return read_table(folder / download.value.suggested_filename)

    return downloaded


@pytest.fixture
def page(browser):
    """A tab in which any script error or breach of the page's policy fails the test."""
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: "Security" in line.text and errors.append(line.text))
        yield page
    assert not errors
