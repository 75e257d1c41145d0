"""A classifier that goes on from another, with `--init_from`."""

import json
import random
import shutil
from pathlib import Path

import pytest

from docgraph.nn.stored import load_torch_model

COMMON = "the of and to with for from this that please"
WORDS = {
    "bill": "invoice total amount payable tax due",
    "memo": "memo subject meeting staff agenda office",
    "Recipe": "flour sugar oven bake butter stir",
    "weather": "rain cloud wind storm sunny frost",
}


def write(folder, label, numbers, like=None):
    (folder / label).mkdir(parents=True, exist_ok=True)
    words = f"{COMMON} {WORDS[like or label]}".split()
    for number in numbers:
        chance = random.Random(f"{folder.name} {like or label} {number}")
        lines = (" ".join(chance.choices(words, k=8)) for _ in range(5))
        (folder / label / f"{number}.txt").write_text("\n\n".join(lines))


def fit(docgraph, root, *options, status=0):
    run = root.with_name(f"{root.name}-run")
    common = ["--data.root", root, "--run_dir", run, "--data.workers=1", "--trainer.max_epochs=4"]
    result = docgraph("fit", "--config=classify_tobacco.yaml", *common, *options, status=status)
    return run / "model", result.err


@pytest.fixture(scope="module")
def first(docgraph, tmp_path_factory):
    folder = tmp_path_factory.mktemp("start")
    for label in ("bill", "memo"):
        write(folder / "data/train", label, range(50))
    for label in ("bill", "memo", "Recipe"):
        write(folder / "unseen", label, range(4))
    return folder, fit(docgraph, folder / "data")[0]


def labels_are_right(docgraph, model, folder):
    records = docgraph("predict", model, folder, "--workers=1").records
    return all(each["label"] == Path(each["file"]).parent.name for each in records)


def test_a_new_class_beside_the_old_documents_takes_few_epochs(docgraph, first, tmp_path):
    folder, earlier = first
    root = shutil.copytree(folder / "data", tmp_path / "data")
    write(root / "train", "Recipe", range(5))
    model, said = fit(docgraph, root, "--init_from", earlier)
    assert "5 of the documents are new" in said and "Epoch 2" not in said
    assert labels_are_right(docgraph, model, folder / "unseen")


def test_classes_whose_documents_are_gone_are_kept_from_fit_to_fit(docgraph, first, tmp_path):
    folder, earlier = first
    write(tmp_path / "one/train", "Recipe", range(5))
    second, _ = fit(docgraph, tmp_path / "one", "--init_from", earlier)
    # Four held-out documents cannot show that the new class keeps the earlier promise.
    assert load_torch_model(earlier).promise.threshold
    assert load_torch_model(second).promise.threshold is None
    write(tmp_path / "two/train", "recipe", range(5, 8), like="Recipe")
    write(tmp_path / "two/train", "weather", range(30))
    third, _ = fit(docgraph, tmp_path / "two", "--init_from", second)
    records = docgraph("predict", third, folder / "unseen", "--workers=1").records
    assert [each["label"] for each in records] == [
        Path(each["file"]).parent.name.lower() for each in records
    ]
    assert set(records[0]["scores"]) == {"bill", "memo", "recipe", "weather"}


def test_the_graph_network_learns_from_validation_documents_too(docgraph, tmp_path):
    root = tmp_path / "data"
    for label in ("bill", "memo"):
        write(root / "train", label, range(6))
        # Training has these words in both classes, and so says nothing of them.
        write(root / "train", label, [f"{label}{n}" for n in range(2)], like="weather")
        write(root / "train", label, [f"{label}{n}" for n in range(2, 4)], like="Recipe")
    for label, like in {"bill": "weather", "memo": "Recipe"}.items():
        write(root / "val", label, range(12), like=like)
        write(tmp_path / "unseen", label, range(6), like=like)
    model, _ = fit(docgraph, root, "--model.network.linear_share=0", "--trainer.max_epochs=1")
    assert json.loads((model.parent / "run.json").read_text())["validation"]["accuracy"] < 0.9
    assert labels_are_right(docgraph, model, tmp_path / "unseen")


def test_a_model_that_cannot_be_gone_on_from_is_refused(docgraph, first):
    folder, earlier = first
    root = shutil.copytree(folder / "data", folder / "refused")
    extractor = Path(__file__).parents[1] / "stored/format-1/extractor"
    assert "extracts fields" in fit(docgraph, root, "--init_from", extractor, status=2)[1]
    _, said = fit(docgraph, root, "--init_from", earlier, "--model.network.channels=8", status=2)
    assert "another model.network" in said
