"""Names for sheets and files, made from those of groups, which may hold anything."""

import itertools
import re

# What Excel refuses in a sheet's name or Windows in a file's, and what XML cannot hold.
_REFUSED = re.compile(r"""[][:*?/\\<>|"\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]|^'|'$""")


class TableNames:
    """Gives each name once, in any letter case, and at most `longest` UTF-16 units long."""

    def __init__(self, longest: int, *reserved: str) -> None:
        self._longest, self._taken = longest, set(reserved)

    def take(self, wanted: str) -> str:
        names = (self._numbered(wanted, str(number or "")) for number in itertools.count())
        name = next(name for name in names if name.casefold() not in self._taken)
        self._taken.add(name.casefold())
        return name

    def _numbered(self, name: str, number: str) -> str:
        units = name.encode("utf-16-le", "replace")[: 2 * (self._longest - len(number))]
        return _REFUSED.sub("_", units.decode("utf-16-le", "ignore")) + number
