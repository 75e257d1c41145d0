"""Telling layouts apart, holding them out, and laying forms out anew."""

import json
import random

import pytest

from docgraph.datasets.extraction import load_extraction
from docgraph.datasets.splitting import SplitSettings
from docgraph.document import Document
from docgraph.errors import ConfigError
from docgraph.fields.schema import Field, Schema
from docgraph.fields.tokens import Span, Tokens
from docgraph.inference.calibration import Promise, Rated
from docgraph.inference.layouts import Layouts, group_by_layout, layout_marks
from docgraph.training.holding_out import Fold, with_layouts
from docgraph.training.relaying.forms import relaid_form
from docgraph.training.relaying.pairs import form_of, printed_words, with_meant_marks
from docgraph.training.relaying.wording import Wording
from docgraph.training.targets import find_targets
from tests.drawing import page_of, write_pdf

SCHEMA = Schema(
    fields=(Field(name="order"), Field(name="start", type="date"), Field(name="end", type="date"))
)


def form(layout, number):
    """Layout 0 has its captions beside the values, and the others above, in other places."""
    labels = {
        "order": (f"{4100 + number}",),
        "start": ("2024-01-15",),
        "end": (f"2024-02-{13 + number}",),
    }
    pairs = [
        ("Order No.", labels["order"][0]),
        ("Quote No.", f"{9100 + number}"),
        ("Period", f"15/01/2024 - {13 + number}/02/2024"),
        ("Sales office", f"Town{'abcdefgh'[number]}"),
    ]
    segments = []
    for at, (caption, value) in enumerate(pairs):
        left, top = (0.05, 0.1 * at) if layout == 0 else (0.24 * ((at + layout) % 4), 0.1)
        beside, below = (0.2, 0) if layout == 0 else (0, 0.03)
        segments.append((caption, left, top, left + 0.1, top + 0.02))
        segments.append(
            (value, left + beside, top + below, left + beside + 0.09, top + below + 0.02)
        )
    return Document("", (page_of(*segments),)), labels


def test_documents_are_grouped_by_where_their_words_stand():
    marks = [layout_marks(form(layout, number)[0]) for layout in range(3) for number in range(4)]
    groups = group_by_layout(marks)
    assert [len(set(groups[first : first + 4])) for first in (0, 4, 8)] == [1, 1, 1]
    assert len(set(groups)) == 3
    known = Layouts.model_validate_json(Layouts.of(marks[:8]).model_dump_json())
    assert [known.lack(form(layout, 6)[0]) for layout in range(3)] == [False, False, True]
    assert not Layouts().lack(form(0, 0)[0])


def test_folds_hold_out_whole_layouts_unless_enough_are_new_already():
    folds = [Fold(frozenset(range(number, 60, 3))) for number in range(3)]
    few = with_layouts(folds, {place: place // 12 for place in range(60)}, [0, 1])
    assert all(fold.layouts for fold in few)
    assert len(set().union(*(fold.layouts for fold in few))) == sum(len(f.layouts) for f in few)
    assert with_layouts(folds, {place: place for place in range(60)}, [99]) == folds
    assert with_layouts(folds, dict.fromkeys(range(60), 0), [0]) == folds


def test_new_layouts_pass_only_where_their_own_trials_kept_the_promise():
    promise = Promise(precision=0.98, threshold=0.9)
    sure, unsure = [Rated(0.99, True)] * 40, [Rated(0.92, False)] * 10
    assert promise.also_kept_by(sure) is None
    assert promise.also_kept_by(sure + unsure).threshold == 0.99
    assert promise.also_kept_by(sure[:5]).threshold is None


@pytest.mark.parametrize("layout", [0, 1])
def test_a_form_laid_out_anew_keeps_its_values_and_decoys(layout):
    documents, labels = zip(*(form(layout, number) for number in range(4)), strict=True)
    tokens = list(map(Tokens, documents))
    printed = printed_words(tokens, [0] * 4)[0]
    forms = [
        form_of(t, find_targets(SCHEMA, own, t), printed)
        for t, own in zip(tokens, labels, strict=True)
    ]
    forms, chance, seen = with_meant_marks(forms, [0] * 4), random.Random(0), set()
    for _ in range(60):
        made, targets = relaid_form(forms[2], Wording(SCHEMA.fields, forms), chance)
        values = {at: made.printed(Span(*span)) for at, _, *span in targets.occurrences}
        assert targets.known == (True, True, True) and values[0].isdigit()
        assert [SCHEMA.fields[at].read(values[at]) for at in (1, 2)] == ["2024-01-15", "2024-02-15"]
        seen.add(made.text)
    assert len(seen) == 60 and sum("9102" in text for text in seen) > 40


def grouped_table(folder):
    rows = []
    for number in range(12):
        write_pdf(
            folder / f"{number}.pdf", [f"Shop {'ABCDEF'[number % 6] * 4}", f"Total {number}.50"]
        )
        rows.append(
            {"file": f"{number}.pdf", "total": f"{number}.50", "Form Name": f"f{number % 6}"}
        )
    (folder / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder


def test_a_group_lands_on_one_side(tmp_path):
    splits = load_extraction(grouped_table(tmp_path), SplitSettings(), group_by="form_name")
    sides = [{each.group for each in side} for side in (splits.train, splits.val, splits.test)]
    assert all(sides) and sum(map(len, sides)) == len(set().union(*sides)) == 6
    with pytest.raises(ConfigError, match="Form Name"):
        load_extraction(tmp_path, SplitSettings(), group_by="vendor")


def test_fit_and_test_give_the_figure_for_unseen_groups(docgraph, tmp_path):
    (root := tmp_path / "data").mkdir()
    data = "--data.root", grouped_table(root), "--data.group_by=form_name", "--data.workers=1"
    brief = "--trainer.max_epochs=1", "--data.epoch_steps=4", "--data.held_out=3", "-c", "fast.yaml"
    said = docgraph("fit", "-c", "kie.yaml", *data, *brief, "--run_dir", tmp_path / "run").err
    assert "On layouts that training did not see: f1" in said
    docgraph("test", "-c", tmp_path / "run" / "config.yaml")
    metrics = json.loads((tmp_path / "run" / "metrics.json").read_text())
    assert metrics["new_layout_documents"] == metrics["documents"] == 2
    assert metrics["new_layout_f1"] == metrics["f1"] == metrics["f1/total"] == 1
    assert metrics["estimated_new_layout_documents"] >= 2
