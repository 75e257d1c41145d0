"""Image files as pages: upright by EXIF, in plain RGB or grey, whatever they were saved as."""

import math
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps

from docgraph.errors import DocumentError
from docgraph.formats.kinds import is_heif
from docgraph.formats.limits import Limits
from docgraph.formats.orientation import AS_SHOWN, Orientation, Size
from docgraph.formats.transforms import scaled

# In other formats, further frames are previews, depth maps or animation.
_PAGED_FORMATS = ("TIFF",)
_FORMATS = ["PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF", "JPEG2000", "AVIF"]
_DECODING_ERRORS = (OSError, SyntaxError, ValueError, TypeError, EOFError, KeyError, struct.error)
_NEW_SUBFILE_TYPE, _THUMBNAIL_BIT = 254, 1


class _Page(NamedTuple):
    frame: int
    orientation: Orientation
    size: Size


class ImageFile:
    """An open image file. Its pages count from 0, and are decoded one at a time."""

    def __init__(self, path: Path, limits: Limits) -> None:
        self._limits = limits
        self._file = path.open("rb")
        try:
            formats = self._formats()
            with self._decoding():
                self._image = Image.open(self._file, formats=formats)
            self._pages = list(self._find_pages())
            limits.check_pages(len(self._pages))
        except BaseException:
            self.close()
            raise

    def __len__(self) -> int:
        return len(self._pages)

    def close(self) -> None:
        self._file.close()

    def size(self, index: int) -> tuple[float, float]:
        """The page's size in pixels, upright by EXIF."""
        return self._pages[index].size

    def orientation(self, index: int) -> Orientation:
        return self._pages[index].orientation

    def render(self, index: int, scale: float) -> Image.Image:
        """The page at `scale` times its size, in mode L or RGB."""
        image: Image.Image = self._image
        page, least = self._pages[index], scaled(image.size, scale)
        with self._decoding():
            if image.format in _PAGED_FORMATS:
                image.seek(page.frame)
            elif image.format in ("JPEG", "MPO"):
                # JPEG can decode straight to a fraction of its size, but only once.
                image = Image.open(self._file, formats=["JPEG"])
                image.draft(None, least)
            ImageOps.exif_transpose(image, in_place=True)
            image.load()
            if not image.mode.startswith(("I", "F")):
                image = _converted(image)
        return _flattened(image).resize(scaled(page.size, scale), reducing_gap=3)

    def _find_pages(self) -> Iterator[_Page]:
        image, paged = self._image, self._image.format in _PAGED_FORMATS
        for frame in range(2 * self._limits.max_pages + 2) if paged else [image.tell()]:
            with self._decoding():
                try:
                    image.seek(frame)
                except EOFError:
                    return
            # Before its tags, which to find in a PNG, Pillow decodes all of it.
            if not paged:
                self._limits.check_pixels(*image.size)
            with self._decoding():
                tags = image.getexif()
                kind, code = tags.get(_NEW_SUBFILE_TYPE), tags.get(ExifTags.Base.Orientation, 1)
            if paged and frame and isinstance(kind, int) and kind & _THUMBNAIL_BIT:
                continue
            self._limits.check_pixels(*image.size)
            orientation = Orientation(code) if code in range(2, 9) else AS_SHOWN
            yield _Page(frame, orientation, _upright_size(image, orientation))

    def _formats(self) -> list[str]:
        if not is_heif(self._file.read(12)):
            return _FORMATS
        try:
            import pillow_heif
        except ImportError:
            raise DocumentError(
                "HEIC images need an optional package: pip install pillow-heif."
            ) from None
        pillow_heif.register_heif_opener()
        return ["HEIF", "AVIF"]

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        """For Pillow's calls alone: a damaged file makes those raise what our own bugs would."""
        # Pillow's own limit on pixels is global, and must not be below ours.
        pixels = math.ceil(self._limits.max_megapixels * 1e6)
        if Image.MAX_IMAGE_PIXELS is not None and pixels > Image.MAX_IMAGE_PIXELS:
            Image.MAX_IMAGE_PIXELS = pixels
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except Image.DecompressionBombError:
            raise DocumentError(
                f"The image is over the limit of {self._limits.max_megapixels:g} megapixels; "
                "shrink it, or raise max_megapixels."
            ) from None
        except Image.UnidentifiedImageError:
            raise DocumentError(
                "The image is damaged, cut off or in an unknown format; save it again as PNG."
            ) from None
        except _DECODING_ERRORS as error:
            raise DocumentError(
                f"The image is damaged or cut off ({str(error).strip()}); get a new copy."
            ) from error


def _upright_size(image: Image.Image, orientation: Orientation) -> Size:
    width, height = image.size
    if image.format != "TIFF":
        return orientation.size((width, height))
    # Pillow's TIFF reader reports the upright size itself.
    across, down = image.info.get("dpi", (1, 1))
    known = isinstance(across, Real) and isinstance(down, Real) and down
    stretch = float(across) / float(down) if known else 1.0
    # A fax's pixels are twice as high as they are wide.
    return width, height * (stretch if 1.5 < stretch < 2.5 else 1.0)


def _converted(image: Image.Image) -> Image.Image:
    """In mode L, RGB or RGBA."""
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _flattened(image: Image.Image) -> Image.Image:
    """Reduce to 8-bit grey or RGB, with paper behind whatever is transparent."""
    if image.mode.startswith(("I", "F")):
        return _eight_bit(image)
    if image.mode != "RGBA":
        return image
    alpha = image.getchannel("A")
    shown = image.convert("L").histogram(alpha)
    # White lettering on nothing would vanish on white paper.
    all_light = sum(shown[:200]) == 0 < sum(shown) < image.width * image.height / 2
    paper = Image.new("RGB", image.size, "black" if all_light else "white")
    paper.paste(image, mask=alpha)
    return paper


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep images at 255, where it should scale them."""
    values = np.asarray(image)
    peak = float(values.max())
    white = next((top for top in (1, 255, 4095, 65535) if peak <= top), peak)
    grey = (values.astype(np.float32) * (255 / white)).round().clip(0, 255).astype(np.uint8)
    if "transparency" in image.info:
        grey[values == image.info["transparency"]] = 255
    return Image.fromarray(grey)
