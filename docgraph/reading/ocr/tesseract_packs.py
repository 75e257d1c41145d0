"""Tesseract's language packs: their names, and which are installed."""

import functools
import shutil
import sys

from babel.core import Locale, get_global

from docgraph.errors import ConfigError
from docgraph.reading.ocr.tesseract_program import run

# ISO 639-2's second codes for some languages, which Babel lists and Tesseract does not use.
_LIBRARY_CODES = frozenset({
    "alb", "arm", "baq", "bur", "chi", "cze", "dut", "fre", "geo", "ger", "gre", "ice", "mac",
    "mao", "may", "per", "rum", "slo", "tib", "wel",
})  # fmt: skip
_OTHER_NAMES = {
    "gu": "guj", "ku": "kmr", "nb": "nor", "nn": "nor", "tl": "fil", "zh": "chi_sim",
    "zh-tw": "chi_tra",
}  # fmt: skip


@functools.cache
def available_packs() -> frozenset[str]:
    return frozenset(run("--list-langs").splitlines()[1:])


def installed_packs(language: str) -> list[str]:
    packs = [_pack(code) for code in language.split("+")]
    if shutil.which("tesseract") is None:
        raise ConfigError(f"Tesseract is not installed. Run: {_install_command(packs)}")
    # Some systems keep the packs for whole scripts in a folder of their own.
    packs = [f"script/{pack}" if f"script/{pack}" in available_packs() else pack for pack in packs]
    if missing := [pack for pack in packs if pack not in available_packs()]:
        raise ConfigError(
            f"Tesseract has no language {' or '.join(missing)}. Give an ISO 639-1 code such as "
            f"de, or a name from `tesseract --list-langs`. To add it: {_install_command(missing)}"
        )
    return packs


def are_latin(packs: list[str]) -> bool:
    """Whether all these packs are known to read only Latin letters, short of Vietnamese's."""
    aliases, likely = get_global("language_aliases"), get_global("likely_subtags")
    return "vie" not in packs and all(
        pack.endswith("Latin") or "_Latn_" in likely.get(aliases.get(pack, pack), "")
        for pack in packs
    )


def _pack(code: str) -> str:
    """Tesseract names most packs by ISO 639-2/T. Any other name is taken for a pack's own."""
    return _pack_names().get(code.lower(), code)


@functools.cache
def _pack_names() -> dict[str, str]:
    names = {
        short: long
        for long, short in get_global("language_aliases").items()
        if len(long) == 3 and len(short) == 2 and long not in _LIBRARY_CODES
    }
    return names | _OTHER_NAMES


def _install_command(packs: list[str]) -> str:
    if sys.platform == "darwin":
        return "brew install tesseract tesseract-lang"
    if shutil.which("dnf"):
        names = (f"tesseract-langpack-{pack}" for pack in packs)
        return f"sudo dnf install tesseract {' '.join(names)}"
    scripts = {name: f"script-{code.lower()}" for code, name in Locale("en").scripts.items()}
    names = (f"tesseract-ocr-{scripts.get(pack, pack).replace('_', '-')}" for pack in packs)
    return f"sudo apt-get install tesseract-ocr {' '.join(names)}"
