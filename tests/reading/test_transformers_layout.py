import json
import shutil

import pytest
import torch
from transformers import YolosConfig, YolosForObjectDetection, YolosImageProcessor

from docgraph.components import describe, rebuild
from docgraph.errors import ConfigError, ModelError
from docgraph.reading.layout.base import LayoutDetector
from docgraph.reading.layout.transformers import TransformersLayout
from docgraph.reading.layout.weights import region_kind
from docgraph.reading.reader import Reader
from tests.reading.making import LINES, read, write_pdf


def save_detector(folder, seed=0):
    torch.manual_seed(seed)
    config = YolosConfig(
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        image_size=[64, 64],
        num_detection_tokens=3,
        id2label={0: "Picture", 1: "Table"},
    )
    YolosForObjectDetection(config).save_pretrained(folder)
    YolosImageProcessor(size={"shortest_edge": 64, "longest_edge": 96}).save_pretrained(folder)
    return TransformersLayout(str(folder), threshold=0.0)


def test_a_bundled_detector_finds_the_same_regions_and_loses_no_word(tmp_path):
    detector, path = save_detector(tmp_path / "detector"), write_pdf(tmp_path / "a.pdf")
    [page] = read(path, Reader(layout=detector)).pages
    assert sum(region.kind in ("figure", "table") for region in page.regions) == 3
    words = [word for region in page.regions for word in region.text.split()]
    assert sorted(words) == sorted(" ".join(LINES).split())

    manifest = describe(detector.bundle(tmp_path / "model"))
    shutil.rmtree(tmp_path / "detector")
    moved = (tmp_path / "model").rename(tmp_path / "moved")
    detector = rebuild(LayoutDetector, manifest, trust_code=False).located(moved)
    assert read(path, Reader(layout=detector), cache=False).pages == (page,)


def test_new_weights_under_the_same_name_are_read_anew(tmp_path):
    path = write_pdf(tmp_path / "a.pdf")
    old, new = (read(path, Reader(layout=save_detector(tmp_path / "d", seed))) for seed in (1, 2))
    assert old.key != new.key
    assert old.pages != new.pages


def test_a_folder_with_no_model_is_a_wrong_setting(tmp_path):
    detector = TransformersLayout(str(tmp_path))
    with pytest.raises(ConfigError, match="Cannot load the pretrained model"):
        read(write_pdf(tmp_path / "a.pdf"), Reader(layout=detector))
    with pytest.raises(ModelError, match="no weights"):
        detector.located(tmp_path)


@pytest.mark.parametrize(
    "setting",
    [
        {"attn_implementation": "someone/kernel"},
        {"_attn_implementation": "flash_attention_2"},
        {"backbone_config": {"experts_implementation": "someone/kernel"}},
        {"quantization_config": {"quant_method": "mxfp4"}},
    ],
)
def test_a_config_that_names_a_kernel_is_refused(tmp_path, setting):
    detector, config = save_detector(tmp_path), tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | setting))
    with pytest.raises(ConfigError, match="would fetch code"):
        detector.fetch()


def test_class_names_become_kinds():
    names = ["Section-header", "Page-header", "List-item", "table_caption", "Picture", "Formula"]
    assert list(map(region_kind, names)) == ["title", "text", "list", "text", "figure", "other"]
