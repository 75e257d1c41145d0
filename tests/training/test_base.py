"""`make base`, on a few documents."""

import pickle

import numpy as np
from safetensors.torch import load_file

from docgraph.inference.model_folder import load_model
from docgraph.samples.varied.generate import generate
from docgraph.samples.varied.schema import INVOICE_FIELDS
from docgraph.training.base import builtin
from docgraph.training.base.lessons import lesson
from docgraph.training.base.member import write_member
from tests.drawing import reading_of


def test_a_base_learns_its_documents_and_is_written_as_a_model(tmp_path, monkeypatch):
    monkeypatch.setattr(builtin, "_SHAPES_FROM", range(10))
    made = {seed: generate(seed, scanned=None) for seed in range(12)}
    seed = min(
        (each for each in made if len(made[each].labels["total_amount"]) == 1),
        key=lambda each: len(made[each].tokens),
    )
    (path := tmp_path / "lessons.pickle").write_bytes(pickle.dumps([lesson(seed)]))
    base = builtin.base_of([load_file(write_member(tmp_path, [path], passes=40, seed=0))])
    builtin.write_builtin(base, builtin.invoices_of(base), tmp_path / "out")
    model = load_model(tmp_path / "out" / "invoices")
    record = model.predict(reading_of(*made[seed].document.pages))
    assert tuple(record.fields) == INVOICE_FIELDS
    [total], [wanted] = record.fields["total_amount"], made[seed].labels["total_amount"]
    assert np.isclose(float(total.value), float(wanted))
    assert record.review
