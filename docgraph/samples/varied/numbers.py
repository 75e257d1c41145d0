"""Tax ids and IBANs with right check digits."""

from importlib import import_module

from stdnum import iban
from stdnum.fr import siren

from docgraph.samples.varied.writer import Writer


def tax_id(w: Writer) -> str:
    """As printed, which may be in groups."""
    number, checked_by = w.say("tax_id_form"), w.country.checked_by
    while checked_by and not import_module(f"stdnum.{checked_by}").is_valid(number):
        number = w.say("tax_id_form")
    if checked_by == "fr.siren":
        # A French one is the company's number with two more check digits before it.
        number = w.pick("FR", "FR", "FR ") + siren.to_tva(number)
    if number[-8:].isdigit() and w.chance(0.06):
        # People group the digits as they like.
        first, second = sorted(w.rng.sample(range(-7, 0), 2))
        number = f"{number[:first]} {number[first:second]} {number[second:]}"
    return w.say("tax_id_prefix") + number + w.say("tax_id_suffix")


def bank_account(w: Writer) -> str:
    """An IBAN without spaces, or "" in a country that has none."""
    while account := w.say("iban_form"):
        country, rest = account[:2], account[2:]
        number = country + iban.calc_check_digits(f"{country}00{rest}") + rest
        if iban.is_valid(number):
            return number
    return ""
