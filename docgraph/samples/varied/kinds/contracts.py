"""Contracts, and notices that one has been signed: values within sentences."""

import datetime
from dataclasses import replace

from docgraph.samples.sheet import BOLD
from docgraph.samples.varied.blocks import Block, Leaf, stack
from docgraph.samples.varied.parts.captions import Way, set_pairs
from docgraph.samples.varied.parts.stationery import Paper
from docgraph.samples.varied.writer import Writer

_CLAUSES = {
    "project_name": "project_clause",
    "contract_amount": "price_clause",
    "effective_date": "start_clause",
    "term": "term_clause",
    "jurisdiction": "law_clause",
}


def contract(w: Writer) -> list[Leaf]:
    paper = Paper(w)
    if w.language == "en" and w.chance(0.75):
        w.notation = replace(w.notation, date_pattern=w.say("legal_date_form"))
    start = _invent(w)
    first, second = w.say("roles").split("/")
    members = [w.mark("consortium_members", w.company()) for _ in range(w.pick(1, 2, 3))]
    listed = w.say("list_joint").join(members[:-1]) + w.say("and") * (len(members) > 1)
    slots = {"a": first, "b": second, "members": listed + members[-1]}
    stated = [field for field in _CLAUSES if w.knows(field)]
    title = w.show("contract_name") if w.knows("contract_name") else w.say("contract_kind")
    blocks = [paper.title(title if w.chance(0.75) else w.say("notice"), w.pick("centre", "left"))]
    blocks.append(set_pairs(w, paper.pen, w.pairs("contract_number"), paper.width, "inline"))
    if w.chance(0.3):
        listed_fields = [field for field in stated if w.chance(0.7)]
        stated = [field for field in stated if field not in listed_fields or w.chance(0.2)]
        pairs = [(first, w.show("party_a")), (second, w.show("party_b"))]
        pairs += w.pairs("contract_name", *listed_fields)
        way: Way = w.pick("inline", "tabbed")
        blocks.append(set_pairs(w, paper.pen, w.jumbled(pairs), paper.width, way))
    else:
        blocks.append(paper.text(w.say("preamble", **slots, **_spelt_out(w, start))))
        blocks.append(paper.text(w.say("recital", **slots) * (w.language == "en") * w.chance(0.4)))
    clauses = [w.say(_CLAUSES[field], **slots) for field in stated]
    clauses += [w.say("member_clause", **slots)] * w.chance(0.2)
    for other in w.rng.sample(w.words["other_clause"], w.rng.randint(2, 6)):
        clauses.insert(w.rng.randint(0, len(clauses)), w.fill(other, **slots))
    numbering, headed = w.rng.choice(w.words["numbering"]), w.chance(0.5)
    for number, clause in enumerate(w.jumbled(clauses), 1):
        heading, text = clause.split(" = ")
        label = w.fill(numbering, n=str(number))
        top = paper.text(f"{label}{heading}", BOLD) if headed else Block()
        blocks.append(stack([top, paper.text(text if headed else label + text)]))
    if w.chance(0.6):
        half = paper.width / 2
        signed = [
            w.say("signed", role=role, party=w.show(party))
            for role, party in ((first, "party_a"), (second, "party_b"))
        ]
        blocks.append(paper.pen.beside([(paper.pen.text(s, half - 15), half) for s in signed]))
    return paper.pages(paper.spaced(blocks))


def _spelt_out(w: Writer, start: datetime.date | None) -> dict[str, str]:
    """Now and then, the effective date as "3rd day of May, 2019"."""
    if start is None or w.language != "en" or w.chance(0.75):
        return {}
    ending = "th" if 3 < start.day < 21 else {1: "st", 2: "nd", 3: "rd"}.get(start.day % 10, "th")
    day = w.date(start, "effective_date", f"d'{ending} day of' MMMM{w.pick(',', '')} yyyy")
    return {"effective_date": f"{w.pick('the', 'this')} {day}"}


def _invent(w: Writer) -> datetime.date | None:
    """Returns the effective date, if there is one."""
    w.know("party_a", w.company())
    w.know("party_b", w.company() if w.chance(0.85) else w.say("person"))
    w.know("issue_date", w.day)
    forms = {"project_name": "project", "contract_name": "contract_title", "term": "term_form"}
    forms |= {"contract_number": "number_form", "jurisdiction": "region"}
    for field in w.some(dict.fromkeys(forms, 0.6)):
        w.know(field, w.say(forms[field]))
    if w.chance(0.7):
        w.know("contract_amount", w.price(5e3, 5e7))
    if w.chance(0.25):
        return None
    w.know("effective_date", start := w.days_on(*w.pick((0, 0), (1, 60))))
    return start
