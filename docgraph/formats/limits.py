"""What one file may cost."""

from dataclasses import dataclass

from docgraph.errors import ConfigError, DocumentError


@dataclass(frozen=True)
class Limits:
    """What one file may cost. A file past a limit is refused, and the others go on.

    Args:
        max_megabytes: The size of a file.
        max_pages: The pages of a file.
        max_megapixels: The size of one image.
        seconds_per_page: The time that reading one page may take.
        max_depth: How deep e-mails and archives may lie in one another.
        max_members: The files in an e-mail or archive, with those that are nested in it.
        max_unpacked_megabytes: The size of all those files together.
    """

    max_megabytes: float = 500
    max_pages: int = 2000
    max_megapixels: float = 210
    seconds_per_page: float = 300
    max_depth: int = 5
    max_members: int = 10_000
    max_unpacked_megabytes: float = 2000

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value <= 0:
                raise ConfigError(f"The limit {name} must be above 0, not {value}.")

    def check_bytes(self, count: int, so_far: bool = False) -> None:
        if count > self.max_megabytes * 1e6:
            size = f"{'at least ' * so_far}{count / 1e6:,.1f} MB"
            raise DocumentError(
                f"The file has {size}, over the limit of {self.max_megabytes:g}; "
                "split it, or raise max_megabytes."
            )

    def check_pages(self, count: int) -> None:
        if count > self.max_pages:
            raise DocumentError(
                f"The file has {count:,} pages, over the limit of {self.max_pages:,}; "
                "split it, or raise max_pages."
            )

    def check_depth(self, depth: int) -> None:
        if depth > self.max_depth:
            raise DocumentError(
                f"E-mails and archives lie {depth} deep in one another here, over the limit of "
                f"{self.max_depth}; unpack the outer ones, or raise max_depth."
            )

    def check_members(self, count: int) -> None:
        if count > self.max_members:
            raise DocumentError(
                f"The e-mail or archive holds more files than the limit of {self.max_members:,}; "
                "unpack it, or raise max_members."
            )

    def check_unpacked(self, count: int) -> None:
        if count > self.max_unpacked_megabytes * 1e6:
            raise DocumentError(
                f"The e-mail or archive unpacks to at least {count / 1e6:,.1f} MB, over the limit "
                f"of {self.max_unpacked_megabytes:g}; unpack it, or raise max_unpacked_megabytes."
            )

    def check_pixels(self, width: int, height: int) -> None:
        if width * height > self.max_megapixels * 1e6:
            raise DocumentError(
                f"The image has {width:,} x {height:,} pixels, over the limit of "
                f"{self.max_megapixels:g} megapixels; shrink it, or raise max_megapixels."
            )
