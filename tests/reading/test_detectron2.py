import importlib.util
import shutil
from dataclasses import replace

import pytest

from docgraph.components import describe, rebuild
from docgraph.errors import ConfigError
from docgraph.reading.files import Source
from docgraph.reading.layout.base import LayoutDetector, PageView
from docgraph.reading.layout.detectron2 import Detectron2Layout, _check_bases
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Reader
from tests.reading.making import LINES, pictures_of, read, write_pdf

INSTALLED = importlib.util.find_spec("detectron2") is not None
needs_detectron2 = pytest.mark.skipif(
    not INSTALLED, reason="detectron2 is not on PyPI; `make test-detectron2` runs this"
)


@pytest.fixture
def mask_rcnn(tmp_path):
    """A small Mask R-CNN with random weights, saved as detectron2's trainer saves one."""
    import torch
    from detectron2 import model_zoo
    from detectron2.checkpoint import DetectionCheckpointer
    from detectron2.modeling import build_model

    settings = model_zoo.get_config("COCO-InstanceSegmentation/mask_rcnn_R_50_FPN_1x.yaml")
    settings.merge_from_list([
        "MODEL.DEVICE", "cpu", "MODEL.ROI_HEADS.NUM_CLASSES", 5, "MODEL.RESNETS.DEPTH", 18,
        "MODEL.RESNETS.RES2_OUT_CHANNELS", 64, "MODEL.FPN.OUT_CHANNELS", 16,
        "MODEL.PIXEL_STD", [255.0] * 3, "MODEL.RPN.POST_NMS_TOPK_TEST", 20,
        "INPUT.MIN_SIZE_TEST", 192, "TEST.DETECTIONS_PER_IMAGE", 8,
    ])  # fmt: skip
    (folder := tmp_path / "detector").mkdir()
    (folder / "base.yaml").write_text(settings.dump())
    (folder / "config.yaml").write_text("_BASE_: base.yaml\n")
    torch.manual_seed(0)
    DetectionCheckpointer(build_model(settings), str(folder)).save("final", iteration=1)
    return Detectron2Layout(str(folder / "config.yaml"), str(folder / "final.pth"), threshold=0.0)


@pytest.mark.skipif(INSTALLED, reason="detectron2 is installed")
def test_its_absence_gives_the_install_line(tmp_path):
    reader = Reader(layout=Detectron2Layout("config.yaml", "final.pth"))
    with pytest.raises(ConfigError, match="install -c conda-forge detectron2"):
        read(write_pdf(tmp_path / "a.pdf"), reader)


def test_a_config_builds_only_on_local_files(tmp_path):
    (tmp_path / "bases").mkdir()
    (tmp_path / "a.yaml").write_text("_BASE_: bases/b.yaml\n")
    (tmp_path / "bases/b.yaml").write_text("_BASE_: c.yaml\n")
    (tmp_path / "bases/c.yaml").write_text("SEED: 1\n")
    _check_bases(tmp_path / "a.yaml")
    (tmp_path / "bases/c.yaml").write_text("_BASE_: https://example.invalid/d.yaml\n")
    with pytest.raises(ValueError, match="no local file"):
        _check_bases(tmp_path / "a.yaml")


@needs_detectron2
def test_boxes_are_those_of_detectron2s_own_predictor(tmp_path, mask_rcnn):
    import numpy as np
    from detectron2.config import get_cfg
    from detectron2.engine import DefaultPredictor

    path = write_pdf(tmp_path / "a.pdf")
    [image] = pictures_of(path)
    settings = get_cfg()
    settings.merge_from_file(mask_rcnn.config)
    settings.MODEL.WEIGHTS, settings.MODEL.ROI_HEADS.SCORE_THRESH_TEST = mask_rcnn.weights, 0.0
    theirs = DefaultPredictor(settings)(np.array(image)[:, :, ::-1])["instances"]
    ours = mask_rcnn.detect(PageView(lambda: image, []))
    expected = theirs.pred_boxes.tensor.numpy() / (image.size * 2)
    assert len(ours) == 8
    assert np.array([region.box for region in ours]) == pytest.approx(expected, abs=1e-4)
    assert [region.kind for region in ours] == [mask_rcnn.labels[n] for n in theirs.pred_classes]


@needs_detectron2
def test_a_bundled_detector_reads_the_same_in_a_worker(tmp_path, mask_rcnn):
    path = write_pdf(tmp_path / "a.pdf")
    [page] = read(path, Reader(layout=mask_rcnn)).pages
    words = [word for region in page.regions for word in region.text.split()]
    assert sorted(words) == sorted(" ".join(LINES).split())

    manifest = describe(mask_rcnn.bundle(tmp_path / "model"))
    shutil.rmtree(tmp_path / "detector")
    assert {file.suffix for file in tmp_path.glob("model/*/*")} == {".yaml", ".safetensors"}
    detector = rebuild(LayoutDetector, manifest, trust_code=False).located(tmp_path / "model")
    with ReadingPool(Reader(layout=detector)) as pool:
        [(_, document)] = pool.read([Source(path)])
    regions = document.pages[0].regions
    assert [(r.text, r.kind) for r in regions] == [(r.text, r.kind) for r in page.regions]


@needs_detectron2
def test_files_that_would_run_code_or_do_not_fit_are_refused(tmp_path, mask_rcnn):
    import torch

    (tmp_path / "eval.yaml").write_text("SEED: !!python/object/apply:eval ['1 + 1']\n")
    torch.save({"model": print}, tmp_path / "code.pth")
    torch.save({"model": {}}, tmp_path / "empty.pth")
    for change, cause in [
        ({"config": str(tmp_path / "eval.yaml")}, "no plain detectron2 config"),
        ({"weights": str(tmp_path / "code.pth")}, "more than tensors"),
        ({"weights": str(tmp_path / "empty.pth")}, "does not fit"),
        ({"weights": str(tmp_path / "missing.pth")}, "is no file"),
        ({"labels": ("text",)}, "5 classes"),
    ]:
        with pytest.raises(ConfigError, match=cause):
            read(write_pdf(tmp_path / "a.pdf"), Reader(layout=replace(mask_rcnn, **change)))
