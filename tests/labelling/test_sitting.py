"""What a sitting starts from, and what it leaves."""

import os
import threading

from docgraph.labelling.label_run import LabelRun
from docgraph.labelling.lesson import Lesson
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


def test_a_name_that_no_table_can_hold_is_pointed_out_before_it_is_labelled(tmp_path):
    (memos := tmp_path / "mail/memo").mkdir(parents=True)
    for name in (b"a.txt", b"caf\xe9.txt"):
        (memos / os.fsdecode(name)).write_text("To all")
    sitting = open_sitting(memos.parent, ReadOptions(workers=1), run_dir=tmp_path / "run")
    with sitting.working():
        sitting.name_classes([], from_folders=True)
        assert "Rename it" in sitting.document(1)["error"]
    assert sitting.task.class_of == {"memo/a.txt": "memo"}


def test_a_new_fit_keeps_the_files_that_the_user_put_into_the_run(tmp_path, monkeypatch):
    def train(self, run, stop):
        (run / "config.yaml").write_text("data: {}")
        return True

    monkeypatch.setattr(LabelRun, "_train", train)
    run = LabelRun(tmp_path / "run", tmp_path, [])
    for document in "ab":
        lesson = Lesson(True, {document: {"label": ["memo"]}})
        run.fit(lesson, tmp_path, threading.Event())
        assert not (run.path / "metrics.json").exists()
        for name in ("metrics.json", f"{document}.xlsx"):
            (run.path / name).touch()
    assert (run.path / "a.xlsx").exists()
    assert run.last_lesson() == lesson
