"""The model that comes with docgraph."""

import pytest

import docgraph as package
from docgraph.inference.builtin import FOLDER
from tests.bills import write_invoice
from tests.inference.test_back_ends import assert_alike

VALUES = {
    "seller": "Brightwater Office Supplies Ltd",
    "invoice_number": "INV-20417",
    "issue_date": "2024-03-14",
    "due_date": "2024-04-13",
    "net_amount": "169.00",
    "tax_amount": "33.80",
    "total_amount": "202.80",
    "seller_tax_id": "GB980780684",
    "iban": "GB82WEST12345698765432",
}


@pytest.fixture(scope="module")
def invoice(tmp_path_factory):
    return write_invoice(tmp_path_factory.mktemp("invoice") / "invoice.pdf")


def test_it_reads_an_invoice_with_no_training(docgraph, invoice):
    [record] = docgraph("predict", "builtin:invoices", invoice).records
    assert {name: value["value"] for name, [value] in record["fields"].items()} == VALUES
    assert [
        [cell["value"] for cell in row["cells"].values()] for row in record["rows"]["lines"]
    ] == [
        ["Printer paper A4", "10", "4.50", "45.00"],
        ["Toner cartridge, black", "2", "62.00", "124.00"],
    ]
    assert record["fields"]["total_amount"][0]["currency_code"] == "GBP"


def test_its_halved_export_agrees_with_torch(invoice):
    from docgraph.inference.predictor import Predictor
    from docgraph.nn.stored import load_torch_model

    with (
        package.load("builtin:invoices") as light,
        Predictor(load_torch_model("builtin:invoices")) as full,
    ):
        [ours], [wanted] = light.predict(invoice), full.predict(invoice)
    assert_alike(ours.model_dump(mode="json"), wanted.model_dump(mode="json"))


def test_a_contract_asks_for_review(docgraph, contracts):
    [record] = docgraph("predict", "builtin:invoices", contracts / "unseen").records
    assert record["review"]


def test_it_keeps_to_its_size():
    assert sum(path.stat().st_size for path in FOLDER.rglob("*") if path.is_file()) <= 15_000_000


@pytest.mark.parametrize("name", ["builtin:invoice", "builtin:base"])
def test_another_name_says_which_there_is(docgraph, invoice, name):
    assert "builtin:invoices" in docgraph("predict", name, invoice, status=2).err
