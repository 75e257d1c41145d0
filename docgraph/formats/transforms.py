"""Scaling and turning the picture of a page."""

from PIL import Image


def scaled(size: tuple[float, float], scale: float) -> tuple[int, int]:
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def turned(image: Image.Image, degrees: float, size: tuple[int, int] | None = None) -> Image.Image:
    """Turn an image anticlockwise about its centre, onto a white page of the given size."""
    if degrees % 360:
        image = image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    if size is None or size == image.size:
        return image
    page = Image.new(image.mode, size, "white")
    page.paste(image, ((size[0] - image.width) // 2, (size[1] - image.height) // 2))
    return page
