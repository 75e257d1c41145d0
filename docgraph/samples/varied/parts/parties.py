"""Who sells and who buys: names, addresses and numbers."""

import re
import unicodedata

from docgraph.samples.sheet import Align, Style
from docgraph.samples.varied.blocks import TIE, Block, Pen, stack
from docgraph.samples.varied.marks import bare
from docgraph.samples.varied.misreading import garbled
from docgraph.samples.varied.numbers import bank_account, tax_id
from docgraph.samples.varied.writer import Pair, Writer


def invent_seller(w: Writer, business: str) -> bool:
    """Whether the name of `seller` has a legal form.

    `brand` is its short name, and `branch` that of one of its shops.
    """
    brand = w.say(business if w.chance(0.7) else "made_up_name")
    brand = brand.upper() if w.chance(0.3) else brand
    # A shop is often run by a company of another name.
    owner = w.say("firm") if business != "firm" and w.chance(0.35) else brand
    letters = re.sub("[^a-z ]", "", unicodedata.normalize("NFKD", brand.lower())).split()
    host = w.pick("", "", "-").join(letters[:2]) or w.fill("^^^^^").lower()
    domain = f"{host}.{w.say('domain')}"
    has_form = w.chance(0.88)
    w.know("seller", w.say("legal_name", name=owner) if has_form else owner)
    w.know("brand", brand, "seller")
    w.know("branch", w.say("branch_name", name=brand), "seller")
    w.know("seller_address", w.say("address"))
    w.know("phone", w.say("phone_form").replace(" ", TIE))
    w.know("email", f"{w.say('mailbox')}@{domain}")
    w.know("website", w.pick("www.", "www.", "www.", "", "https://www.", "http://") + domain)
    w.know("seller_tax_id", tax_id(w).replace(" ", TIE))
    w.know("registration_number", w.say("registration_form").replace(" ", TIE))
    return has_form


def invent_buyer(w: Writer) -> None:
    is_company = w.chance(0.6)
    w.know("buyer", w.company() if is_company else w.say("person"))
    w.know("buyer_address", w.say("address"))
    if is_company and w.chance(0.35):
        w.know("buyer_tax_id", tax_id(w).replace(" ", TIE))


def address(w: Writer, key: str, joint: str = "\n") -> str:
    """A known address, with `joint` between its lines."""
    return w.mark(key, bare(w.show(key)).replace("\n", joint))


def grouped(w: Writer, account: str) -> str:
    way = w.habit("iban_groups")
    if way == "none":
        return account
    groups = re.findall(".{1,4}", account)
    return TIE.join([account[:2], account[2:4], *groups[1:]] if way == "apart" else groups)


def bank_details(w: Writer) -> list[Pair]:
    """Another account each time."""
    pairs = [(w.caption("bank") if w.chance(0.6) else "", w.say("bank_name"))] * w.chance(0.75)
    account = bank_account(w)
    if not account or w.chance(0.15):
        pairs.append((w.caption("bank_code"), w.say("bank_code_form")))
        pairs.append((w.caption("account_number"), w.mark("account_number", w.say("account_form"))))
    if account:
        caption = w.say("iban") if w.chance(0.93) else w.caption("account_number")
        pairs.append((caption, w.mark("iban", grouped(w, account))))
    if w.chance(0.8 if account else 0.3):
        bic = w.fill(f"^^^^{w.country.code[:2]}<^^;^~><;;XXX;~~~>")
        pairs.append((w.say("bic"), w.mark("bic", bic)))
    return w.jumbled(pairs, 0.4)


def contacts(w: Writer, share: float) -> list[Pair]:
    """Ways to reach the seller, each with about that chance."""
    pairs = []
    for key in w.some(
        {"phone": 1.4 * share, "fax": share / 3, "email": share / 2, "website": share}
    ):
        value = w.show(key) if key != "fax" else w.say("phone_form").replace(" ", TIE)
        captioned = w.chance({"phone": 0.8, "fax": 1, "email": 0.5, "website": 0.2}[key])
        pairs.append((w.caption(key) if captioned else "", value))
    return pairs


def registrations(w: Writer, share: float, company: bool = True) -> list[Pair]:
    """The seller's tax id, with that chance, among numbers like it, such as the `company`'s."""
    shares = {"seller_tax_id": share, "registration_number": 0.55 * share * company}
    pairs = w.pairs(*w.some(shares))
    if w.chance(0.06 * share) and (line := w.say("tax_id_line")):
        pairs.append(("", line))
    if w.chance(0.45 * share) and (number := w.say("tax_number_form")):
        pairs.append((w.caption("tax_number"), number.replace(" ", TIE)))
    return w.jumbled(pairs)


def logo(w: Writer, pen: Pen, width: float, align: Align, alone: bool) -> Block:
    """The brand in large letters, which OCR often gets wrong.

    It is a value only if it is read rightly, and stands `alone` with no name in plain type.
    """
    name = w.letter_case(upper=0.5, lower=0.25)(bare(w.show("brand")))
    words = name.split()
    if not w.to_print and w.chance(0.5):
        initials = "".join(word[0] for word in words)
        words = w.pick(words[1:], [initials], *[garbled(name, w.rng).split()] * 3)
    text = w.pick(" ", "\n").join(words)
    if alone and words == name.split():
        text = w.restyled("brand", text)
    text += w.pick("", "", "", "", "®", "°", ".")
    large = pen.text(text, width, Style(w.rng.uniform(1.4, 2.8), True, align))
    return stack([large, pen.text(w.say("slogan") * w.chance(0.25), width, Style(align=align))])
