"""EXIF's eight orientations, as ways from an image as it is stored to the image as it is shown."""

from typing import NamedTuple

from docgraph.document import Box
from docgraph.formats.segments import clamp

Size = tuple[float, float]


class Orientation(NamedTuple):
    code: int = 1

    @property
    def is_sideways(self) -> bool:
        return self.code in (5, 6, 7, 8)

    def size(self, size: Size) -> Size:
        return size[::-1] if self.is_sideways else size

    def point(self, x: float, y: float) -> tuple[float, float]:
        """In fractions of the image."""
        x, y = self.size((x, y))
        return 1 - x if self.code in (2, 3, 6, 7) else x, 1 - y if self.code in (3, 4, 7, 8) else y

    def box(self, left: float, top: float, right: float, bottom: float, size: Size) -> Box:
        """From pixels of a stored image of this size."""
        width, height = size
        first = self.point(left / width, top / height)
        return clamp(*first, *self.point(right / width, bottom / height))


AS_SHOWN = Orientation()
