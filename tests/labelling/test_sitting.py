"""What a sitting starts from."""

from docgraph.labelling.opening import open_sitting
from docgraph.reading.options import ReadOptions
from tests.bills import write_invoice


def test_a_model_names_the_fields_and_suggests_at_once(tmp_path):
    (root := tmp_path / "inbox").mkdir()
    write_invoice(root / "invoice.pdf")
    (root / "invoice.txt").write_text("Its words, which are no document.")
    sitting = open_sitting(root, ReadOptions(workers=1), "builtin:invoices", tmp_path / "run")
    with sitting.working():
        record = sitting.document(sitting.scout.offer())["record"]
    assert sitting.names == ["invoice.pdf"]
    assert record["fields"]["seller"][0]["label"] == "Brightwater Office Supplies Ltd"
    assert record["rows"]["lines"]
    assert "total_amount" in sitting.ledger.contents.fields
    assert not sitting.ledger.contents.labels
