"""Image files as pages: upright by EXIF, in plain RGB or grey, whatever they were saved as."""

import math
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from docgraph.errors import DocumentError
from docgraph.formats.kinds import is_heif
from docgraph.formats.limits import Limits
from docgraph.formats.orientation import AS_SHOWN, Orientation
from docgraph.formats.transforms import scaled

# In other formats, further frames are previews, depth maps or animation.
_PAGED_FORMATS = ("TIFF",)
_FORMATS = ["PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF", "JPEG2000", "AVIF"]
_DECODING_ERRORS = (OSError, SyntaxError, ValueError, TypeError, EOFError, KeyError, struct.error)
_NEW_SUBFILE_TYPE, _THUMBNAIL_BIT = 254, 1


class ImageFile:
    """An open image file. Its pages count from 0, and are decoded one at a time."""

    def __init__(self, path: Path, limits: Limits) -> None:
        self._limits = limits
        self._file = path.open("rb")
        try:
            with self._decoding():
                self._image = Image.open(self._file, formats=self._formats())
                self._frames = self._page_frames()
                self._orientations = [self._orientation(frame) for frame in self._frames]
                self._sizes = list(map(self._upright_size, self._frames, self._orientations))
        except BaseException:
            self.close()
            raise

    def __len__(self) -> int:
        return len(self._frames)

    def close(self) -> None:
        self._file.close()

    def size(self, index: int) -> tuple[float, float]:
        """The page's size in pixels, upright by EXIF."""
        return self._sizes[index]

    def orientation(self, index: int) -> Orientation:
        return self._orientations[index]

    def render(self, index: int, scale: float) -> Image.Image:
        """The page at `scale` times its size, in mode L or RGB."""
        with self._decoding():
            image = self._image
            if image.format in _PAGED_FORMATS:
                image.seek(self._frames[index])
            elif image.format in ("JPEG", "MPO"):
                # JPEG can decode straight to a fraction of its size, but only once.
                image = Image.open(self._file, formats=["JPEG"])
                image.draft(None, scaled(image.size, scale))
            ImageOps.exif_transpose(image, in_place=True)
            return _flattened(image).resize(scaled(self._sizes[index], scale), reducing_gap=3)

    def _orientation(self, frame: int) -> Orientation:
        self._image.seek(frame)
        code = self._image.getexif().get(ExifTags.Base.Orientation, 1)
        return Orientation(code) if code in range(2, 9) else AS_SHOWN

    def _upright_size(self, frame: int, orientation: Orientation) -> tuple[float, float]:
        self._image.seek(frame)
        width, height = self._image.size
        # Pillow's TIFF reader reports the upright size itself.
        sideways = orientation.is_sideways and self._image.format != "TIFF"
        return (height, width) if sideways else (width, height * self._stretch())

    def _stretch(self) -> float:
        """A fax's pixels are twice as high as they are wide."""
        across, down = self._image.info.get("dpi", (1, 1))
        ratio = float(across) / float(down) if down else 1.0
        return ratio if self._image.format == "TIFF" and 1.5 < ratio < 2.5 else 1.0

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

    def _page_frames(self) -> list[int]:
        image = self._image
        if image.format not in _PAGED_FORMATS:
            self._limits.check_pixels(*image.size)
            return [image.tell()]
        frames: list[int] = []
        with suppress(EOFError):
            for frame in range(2 * self._limits.max_pages + 2):
                image.seek(frame)
                if not (frame and image.getexif().get(_NEW_SUBFILE_TYPE, 0) & _THUMBNAIL_BIT):
                    self._limits.check_pixels(*image.size)
                    frames.append(frame)
        self._limits.check_pages(len(frames))
        return frames

    @contextmanager
    def _decoding(self) -> Iterator[None]:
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


def _flattened(image: Image.Image) -> Image.Image:
    """Reduce to 8-bit grey or RGB, with paper behind whatever is transparent."""
    if image.mode.startswith(("I", "F")):
        return _eight_bit(image)
    if not image.has_transparency_data:
        mode = "L" if image.mode in ("1", "L") else "RGB"
        return image if image.mode == mode else image.convert(mode)
    image = image.convert("RGBA")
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
