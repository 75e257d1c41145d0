"""Forms that someone has filled in."""

from docgraph.samples.sheet import BOLD
from docgraph.samples.varied.blocks import Leaf
from docgraph.samples.varied.numbers import bank_account
from docgraph.samples.varied.parts import parties
from docgraph.samples.varied.parts.captions import Way, set_pairs
from docgraph.samples.varied.parts.stationery import Paper
from docgraph.samples.varied.writer import Writer


def form(w: Writer) -> list[Leaf]:
    paper = Paper(w)
    w.know("applicant", w.say("person"))
    w.know("birth_date", w.days_on(-14_000, -6_600))
    w.know("phone", w.say("phone_form"))
    w.know("email", w.fill("^^^^^~~@^^^^^^.{domain}").lower())
    w.know("customer_number", w.say("number_form"))
    w.know("effective_date", w.days_on(1, 90))
    w.know("project_name", w.say("project"))
    w.know("account_number", parties.grouped(w, bank_account(w)) or w.say("account_form"))
    shares = {"applicant": 1, "birth_date": 0.7, "phone": 0.6, "email": 0.5}
    shares |= {"customer_number": 0.4, "effective_date": 0.4, "project_name": 0.2}
    pairs = w.pairs(*w.some(shares | {"account_number": 0.3}))
    for question in w.rng.sample(w.words["question"], w.rng.randint(2, 7)):
        caption, answer = w.fill(question).replace("\n", ", ").split(" = ")
        pairs.insert(w.rng.randint(1, len(pairs)), (caption, answer if w.chance(0.85) else ""))
    if w.chance(0.3):
        pairs = [(f"{number}. {text}", value) for number, (text, value) in enumerate(pairs, 1)]
    way: Way = w.pick("above", "above", "grid", "tabbed", "tabbed", "colons", "inline")
    blocks = [paper.text(w.company()), paper.title(w.say("form"), w.pick("left", "centre"))]
    step = w.rng.randint(3, 8)
    for start in range(0, len(pairs), step):
        blocks.append(paper.text(w.say("form_section") * w.chance(0.6), BOLD))
        blocks.append(set_pairs(w, paper.pen, pairs[start : start + step], paper.width, way))
    signed = [(w.caption("date"), w.date(w.day, "issue_date")), (w.caption("signature"), "")]
    blocks.append(paper.text(w.say("declaration")))
    blocks.append(set_pairs(w, paper.pen, signed, paper.width, w.pick("grid", "inline")))
    return paper.pages(paper.spaced(blocks))
