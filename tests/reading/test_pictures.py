import struct
import sys
import zlib
from contextlib import closing

import numpy as np
import pytest
from PIL import Image, ImageOps

from docgraph.errors import DocumentError
from docgraph.formats.limits import Limits
from docgraph.formats.page_file import open_pages
from tests.reading.making import read, scan


def pages(path):
    with closing(open_pages(path, Limits())) as file:
        return [file.render(index, 1).convert("L") for index in range(len(file))]


def difference(image, other):
    assert image.size == other.size
    return np.abs(np.asarray(image, float) - np.asarray(other, float)).mean()


def ink_on_nothing(image):
    return Image.merge("LA", [Image.new("L", image.size), ImageOps.invert(image)]).convert("RGBA")


SAVED = {
    "cmyk.tif": lambda image: image.convert("CMYK"),
    "deep.png": lambda image: Image.fromarray(np.asarray(image).astype(np.uint16) * 257),
    "float.tif": lambda image: Image.fromarray(np.asarray(image).astype(np.float32) / 255),
    "palette.png": lambda image: image.convert("P"),
    "transparent.png": ink_on_nothing,
    "UPPER CASE 合同.PNG": lambda image: image,
}


@pytest.mark.parametrize("name", SAVED)
def test_a_lossless_copy_gives_the_same_pixels(tmp_path, name):
    SAVED[name](scan()).save(tmp_path / name)
    assert difference(pages(tmp_path / name)[0], scan()) == 0


@pytest.mark.parametrize(("kind", "mode"), [("JPEG", "CMYK"), ("WEBP", "RGB"), ("HEIF", "RGB")])
def test_content_outranks_a_wrong_extension(tmp_path, kind, mode):
    if kind == "HEIF":
        pytest.importorskip("pillow_heif").register_heif_opener()
    scan().convert(mode).save(tmp_path / "a.pdf", kind, quality=90)
    assert difference(pages(tmp_path / "a.pdf")[0], scan()) < 2


def test_heic_without_its_package_names_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    (tmp_path / "a.heic").write_bytes(b"\0\0\0\x18ftypheic" + bytes(100))
    with pytest.raises(DocumentError, match="pip install pillow-heif"):
        read(tmp_path / "a.heic")


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize(("orientation", "stored"), [(3, 180), (6, 90), (8, 270)])
def test_exif_turns_the_page(tmp_path, suffix, orientation, stored):
    exif = Image.Exif()
    exif[274] = orientation
    scan().rotate(stored, expand=True).save(path := tmp_path / f"a.{suffix}", exif=exif)
    assert difference(pages(path)[0], scan()) < 2


def test_every_page_of_a_tiff_is_read(tmp_path):
    sheets = [scan(["one"]), scan(["two"], (200, 300)), scan(["three"])]
    sheets[0].save(tmp_path / "a.tif", save_all=True, append_images=sheets[1:])
    assert list(map(difference, pages(tmp_path / "a.tif"), sheets)) == [0, 0, 0]


def test_a_fax_gets_square_pixels(tmp_path):
    scan().save(tmp_path / "a.tif", dpi=(200, 100))
    assert pages(tmp_path / "a.tif")[0].size == (440, 340)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
def test_a_cut_off_image_is_refused(tmp_path, suffix):
    scan().save(path := tmp_path / f"a.{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(DocumentError, match="cut off"):
        read(path)


@pytest.mark.parametrize("compression", [None, "tiff_lzw"])
@pytest.mark.parametrize("share", [0.34, 0.5, 0.67, 0.9])
def test_a_cut_off_tiff_does_not_pass_for_a_shorter_one(tmp_path, compression, share):
    path = tmp_path / "a.tif"
    scan().save(path, save_all=True, append_images=[scan()] * 2, compression=compression)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(DocumentError, match="cut off"):
        pages(path)


@pytest.mark.parametrize("side", [16_000, 500_000])
def test_a_huge_declared_size_is_refused_unread(tmp_path, side):
    scan().save(path := tmp_path / "a.png")
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises(DocumentError, match="max_megapixels"):
        read(path)


@pytest.mark.parametrize("step", ["_flattened", "_upright_size", "scaled"])
def test_a_bug_of_ours_is_not_called_a_damaged_image(tmp_path, monkeypatch, step):
    scan().save(path := tmp_path / "a.png")
    monkeypatch.setattr(f"docgraph.formats.image_file.{step}", lambda *_: int("a bug"))
    with pytest.raises(ValueError, match="a bug"):
        read(path, cache=False)
